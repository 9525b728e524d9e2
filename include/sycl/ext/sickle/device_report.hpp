// What sycl-ls knows, for programs that report on their devices.
#pragma once

#include <sycl/device.hpp>

namespace sycl::ext::sickle {

/// The SYCL_DEVICE_FILTER term for this device alone, such as "cuda:gpu:0".
SICKLE_API std::string device_label(const device& named);

/// A line for each backend or device that get_devices() leaves out, with the reason.
SICKLE_API std::vector<std::string> omitted_devices();

}  // namespace sycl::ext::sickle
