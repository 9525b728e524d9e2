#include "runtime/kernels/geometry.hpp"

#include <bit>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {
namespace {

constexpr std::uint64_t preferred_group_size = 256;
constexpr std::uint64_t smallest_useful_group = 64;
/// A CPU's driver runs a group as one loop, and pays for each one that it starts.
constexpr std::uint64_t preferred_cpu_group_size = 4096;
/// There, work-items stride one after another, and find their neighbours' cache lines only if each takes few ids.
constexpr std::uint64_t ids_per_cpu_work_item = 64;
/// Enough groups of the preferred size to fill a GPU's compute unit.
constexpr std::uint64_t groups_per_compute_unit = 8;
/// Enough chunks per core to even out uneven work, but none too short to repay its dispatch.
constexpr std::uint64_t chunks_per_core = 64;
constexpr std::uint64_t smallest_useful_chunk = 1024;
/// Chunks of a multiple of this start on a cache line and end on a whole vector.
constexpr std::uint64_t chunk_granule = 64;

std::uint64_t divide_up(std::uint64_t total, std::uint64_t part) { return total / part + (total % part != 0 ? 1 : 0); }

/// In the order in which the program wrote it.
template <typename Axes>
std::string spelled(const Axes& axes, int dimensions) {
  std::vector<std::string> parts;
  for (int axis = dimensions - 1; axis >= 0; --axis) parts.push_back(std::to_string(axes[axis]));
  return "{" + joined(parts, ", ") + "}";
}

std::uint64_t item_count(const launch_request& request, std::string_view name) {
  std::uint64_t count = 0;
  if (__builtin_mul_overflow(request.global[0], request.global[1], &count) ||
      __builtin_mul_overflow(count, request.global[2], &count))
    fail(errc::nd_range, "{}: the range {} has more work-items than size_t can count", name,
         spelled(request.global, request.dimensions));
  return count;
}

/// The size that the kernel's own code sees: for a hierarchical kernel, not the one that is launched.
void check_logical_group(const launch_request& request, const launch_limits& limits, std::string_view name) {
  const bool is_hierarchical = request.hierarchical_local[0] != 0;
  const auto& size = is_hierarchical ? request.hierarchical_local : request.local;
  if (limits.required_local_size[0] != 0 && !std::ranges::equal(size, limits.required_local_size))
    fail(errc::nd_range, "{} requires work-groups of {}, not of {}", name,
         spelled(limits.required_local_size, limits.required_dimensions), spelled(size, request.dimensions));
  if (is_hierarchical && (std::ranges::max(size) > max_hierarchical_group_size ||
                          size[0] * size[1] * size[2] > max_hierarchical_group_size))
    fail(errc::nd_range, "{}: a hierarchical work-group has at most {} work-items, not {}", name,
         max_hierarchical_group_size, spelled(size, request.dimensions));
}

void plan_nd_range(const launch_request& request, const launch_limits& limits, std::string_view name,
                   launch_geometry& geometry) {
  const auto reject = [&](const std::string& reason) {
    fail(errc::nd_range, "{}: invalid nd_range with global size {} and local size {}: {}", name,
         spelled(request.global, request.dimensions), spelled(request.local, request.dimensions), reason);
  };
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t local = request.local[axis];
    if (local == 0) reject("a work-group cannot be empty");
    if (local > limits.max_local_size[axis])
      reject(text("the device's largest local size is {}", spelled(limits.max_local_size, request.dimensions)));
    geometry.local_size[axis] = local;
    geometry.group_count[axis] = local == 1 ? request.global[axis] : request.global[axis] / local;
    if (geometry.group_count[axis] * local != request.global[axis])
      reject("the local size must divide the global size");
    if (geometry.group_count[axis] > limits.max_group_count[axis])
      reject(text("the device takes at most {} work-groups", spelled(limits.max_group_count, request.dimensions)));
    if (request.global[axis] > limits.max_global_size)
      reject(text("the device takes at most {} work-items in each dimension", limits.max_global_size));
  }
  if (request.local[0] * request.local[1] * request.local[2] > limits.max_group_size)
    reject(text("a work-group of this kernel has at most {} work-items on this device", limits.max_group_size));
}

void plan_hierarchy(launch_request request, const launch_limits& limits, std::string_view name,
                    launch_geometry& geometry) {
  request.local[0] = limits.spreads_hierarchy ? std::min<std::size_t>(request.local[0], limits.max_group_size) : 1;
  if (__builtin_mul_overflow(request.global[0], request.local[0], &request.global[0]))
    fail(errc::nd_range, "{}: its work-groups have more work-items than size_t can count", name);
  plan_nd_range(request, limits, name, geometry);
}

