#include "simulated_machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <utility>

#include "common/error.hpp"

namespace simulation {
namespace {

using sickle::plugin::fail;

bool can_run(const sickle_lane_t& lane) {
  return !lane.pending.empty() && (!lane.pending.front().awaited || is_reached(*lane.pending.front().awaited));
}

void run_next(sickle_lane_t& lane) {
  if (lane.pending.front().run) lane.pending.front().run();
  lane.pending.pop_front();
  ++lane.done;
}

/// So that a missing transfer or an early free shows.
void scribble(const void* block, std::uint64_t size) {
  std::memset(const_cast<void*>(block), 0xA5, std::min<std::uint64_t>(size, 4096));
}

}  // namespace

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "plugin rule broken: %s\n", rule);
  std::abort();
}

machine& machine::get() {
  static auto* const instance = new machine;
  return *instance;
}

sickle_lane machine::add_lane(sickle_context context, sickle_device device) {
  // Commands must run with no further call.
  if (lanes_.empty())
    std::thread{[this] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
        const std::scoped_lock lock{mutex};
        for (unsigned left = random_() % 64; left != 0 && run_any();) --left;
      }
    }}.detach();
  return &lanes_.emplace_back(context, device);
}

void machine::queue(sickle_lane lane, operation next) {
  lane->pending.push_back(std::move(next));
  run_a_little();
}

bool machine::run_any() {
  const std::size_t first = random_();
  for (std::size_t step = 0; step < lanes_.size(); ++step) {
    sickle_lane_t& lane = lanes_[(first + step) % lanes_.size()];
    if (!can_run(lane)) continue;
    run_next(lane);
    return true;
  }
  return false;
}

void machine::run_a_little() {
  if (random_() % 8 == 0) run_any();
}

/// Mostly it runs only what the goal waits for, so that whatever else it needed has not happened.
void machine::run_until(lane_point goal) {
  const bool is_lazy = random_() % 4 != 0;
  while (!is_reached(goal)) {
    sickle_lane lane = goal.lane;
    while (!can_run(*lane)) lane = lane->pending.front().awaited.value_or(goal).lane;
    if (is_lazy || !run_any()) run_next(*lane);
  }
}

void* machine::allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, std::uint64_t size) {
  const bool counts = kind == SICKLE_MEMORY_DEVICE;
  void* pointer = nullptr;
  if ((counts && device->block_count >= block_limit) || posix_memalign(&pointer, 256, size) != 0)
    fail(SICKLE_OUT_OF_MEMORY, "the device is full");
  std::unique_ptr<void, void (*)(void*)> owner{pointer, std::free};
  blocks_[static_cast<std::byte*>(pointer)] = {context, device, kind, size};
  scribble(pointer, size);
  device->block_count += counts ? 1 : 0;
  return owner.release();
}

void machine::deallocate(sickle_device device, sickle_memory_kind kind, void* pointer) {
  const auto freed = blocks_.extract(static_cast<std::byte*>(pointer));
  require(freed && freed.mapped().device == device && freed.mapped().kind == kind, "only a live block is freed");
  scribble(pointer, freed.mapped().size);
  std::free(pointer);
  device->block_count -= kind == SICKLE_MEMORY_DEVICE ? 1 : 0;
}

bool machine::is_memory(sickle_context context, sickle_memory_kind kind, const void* pointer,
                        std::uint64_t size) const {
  const auto* const first = static_cast<const std::byte*>(pointer);
  const auto found = blocks_.lower_bound(first);
  if (found == blocks_.end() || first >= found->first + found->second.size) return kind == SICKLE_MEMORY_PAGEABLE;
  const block& around = found->second;
  if (first + size > found->first + around.size) return false;
  return kind == SICKLE_MEMORY_PAGEABLE ? around.kind != SICKLE_MEMORY_DEVICE
                                        : around.kind == kind && around.context == context;
}

void machine::lose(sickle_device device) {
  device->is_lost = true;
  for (sickle_lane_t& lane : lanes_) {
    if (lane.device != device) continue;
    lane.done += lane.pending.size();
    lane.pending.clear();
  }
  for (const auto& [pointer, held] : blocks_)
    if (held.device == device && held.kind == SICKLE_MEMORY_DEVICE) scribble(pointer, held.size);
}

void machine::admit(const char* function, sickle_device device) {
  if (plan && (plan->function.empty() || plan->function == function) && plan->calls_before-- == 0) {
    const fault kind = plan->kind;
    plan.reset();
    failed_function = function;
    if (kind != fault::loss || device == nullptr)
      fail(kind == fault::no_memory ? SICKLE_OUT_OF_MEMORY : SICKLE_FAILED, "planned failure of ", function);
    lose(device);
  }
  if (device != nullptr && device->is_lost) fail(SICKLE_DEVICE_LOST, "planned loss of the device");
}

void fail_call_of(const char* function, std::uint64_t calls_before, fault kind) {
  const std::scoped_lock lock{machine::get().mutex};
  machine::get().plan = {function, calls_before, kind};
}

void fail_call(std::uint64_t calls_before, fault kind) { fail_call_of("", calls_before, kind); }

const char* stop_failing() {
  const std::scoped_lock lock{machine::get().mutex};
  machine::get().plan.reset();
  return std::exchange(machine::get().failed_function, nullptr);
}

void limit_blocks(std::size_t count) {
  const std::scoped_lock lock{machine::get().mutex};
  machine::get().block_limit = count;
}

bool is_lost(unsigned device) {
  const std::scoped_lock lock{machine::get().mutex};
  return machine::get().devices.at(device).is_lost;
}

std::size_t live_blocks(unsigned device) {
  const std::scoped_lock lock{machine::get().mutex};
  return machine::get().devices.at(device).block_count;
}

std::uint64_t batches_run() {
  const std::scoped_lock lock{machine::get().mutex};
  return machine::get().batch_count;
}

}  // namespace simulation
