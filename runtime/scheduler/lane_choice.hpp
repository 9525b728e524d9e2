// Which of a device's shared lanes takes a command of an out-of-order queue. A pure function of what the lanes report.
#pragma once

#include <cstddef>

namespace sycl::detail {

/// `Lanes` has `size()` and, for a lane's index, `ends_with_predecessor`, `is_known_idle` and `check_idle`, which may
/// ask the device. Returns size() for a new lane. `turn` carries the rotation from call to call.
template <typename Lanes>
std::size_t choose_lane(Lanes& lanes, std::size_t limit, std::size_t& turn) {
  const std::size_t count = lanes.size();
  // Straight behind a predecessor, the edge is free and nothing independent is delayed.
  for (std::size_t lane = 0; lane < count; ++lane)
    if (lanes.ends_with_predecessor(lane)) return lane;
  for (std::size_t lane = 0; lane < count; ++lane)
    if (lanes.is_known_idle(lane)) return lane;
  if (count < limit) return count;

  // The lane whose turn it is has had the longest to drain. Asking them all would cost more than a small kernel.
  const std::size_t oldest = turn++ % count;
  if (lanes.check_idle(oldest) || !lanes.check_idle(turn % count)) return oldest;
  return turn++ % count;
}

}  // namespace sycl::detail
