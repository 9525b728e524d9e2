// The check's kernels, in the formats that a device takes.
#pragma once

#include "kernels.hpp"
#include "session.hpp"

namespace sickle::check {

using sycl::detail::kernel_record;

/// The code that holds the kernel. Throws, with its message, where sycl-lower cannot make it.
const std::string& code_for(const sickle_code_target& target, const kernel_record& kernel);

const char* symbol_of(const kernel_record& kernel);

/// The device's targets for which there is code, best first. Throws if there is none.
std::vector<const sickle_code_target*> usable_targets(const sickle_device_info& device);

std::string name_of(const sickle_code_target& target);

}  // namespace sickle::check
