// Finds what kernels may not do.
#pragma once

#include "extraction.hpp"

namespace sickle {

/// Reports each fault as a compile error. Splits odd integers on the way, since only trying shows whether it can be
/// done.
void check_restrictions(device_module& device, const source& program, llvm::ArrayRef<kernel> kernels);

}  // namespace sickle
