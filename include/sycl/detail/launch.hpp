// What a kernel body and the runtime tell each other about a launch. Axis 0 varies fastest: SYCL's last dimension.
#pragma once

#include <cstddef>

namespace sycl::detail {

/// Orders an id or a range as the runtime does.
template <typename Index>
constexpr void to_axes(std::size_t (&axes)[3], const Index& index, std::size_t unused = 1) {
  for (int axis = 0; axis < 3; ++axis)
    axes[axis] = axis < Index::dimensions ? index[Index::dimensions - 1 - axis] : unused;
}

enum class launch_kind {
  /// Groups of `local` work-items, `global` in all. Also a single task, as one group of one.
  nd_range,
  /// The runtime picks the groups. Where __sickle_runs_in_chunks(), group g of axis 0 has one work-item, which takes
  /// the linear ids from g * chunk up to (g + 1) * chunk or the end. Elsewhere a work-item takes the one id
  /// origin + group id * local size + local id on each axis, if that is within `global`.
  range,
  /// The same for chunks. Elsewhere the groups lie on axis 0, are few, and stride over the linear ids together.
  /// There is at least one group, even for an empty range.
  strided_range,
  /// `global` groups. On a GPU they have `local[0]` work-items, all on axis 0, and elsewhere one.
  hierarchical,
};

/// Filled in by the runtime. It is the first member of every body that is not a plain nd_range without scratch.
struct launch_plan {
  /// Device memory for this launch alone: scratch_header_size bytes that are zero, and that the kernel leaves zero,
  /// then scratch_per_group bytes for each group.
  void* scratch;
  std::size_t chunk;
  std::size_t origin[3];
};

inline constexpr std::size_t scratch_header_size = 256;

struct launch_request {
  launch_kind kind;
  int dimensions;
  std::size_t global[3];  ///< 1 on unused axes.
  std::size_t local[3];   ///< The same; for nd_range only. An empty nd_range with scratch is an empty strided_range.
  std::size_t scratch_per_group;
  /// For a hierarchical kernel, the work-group size that its code sees. Otherwise all 0.
  std::size_t hierarchical_local[3];
};

/// What private_memory has room for. The runtime refuses a larger hierarchical_local.
inline constexpr std::size_t max_hierarchical_group_size = 1024;

}  // namespace sycl::detail
