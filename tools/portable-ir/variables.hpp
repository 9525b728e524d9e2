// Gives a whole kernel's group variables a part of its local memory, and its device_globals pointers behind its
// closure. <sycl/detail/image.h> describes the layout.
#pragma once

#include "format.hpp"

#include <map>

namespace sickle {

/// What one kernel or SYCL_EXTERNAL function has for itself.
struct variable_demand {
  uint64_t group_bytes = 0;
  uint32_t device_globals = 0;
};

/// By the symbols of their owners.
using variable_demands = std::map<std::string, variable_demand>;

/// The argument that asks for the start of the owner's group variables. Any other is the number of a device_global.
inline constexpr int group_variables_slot = -1;

/// A function from a slot to an address, which stands in for the owner's variables until they are placed.
llvm::Function& declare_variables(llvm::Function& owner, variable_demand demand);

/// Those of the kernel, and of the SYCL_EXTERNAL functions that it reaches. They must not have been inlined yet.
variable_demands demands_of(const llvm::Function& kernel);

/// By now those functions are inlined.
void place_variables(llvm::Function& kernel, const variable_demands& demands);
void erase_placed_variables(llvm::Module& module);

}  // namespace sickle
