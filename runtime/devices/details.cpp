#include "runtime/devices/details.hpp"

#include <map>

#include <sycl/ext/intel/device_info.hpp>

namespace sycl::detail {

const sickle_device_details_extension* details_table(const device_state& device) {
  return device.backend().extension<sickle_device_details_extension>(SICKLE_EXTENSION_DEVICE_DETAILS);
}

sickle_device_details details_of(const device_state& device) {
  // A list of a device's aspects asks a dozen times.
  static std::mutex mutex;
  static auto& known = *new std::map<const device_state*, sickle_device_details>;
  const std::scoped_lock lock{mutex};
  const auto [entry, is_new] = known.try_emplace(&device.root());
  const auto* const table = details_table(device);
  if (is_new && table != nullptr) {
    sickle_device_details details{};
    details.size = sizeof details;
    if (table->describe(device.root().handle, &details) == SICKLE_OK) entry->second = details;
  }
  return entry->second;
}

bool has_extension_aspect(const device_state& device, aspect feature) {
  const bool is_x86 = device.takes(SICKLE_CODE_X86_64);
  const bool is_vendors_gpu = device.takes(SICKLE_CODE_PTX) || device.takes(SICKLE_CODE_AMDGPU);
  switch (feature) {
#define SICKLE_IS_KNOWN(name, flag, type, answer)             \
  case aspect::ext_intel_##flag: {                            \
    const sickle_device_details details = details_of(device); \
    return type(answer) != type{};                            \
  }
    SICKLE_INTEL_DEVICE_INFO(SICKLE_IS_KNOWN)  // NOLINT(readability-container-size-empty): most are numbers.
#undef SICKLE_IS_KNOWN
    case aspect::ext_intel_free_memory: return details_of(device).tells_free_memory != 0;
    case aspect::ext_oneapi_native_assert:
    case aspect::ext_oneapi_clock_sub_group:
    case aspect::ext_oneapi_clock_work_group: return is_x86 || is_vendors_gpu;
    case aspect::ext_oneapi_clock_device: return is_x86;
    case aspect::ext_oneapi_limited_graph:
    case aspect::ext_oneapi_bfloat16_math_functions:
    case aspect::ext_oneapi_opportunistic_group: return true;
    default: return false;
  }
}

}  // namespace sycl::detail
