// Divides a device's compute units among sub-devices.
#pragma once

#include "runtime/devices/registry.hpp"

namespace sycl::detail {

/// 0 if the device cannot be divided.
std::uint32_t max_sub_devices(const device_state& device);

/// A sub-device for each count that is not 0. They are never destroyed, so the same request gets the same ones.
std::vector<const device_state*> partition(const device_state& parent, info::partition_property how,
                                           const std::vector<std::size_t>& counts);

/// The same, with one for each of the domains.
std::vector<const device_state*> partition(const device_state& parent, info::partition_affinity_domain domain);
/// Those that it can be divided by.
std::vector<info::partition_affinity_domain> affinity_domains(const device_state& device);

}  // namespace sycl::detail
