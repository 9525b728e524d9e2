// The second parse, for a file that tests __SYCL_DEVICE_ONLY__.
#pragma once

#include "source.hpp"

namespace sickle {

bool tests_device_macro(clang::CompilerInstance& compiler);

/// Compiles the same file with the macro defined, as far as the plugin's pass. False after an error.
bool parse_for_device(clang::CompilerInstance& host_compiler);

/// The device parse's version of each host kernel, with the host's record. Reports those that are missing or differ.
std::vector<kernel> match_kernels(llvm::ArrayRef<kernel> of_host, llvm::ArrayRef<kernel> of_device, const source& host);

}  // namespace sickle
