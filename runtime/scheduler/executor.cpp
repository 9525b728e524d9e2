#include "runtime/scheduler/executor.hpp"

#include "runtime/diagnostics/optimizations.hpp"
#include "runtime/kernels/preloading.hpp"
#include "runtime/scheduler/lane_choice.hpp"
#include "runtime/scheduler/shutdown.hpp"

namespace sycl::detail {
namespace {

/// Past this many lanes left busy by destroyed queues, a new queue lines up behind the oldest.
constexpr std::size_t returned_lane_limit = 16;

memory_id new_memory_id(const device_state& device) {
  static std::atomic next{static_cast<std::uint32_t>(memory_id::first_device)};
  return device.can(SICKLE_HAS_SYSTEM_MEMORY) ? memory_id::host : memory_id{next++};
}

template <typename Table>
const Table* extension_for(optimization user, const plugin& backend, const char* name) {
  return is_enabled(user) ? backend.extension<Table>(name) : nullptr;
}

struct shared_lane_view {
  const executor& device;
  const command& next;
  const std::size_t count = device.shared_lane_count();

  std::size_t size() const { return count; }
  bool is_known_idle(std::size_t index) const { return device.shared_lane(index).is_known_idle(); }
  bool check_idle(std::size_t index) const {
    lane& candidate = device.shared_lane(index);
    return candidate.check_reached(candidate.last_issued());
  }
  bool ends_with_predecessor(std::size_t index) const {
    const lane& candidate = device.shared_lane(index);
    return std::ranges::any_of(next.predecessors, [&](const command_ref& predecessor) {
      return predecessor->assigned_lane == &candidate && predecessor->position == candidate.last_issued();
    });
  }
};

}  // namespace

executor::executor(backend_context& owner, sickle_context context, const device_state& device)
    : owner_(owner),
      context_(context),
      device_(device),
      buffer_memory_(new_memory_id(device)),
      prefetcher_(backend().extension<sickle_prefetch_extension>(SICKLE_EXTENSION_PREFETCH)),
      batches_(extension_for<sickle_batch_extension>(optimization::replay, backend(), SICKLE_EXTENSION_BATCHES)),
      staging_(extension_for<sickle_staging_extension>(optimization::staging, backend(), SICKLE_EXTENSION_STAGING)),
      placement_(
          extension_for<sickle_placement_extension>(optimization::placement, backend(), SICKLE_EXTENSION_PLACEMENT)),
      memory_(*this),
      stager_(*this),
      kernels_(*this) {}

/// Once the driver has started the device, and before that has any work.
void executor::start() {
  std::call_once(started_, [this] {
    drain_before_drivers_exit();
    bounce_.pin(*this);
    preload_kernels(*this);
  });
}

lane& executor::choose_shared_lane(const command& next) {
  const shared_lane_view lanes{*this, next};
  std::size_t turn = turn_.load(std::memory_order_relaxed);  // Racing threads may take the same turn, harmlessly.
  const std::size_t index = choose_lane(lanes, std::min<std::size_t>(info().concurrent_lanes, max_shared_lanes), turn);
  turn_.store(turn, std::memory_order_relaxed);

  if (index == lanes.size()) {
    const std::scoped_lock lock{mutex_};
    if (index == shared_lane_count()) {
      shared_[index] = &lanes_.emplace_back(*this, index, make_native_lane());
      shared_count_.store(index + 1, std::memory_order_release);
    }
  }
  return *shared_[index];
}

lane& executor::borrow_lane() {
  const std::scoped_lock lock{mutex_};
  auto found = std::ranges::find_if(returned_lanes_, &lane::is_known_idle);
  if (found == returned_lanes_.end()) {
    if (returned_lanes_.size() < returned_lane_limit)
      return lanes_.emplace_back(*this, lane::not_shared, make_native_lane());
    found = returned_lanes_.begin();
  }
  lane& reused = **found;
  returned_lanes_.erase(found);
  return reused;
}

void executor::give_back(lane& borrowed) {
  const std::scoped_lock lock{mutex_};
  returned_lanes_.push_back(&borrowed);
}

lane& executor::adopt_lane(sickle_lane native) {
  start();
  const std::scoped_lock lock{mutex_};
  return lanes_.emplace_back(*this, lane::not_shared, native);
}

void executor::add_lanes_to(std::vector<lane*>& lanes) {
  const std::scoped_lock lock{mutex_};
  for (lane& each : lanes_) lanes.push_back(&each);
}

void executor::copy_now(const copy_action& copies) {
  std::unique_lock lock{mutex_};
  if (copy_lanes_.empty()) copy_lanes_.push_back(make_native_lane());
  const sickle_lane native = copy_lanes_.back();
  copy_lanes_.pop_back();
  lock.unlock();

  std::exception_ptr failure;
  try {
    for (const sickle_copy& region : copies.regions)
      if (!stager_.try_copy(native, region)) backend().check(backend()->copy(native, &region, nullptr), "copy");
  } catch (...) {
    failure = std::current_exception();
  }
  const sickle_status finished = backend()->lane_finish(native);

  lock.lock();
  copy_lanes_.push_back(native);
  if (failure) std::rethrow_exception(failure);
  backend().check(finished, "copy");
}

sickle_lane executor::make_native_lane() {
  sickle_lane native = nullptr;
  backend().check(backend()->lane_create(context_, device_.handle, &native), "make a queue");
  start();
  return native;
}

sickle_mark executor::make_mark(std::uint32_t flags) const {
  sickle_mark mark = nullptr;
  backend().check(backend()->mark_create(context_, device_.handle, flags, &mark), "make an event");
  return mark;
}

}  // namespace sycl::detail
