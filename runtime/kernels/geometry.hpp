// Chooses and checks the work-groups of a launch. Pure functions. Axis 0 varies fastest.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include <sycl/detail/launch.hpp>

namespace sycl::detail {

/// Of one kernel on one device.
struct launch_limits {
  bool runs_in_chunks;
  std::uint64_t compute_units;
  std::uint64_t max_group_size;
  std::array<std::uint64_t, 3> max_local_size;
  std::array<std::uint64_t, 3> max_group_count;
  std::uint64_t max_global_size;                     ///< On each axis.
  std::array<std::uint32_t, 3> required_local_size;  ///< All 0 for no requirement.
  int required_dimensions;
  bool is_cpu = false;             ///< Matters where kernels do not run in chunks.
  bool spreads_hierarchy = false;  ///< A hierarchical kernel takes more than one work-item for each group.
};

struct launch_geometry {
  std::array<std::uint64_t, 3> group_count;  ///< For a range, it may be more than one launch can have.
  std::array<std::uint32_t, 3> local_size;
  bool has_plan;  ///< The closure starts with a launch_plan.
  std::size_t chunk;
  std::size_t scratch_size;

  bool is_empty() const { return group_count[0] == 0 || group_count[1] == 0 || group_count[2] == 0; }
};

/// Throws errc::nd_range for a request that the kernel or the device cannot take.
launch_geometry plan_geometry(const launch_request& request, const launch_limits& limits, std::string_view kernel_name);

/// How many work-items the kernel's own code sees.
inline std::uint64_t work_of(const launch_request& request) {
  const std::uint64_t ids = request.global[0] * request.global[1] * request.global[2];
  return request.kind == launch_kind::hierarchical ? ids * request.local[0] : ids;
}

/// Whether for_each_slice makes one launch of it.
bool fits_one_launch(const launch_geometry& geometry, const launch_limits& limits);

struct group_slice {
  std::uint64_t first[3];
  std::uint64_t count[3];
};

/// Covers the groups with as few launches as the limits allow: nearly always one.
template <typename Launch>
void for_each_slice(const launch_geometry& geometry, const launch_limits& limits, Launch&& launch) {
  group_slice slice{};
  const auto fit = [&](int axis) {
    std::uint64_t& count = slice.count[axis];
    count = std::min(limits.max_group_count[axis], geometry.group_count[axis] - slice.first[axis]);
    if (count * geometry.local_size[axis] > limits.max_global_size)
      count = limits.max_global_size / geometry.local_size[axis];
    return count != 0;
  };
  for (slice.first[2] = 0; fit(2); slice.first[2] += slice.count[2])
    for (slice.first[1] = 0; fit(1); slice.first[1] += slice.count[1])
      for (slice.first[0] = 0; fit(0); slice.first[0] += slice.count[0]) launch(slice);
}

}  // namespace sycl::detail
