// The work-groups of a foreign launch, for a vendor whose launches count groups and have no offset.
#pragma once

#include <algorithm>
#include <array>

#include "common/error.hpp"

namespace sickle::plugin {

struct foreign_groups {
  /// Where the launch leaves it open, a group is the longest row of up to `widest` that divides the range.
  foreign_groups(const sickle_foreign_launch& launch, uint64_t widest) {
    if (std::ranges::max(launch.offset) != 0) fail(SICKLE_UNSUPPORTED, "a native kernel takes no global offset here");
    for (int axis = 0; axis < 3; ++axis) {
      const uint64_t global = launch.global_size[axis];
      uint64_t local = launch.local_size[axis];
      if (local == 0) local = axis == 0 ? std::min({global, widest, uint64_t{256}}) : 1;
      while (global % local != 0) --local;
      if (global / local > UINT32_MAX) fail(SICKLE_INVALID_ARGUMENT, global / local, " work-groups are too many");
      size[axis] = local;
      count[axis] = global / local;
    }
  }

  std::array<uint32_t, 3> size{};
  std::array<uint32_t, 3> count{};
};

}  // namespace sickle::plugin
