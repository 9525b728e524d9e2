// sycl::aspect: the optional features of a device.
#pragma once

#include <type_traits>

// clang-format off
#define SICKLE_ASPECTS(X)                                                                                      \
  X(cpu) X(gpu) X(accelerator) X(custom) X(emulated) X(host_debuggable) X(fp16) X(fp64) X(atomic64) X(image)   \
  X(online_compiler) X(online_linker) X(queue_profiling) X(usm_device_allocations) X(usm_host_allocations)     \
  X(usm_atomic_host_allocations) X(usm_shared_allocations) X(usm_atomic_shared_allocations)                    \
  X(usm_system_allocations)                                                                                    \
  X(ext_intel_device_info_uuid) X(ext_intel_pci_address) X(ext_intel_device_id) X(ext_intel_free_memory)       \
  X(ext_intel_memory_clock_rate) X(ext_intel_memory_bus_width) X(ext_intel_gpu_eu_simd_width)                  \
  X(ext_intel_gpu_slices) X(ext_intel_gpu_subslices_per_slice) X(ext_intel_gpu_eu_count_per_subslice)          \
  X(ext_intel_gpu_hw_threads_per_eu) X(ext_intel_gpu_eu_count) X(ext_intel_matrix) X(ext_oneapi_native_assert) \
  X(ext_oneapi_bfloat16_math_functions) X(ext_oneapi_opportunistic_group) X(ext_oneapi_clock_sub_group)        \
  X(ext_oneapi_clock_work_group) X(ext_oneapi_clock_device) X(ext_oneapi_graph) X(ext_oneapi_limited_graph)
// clang-format on

namespace sycl {

enum class aspect {
#define SICKLE_ENUMERATOR(name) name,
  SICKLE_ASPECTS(SICKLE_ENUMERATOR)
#undef SICKLE_ENUMERATOR
};

// Plugins are found at run time, so a program may meet any kind of device.
template <aspect Aspect>
struct any_device_has : std::true_type {};
template <aspect Aspect>
struct all_devices_have : std::false_type {};

template <aspect Aspect>
inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect>
inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

}  // namespace sycl
