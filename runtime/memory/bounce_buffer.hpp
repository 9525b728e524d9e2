// A little pinned memory, through which small copies of the program's ordinary memory run on lanes and never block.
#pragma once

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

class bounce_buffer {
 public:
  /// Beyond this the driver's own copy is faster, as it overlaps the two steps.
  static constexpr std::size_t max_copy_size = 256 << 10;

  /// Pinning may wait for the device, so it is done before the device has work. Without it no copy is rerouted.
  void pin(executor& device);

  /// For a copy that would run on the host, and is about to be scheduled. If it is small and there is room, an upload
  /// becomes a lane's command. A download gets a new predecessor, which is returned for the caller to schedule.
  command_ref reroute(command& copy) noexcept;

 private:
  class lease;
  std::shared_ptr<lease> take(std::size_t size);

  std::byte* memory_ = nullptr;
  std::atomic<std::uint64_t> free_units_{0};
};

/// Whether the region is one row between device memory and the host's ordinary memory, on a device that gains by
/// staging it.
bool can_stage(const executor& device, const sickle_copy& region);

}  // namespace sycl::detail
