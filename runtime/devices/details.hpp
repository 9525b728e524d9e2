// The aspects of DPC++'s extensions, most of which say what a plugin can tell of a device.
#pragma once

#include "runtime/devices/registry.hpp"

namespace sycl::detail {

/// Null if the plugin has none.
const sickle_device_details_extension* details_table(const device_state& device);

/// All 0 where the plugin tells nothing, as when its driver is too old.
sickle_device_details details_of(const device_state& device);

/// False for SYCL's own aspects.
bool has_extension_aspect(const device_state& device, aspect feature);

}  // namespace sycl::detail
