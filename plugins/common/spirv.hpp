// What the plugins that take SPIR-V share: the options of their code target, and their kernels' arguments.
#pragma once

#include <sycl/detail/host_abi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "common/error.hpp"

namespace sickle::plugin {

/// Those of a driver's sizes that our kernels can use, the default first.
inline std::vector<uint32_t> usable_sub_group_sizes(std::vector<uint32_t> sizes) {
  std::erase_if(sizes, [](uint32_t size) { return !std::has_single_bit(size) || size > 64; });
  // 16 fills an AVX-512 register, and is the one size that all of Intel's GPUs have.
  std::ranges::sort(sizes, {}, [](uint32_t size) { return size < 16 ? 128 - size : size; });
  return sizes;
}

struct spirv_dialect {
  uint32_t minor_version;
  bool has_intel_sub_groups;
  uint32_t forced_sub_group_size;  ///< 0 where a kernel cannot ask for one. 1 does without the driver's sub-groups.
  bool has_float_atomics;
  uint64_t abilities;  ///< SICKLE_HAS_*

  /// For sycl-lower.
  std::string options() const {
    constexpr uint32_t newest_minor_version = 6;
    std::string list = "version=1." + std::to_string(std::min(minor_version, newest_minor_version));
    list += forced_sub_group_size == 1 ? ",sub-groups=none"
            : has_intel_sub_groups     ? ",sub-groups=intel"
                                       : ",sub-groups=khr";
    if (forced_sub_group_size != 0) list += ",sub-group-size=" + std::to_string(forced_sub_group_size);
    if (has_float_atomics) list += ",float-atomics";
    if ((abilities & SICKLE_HAS_FP16) == 0) list += ",no-fp16";
    if ((abilities & SICKLE_HAS_FP64) == 0) list += ",no-fp64";
    if ((abilities & SICKLE_HAS_ATOMIC64) == 0) list += ",no-atomic64";
    return list;
  }
};

/// Drivers may end the process on what is not SPIR-V at all.
inline void check_spirv_header(std::span<const std::byte> code) {
  constexpr uint32_t magic = 0x07230203;
  constexpr size_t header_size = 5 * sizeof magic;
  if (code.size() < header_size || code.size() % sizeof magic != 0 ||
      std::memcmp(code.data(), &magic, sizeof magic) != 0)
    fail(SICKLE_INVALID_CODE, "the code is not a SPIR-V module");
}

/// A kernel takes its closure, then as many of these as it needs: the launch's local memory, and the group scratch.
/// Drivers keep arguments from launch to launch, so only a change is passed on.
class local_arguments {
 public:
  /// What they leave of a device's limit on the size of all arguments.
  static uint64_t room_for_closure(uint64_t limit) { return limit - std::min(limit, 2 * sizeof(uint64_t)); }

  explicit local_arguments(uint32_t argument_count) : argument_count_(argument_count) {}

  /// What the kernel needs beyond the launch's own local memory, if the driver pads that to align the scratch.
  uint64_t overhead() const { return argument_count_ > 2 ? SICKLE_GROUP_SCRATCH_SIZE + 128 : 0; }

  /// Calls `set(argument, size)`.
  template <typename Set>
  void update(uint64_t local_memory_size, Set set) {
    const std::array<uint64_t, 2> wanted{std::max<uint64_t>(local_memory_size, 1), SICKLE_GROUP_SCRATCH_SIZE};
    for (uint32_t index = 0; index < wanted.size() && index + 1 < argument_count_; ++index) {
      if (sizes_[index] == wanted[index]) continue;
      set(index + 1, wanted[index]);
      sizes_[index] = wanted[index];
    }
  }

 private:
  uint32_t argument_count_;
  std::array<uint64_t, 2> sizes_{};
};

}  // namespace sickle::plugin
