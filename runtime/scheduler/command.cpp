#include "runtime/scheduler/command.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include <sycl/handler.hpp>

#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {
namespace {

bool is_over_aligned(const closure_type& type) { return type.alignment > __STDCPP_DEFAULT_NEW_ALIGNMENT__; }

void* allocate_closure(const closure_type& type) {
  return is_over_aligned(type) ? ::operator new(type.size, std::align_val_t{type.alignment})
                               : ::operator new(type.size);
}

void free_closure(const closure_type& type, void* storage) {
  if (is_over_aligned(type)) {
    ::operator delete(storage, std::align_val_t{type.alignment});
  } else {
    ::operator delete(storage);
  }
}

}  // namespace

void closure::emplace(const closure_type& type, void* maker) {
  void* const storage = allocate_closure(type);
  try {
    type.construct(storage, maker);
  } catch (...) {
    free_closure(type, storage);
    throw;
  }
  type_ = &type;
  data_ = storage;
}

void closure::borrow(const closure& owner) {
  type_ = owner.type_;
  data_ = owner.data_;
  owns_ = ownership::nothing;
}

void closure::copy_bytes_of(const closure& owner) {
  data_ = std::memcpy(allocate_closure(*owner.type_), owner.data_, owner.type_->size);
  type_ = owner.type_;
  owns_ = ownership::bytes;
}

void closure::reset() {
  void* const storage = std::exchange(data_, nullptr);
  if (storage == nullptr || owns_ == ownership::nothing) return;
  if (type_->destroy != nullptr && !is_borrowed()) type_->destroy(storage);
  free_closure(*type_, storage);
}

const void* closure::origin() const { return reinterpret_cast<const void*>(type_->construct); }

bool closure::has_destructor() const { return data_ != nullptr && type_->destroy != nullptr; }

std::uint64_t timestamp() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

command_times::~command_times() {
  if (is_raised(alert::forked)) return;
  for (const sickle_mark mark : marks) device.backend()->mark_destroy(mark);
}

sickle_mark command_times::add_mark() {
  marks.reserve(marks.size() + 1);
  return marks.emplace_back(device.make_mark(SICKLE_MARK_TIMED));
}

std::pair<std::uint64_t, std::uint64_t> command_times::span() const {
  const auto [start, end] = own_span();
  return {opened_by ? std::min(opened_by->times->span().first, end) : start, end};
}

std::pair<std::uint64_t, std::uint64_t> command_times::own_span() const {
  if (marks.empty()) return {started, ended};
  std::uint64_t start = 0, end = 0, unused = 0;
  const plugin& backend = device.backend();
  backend.check(backend->mark_times(marks.front(), &start, &unused), "read a command's times");
  backend.check(backend->mark_times(marks.back(), &unused, &end), "read a command's times");
  // A device's clock is matched to the host's only approximately. Shifting keeps the duration exact.
  const std::uint64_t early = submitted - std::min(submitted, start);
  return {start + early, end + early};
}

native_mark::~native_mark() {
  if (!is_raised(alert::forked)) device.backend()->mark_destroy(native);
}

command_ref command::make(executor* device, queue_ref queue) { return {new command{device, std::move(queue)}, false}; }

bool command::is_known_complete() const {
  const phase now = current_phase();
  return now == phase::done || (now == phase::issued && assigned_lane->has_reached(position));
}

bool command::add_dependent(command& dependent) {
  if (current_phase() != phase::held) return false;
  const std::scoped_lock lock{lock_};
  if (current_phase() != phase::held) return false;
  dependents_.emplace_back(&dependent);
  dependent.blockers.fetch_add(1, std::memory_order_relaxed);
  return true;
}

command_list<command_ref>& command::publish(phase next) {
  std::unique_lock lock{lock_};
  phase_.store(next, std::memory_order_release);
  const bool wakes = has_sleeper_;
  lock.unlock();
  if (wakes) syscall(SYS_futex, &phase_, FUTEX_WAKE_PRIVATE, INT_MAX);
  return dependents_;
}

void command::wait_while_held() {
  if (spin_until([this] { return current_phase() != phase::held; })) return;
  {
    const std::scoped_lock lock{lock_};
    has_sleeper_ = true;
  }
  // Not std::atomic::wait, which can miss a wake-up in libstdc++ 12.
  while (current_phase() == phase::held) {
    const bool helps = is_raised(alert::short_of_threads);
    if (helps && worker_pool::get().help()) continue;
    const timespec until_next_look{helps ? 0 : 1, helps ? 1'000'000 : 0};
    syscall(SYS_futex, &phase_, FUTEX_WAIT_PRIVATE, phase::held, &until_next_look);
  }
}

command_list<command_ref> command::unstarted_predecessors() {
  const std::scoped_lock lock{lock_};
  return predecessors;
}

void command::forget_predecessors() {
  if (is_raised(alert::failure)) [[unlikely]]
    heed_failures(*this);
  const std::scoped_lock lock{lock_};
  for (const command_ref& predecessor : predecessors)
    if (predecessor->current_phase() == phase::issued)
      issued_behind.push_back({predecessor->assigned_lane, predecessor->position});
  predecessors.clear();
}

void command::add_source(const command& source) {
  if (source.is_known_complete()) return inherit_data(*this, source);
  for (std::size_t index = predecessors.size(); index-- > source_count;)
    if (predecessors[index] == &source) return predecessors[index].swap(predecessors[source_count++]);
}

}  // namespace sycl::detail
