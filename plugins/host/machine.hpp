// What this process may use of the machine.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sickle::plugin {

/// Data that different threads write lies this far apart, since processors fetch cache lines in pairs.
inline constexpr std::size_t false_sharing_range = 128;

struct machine {
  std::string processor;
  std::string vendor;
  uint32_t vendor_id = 0;
  uint32_t clock_mhz = 0;
  int isa_level = 1;  ///< The N of x86-64-vN.
  uint64_t memory_size = 0;
  uint32_t cores = 1;               ///< By the affinity mask and the control group's quota.
  std::vector<uint32_t> core_rank;  ///< By CPU number: its place in the affinity mask.
};

const machine& this_machine();

/// What the system could give this process now, without swapping.
uint64_t available_memory();

}  // namespace sickle::plugin
