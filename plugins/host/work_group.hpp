// Runs work-groups on the calling thread.
#pragma once

#include <sycl/detail/host_abi.h>

#include <cstdint>

namespace sickle::plugin {

inline constexpr uint32_t max_group_size = SICKLE_HOST_MAX_GROUP_SIZE;
inline constexpr uint32_t min_sub_group_size = 8;
inline constexpr uint64_t local_memory_capacity = 256 << 10;

struct group_grid {
  uint64_t group_count[3];
  uint16_t local_size[3];
  uint16_t sub_group_size;
};

/// Runs the groups whose linear ids lie from `begin` up to `end`.
void run_groups(sickle_host_entry entry, const void* closure, const group_grid& grid, uint64_t begin, uint64_t end);

}  // namespace sickle::plugin