/// Every core gets a chunk even of a short range, as nothing says how long one work-item takes.
void plan_chunks(std::uint64_t count, const launch_limits& limits, launch_geometry& geometry) {
  const std::uint64_t cores = limits.compute_units;
  const std::uint64_t chunks = std::clamp(count / smallest_useful_chunk, cores, cores * chunks_per_core);
  geometry.chunk = divide_up(count, chunks);
  if (geometry.chunk > 4 * chunk_granule) geometry.chunk = divide_up(geometry.chunk, chunk_granule) * chunk_granule;
  geometry.group_count[0] = divide_up(count, geometry.chunk);
}

std::uint64_t group_size_for(std::uint64_t count, const launch_limits& limits, std::uint64_t preferred) {
  // A short range takes smaller groups, to reach more compute units.
  const std::uint64_t spread = std::clamp(count / limits.compute_units, smallest_useful_group, preferred);
  return std::bit_floor(std::min(spread, limits.max_group_size));
}

/// Tiles that are wide enough for whole cache lines, and otherwise square enough to share neighbours.
void plan_tiles(const launch_request& request, std::uint64_t count, const launch_limits& limits,
                launch_geometry& geometry) {
  const std::uint64_t preferred = limits.is_cpu ? preferred_cpu_group_size : preferred_group_size;
  std::uint64_t room = group_size_for(count, limits, preferred);
  const auto grow = [&](int axis, std::uint64_t bound) {
    bound = std::min({bound, limits.max_local_size[axis]});
    for (std::uint32_t& size = geometry.local_size[axis]; room > 1 && size < request.global[axis] && 2 * size <= bound;
         room /= 2)
      size *= 2;
  };
  grow(0, limits.is_cpu ? preferred : 32);
  for (const int axis : {1, 2, 0}) grow(axis, preferred);
  for (int axis = 0; axis < 3; ++axis)
    geometry.group_count[axis] = divide_up(request.global[axis], geometry.local_size[axis]);
}

void plan_strides(std::uint64_t count, const launch_limits& limits, launch_geometry& geometry) {
  geometry.local_size[0] =
      std::bit_floor(std::min(group_size_for(count, limits, preferred_group_size), limits.max_local_size[0]));
  std::uint64_t enough = limits.compute_units * groups_per_compute_unit;
  if (limits.is_cpu) {
    // A stride that is an odd multiple of 16 keeps a work-item's ids out of each other's cache sets. It also turns
    // off walk_strides' interleaved batches, whose loads a CPU driver compiles as gathers.
    if (geometry.local_size[0] >= 64) geometry.local_size[0] -= 16;
    enough = std::max(enough, count / (geometry.local_size[0] * ids_per_cpu_work_item)) | 1;
  }
  enough = std::min(enough, limits.max_group_count[0]);
  geometry.group_count[0] = std::min(divide_up(count, geometry.local_size[0]), enough);
}

}  // namespace

launch_geometry plan_geometry(const launch_request& request, const launch_limits& limits,
                              std::string_view kernel_name) {
  launch_geometry geometry{.group_count = {1, 1, 1},
                           .local_size = {1, 1, 1},
                           .has_plan = request.kind == launch_kind::range || request.scratch_per_group != 0,
                           .chunk = 0,
                           .scratch_size = 0};
  const std::uint64_t count = item_count(request, kernel_name);
  if (count == 0) {
    geometry.group_count[0] =
        request.scratch_per_group != 0 ? 1 : 0;  // A reduction may still have to write its identity.
  } else if (request.kind == launch_kind::nd_range) {
    check_logical_group(request, limits, kernel_name);
    plan_nd_range(request, limits, kernel_name, geometry);
  } else if (request.kind == launch_kind::hierarchical) {
    check_logical_group(request, limits, kernel_name);
    plan_hierarchy(request, limits, kernel_name, geometry);
  } else if (limits.runs_in_chunks) {
    plan_chunks(count, limits, geometry);
  } else if (request.kind == launch_kind::range) {
    plan_tiles(request, count, limits, geometry);
  } else {
    plan_strides(count, limits, geometry);
  }
  if (request.scratch_per_group != 0) {
    const std::uint64_t groups = geometry.group_count[0] * geometry.group_count[1] * geometry.group_count[2];
    if (groups > UINT32_MAX)
      fail(errc::nd_range, "{}: a reduction takes at most {} work-groups, not {}", kernel_name, UINT32_MAX, groups);
    geometry.scratch_size = scratch_header_size + request.scratch_per_group * groups;
  }
  return geometry;
}

bool fits_one_launch(const launch_geometry& geometry, const launch_limits& limits) {
  for (int axis = 0; axis < 3; ++axis)
    if (geometry.group_count[axis] > limits.max_group_count[axis] ||
        geometry.group_count[axis] * geometry.local_size[axis] > limits.max_global_size)
      return false;
  return true;
}

}  // namespace sycl::detail
