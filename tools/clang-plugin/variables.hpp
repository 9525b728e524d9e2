// The variables that kernels may write: group_local_memory, work_group_static and device_global.
#pragma once

#include "extraction.hpp"

namespace sickle {

/// Makes the function ask a built-in for the variable's address, so that it is inlined into the kernels.
void route_device_global(llvm::Function& function, llvm::GlobalVariable& variable);

/// Gives a key to each group variable that has none: its storage is then the same wherever the function is inlined.
void name_group_variables(llvm::Function& function);

/// Fills in the variables of the kernels, and leaves stand-ins for them. `host` is the module that will hold the image.
void gather_variables(device_module& device, const source& program, llvm::Module& host, std::vector<kernel>& kernels);

/// For the kernels that call no other file. The others wait until sycl-lower has joined them.
void place_variables_of_whole_kernels(llvm::Module& module, llvm::ArrayRef<kernel> kernels);

}  // namespace sickle
