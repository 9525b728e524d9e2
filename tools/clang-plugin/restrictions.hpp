// Finds what kernels may not do.
#pragma once

#include "extraction.hpp"

namespace sickle {

/// Reports each fault as a compile error.
void check_restrictions(const device_module& device, const source& program, llvm::ArrayRef<kernel> kernels);

}  // namespace sickle
