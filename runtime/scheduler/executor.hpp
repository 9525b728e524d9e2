// A device at work in one backend context: its lanes, memory and loaded kernels.
#pragma once

#include <array>
#include <deque>

#include "runtime/devices/registry.hpp"
#include "runtime/kernels/kernel_loader.hpp"
#include "runtime/memory/bounce_buffer.hpp"
#include "runtime/memory/copy_stager.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "runtime/scheduler/lane.hpp"

namespace sycl::detail {

class backend_context;

inline constexpr std::size_t max_shared_lanes = 16;

/// Never destroyed.
class executor {
 public:
  executor(backend_context& owner, sickle_context context, const device_state& device);

  backend_context& owner() const { return owner_; }
  sickle_context context() const { return context_; }
  const device_state& device() const { return device_; }
  const sickle_device_info& info() const { return device_.info; }
  const plugin& backend() const { return device_.backend(); }
  /// Where its commands find buffers.
  memory_id buffer_memory() const { return buffer_memory_; }
  memory_pool& memory() { return memory_; }
  device_health& health() { return health_; }
  kernel_loader& kernels() { return kernels_; }
  bounce_buffer& bounce() { return bounce_; }
  /// Each is null if the backend has none, or its optimization is off.
  const sickle_prefetch_extension* prefetcher() const { return prefetcher_; }
  const sickle_batch_extension* batches() const { return batches_; }
  const sickle_staging_extension* staging() const { return staging_; }
  const sickle_placement_extension* placement() const { return placement_; }

  /// A lane for a command of an out-of-order queue.
  lane& choose_shared_lane(const command& next);
  std::size_t shared_lane_count() const { return shared_count_.load(std::memory_order_acquire); }
  lane& shared_lane(std::size_t index) const { return *shared_[index]; }

  void note_full(lane& full) { last_full_lane_.store(&full, std::memory_order_release); }
  /// The last to have parked a command, or null.
  lane* last_full_lane() const { return last_full_lane_.load(std::memory_order_acquire); }

  /// A lane for one queue's use, until it is given back.
  lane& borrow_lane();
  void give_back(lane& borrowed);
  /// A lane over the program's native queue. It is never given back.
  lane& adopt_lane(sickle_lane native);
  void add_lanes_to(std::vector<lane*>& lanes);

  /// Runs the copies to completion on a lane that nothing else uses, as they may block.
  void copy_now(const copy_action& copies);

  sickle_lane make_native_lane();
  sickle_mark make_mark(std::uint32_t flags) const;

 private:
  void start();

  backend_context& owner_;
  const sickle_context context_;
  const device_state& device_;
  const memory_id buffer_memory_;
  const sickle_prefetch_extension* const prefetcher_;
  const sickle_batch_extension* const batches_;
  const sickle_staging_extension* const staging_;
  const sickle_placement_extension* const placement_;
  memory_pool memory_;
  bounce_buffer bounce_;
  copy_stager stager_;
  kernel_loader kernels_;
  device_health health_;

  std::array<lane*, max_shared_lanes> shared_{};
  std::atomic<std::size_t> shared_count_{0};
  std::atomic<std::size_t> turn_{0};
  std::atomic<lane*> last_full_lane_{nullptr};

  std::mutex mutex_;  ///< Guards the members below, and adding a shared lane.
  std::deque<lane> lanes_;
  std::deque<lane*> returned_lanes_;
  std::vector<sickle_lane> copy_lanes_;
  std::once_flag started_;
};

}  // namespace sycl::detail
