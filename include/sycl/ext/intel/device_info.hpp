// sycl_ext_intel_device_info: what some devices can tell of their hardware.
#pragma once

#include <array>

#include <sycl/info.hpp>

// As X(descriptor, its aspect without "ext_intel_", return type, answer). Only libsycl expands the answers, where
// `details` is what the plugin reported.
#define SICKLE_INTEL_DEVICE_INFO(X)                                                                \
  X(uuid, device_info_uuid, sycl::detail::uuid_bytes, std::to_array(details.uuid))                 \
  X(pci_address, pci_address, std::string, details.pci_address)                                    \
  X(device_id, device_id, std::uint32_t, details.device_id)                                        \
  X(memory_clock_rate, memory_clock_rate, std::uint32_t, details.memory_clock_mhz)                 \
  X(memory_bus_width, memory_bus_width, std::uint32_t, details.memory_bus_width)                   \
  X(gpu_eu_simd_width, gpu_eu_simd_width, std::uint32_t, details.eu_simd_width)                    \
  X(gpu_slices, gpu_slices, std::uint32_t, details.slices)                                         \
  X(gpu_subslices_per_slice, gpu_subslices_per_slice, std::uint32_t, details.subslices_per_slice)  \
  X(gpu_eu_count_per_subslice, gpu_eu_count_per_subslice, std::uint32_t, details.eus_per_subslice) \
  X(gpu_hw_threads_per_eu, gpu_hw_threads_per_eu, std::uint32_t, details.threads_per_eu)           \
  X(gpu_eu_count, gpu_eu_count, std::uint32_t, details.slices* details.subslices_per_slice* details.eus_per_subslice)

namespace sycl::detail {
using uuid_bytes = std::array<unsigned char, 16>;
}

namespace sycl::ext::intel::info::device {

#define SICKLE_DECLARE(name, aspect, type, answer) SICKLE_DESCRIPTOR(name, type)
SICKLE_INTEL_DEVICE_INFO(SICKLE_DECLARE)
#undef SICKLE_DECLARE
SICKLE_DESCRIPTOR(free_memory, std::uint64_t)

}  // namespace sycl::ext::intel::info::device
