// Simplifies a kernel while it is still the code of one work-item.
#pragma once

#include "target.hpp"

namespace sickle::cpu {

/// Inlines what the kernel calls, keeps its variables in registers where it can, and unrolls short loops. No value
/// comes to be carried from one round of a loop to the next that was not before.
void simplify_kernel(llvm::Function& kernel, const target& machine);

/// Leaves only scalar operations, and gives each lane private variables of its own.
void prepare_for_lanes(llvm::Function& function, unsigned lanes, const target& machine);

/// Drops assumptions and lifetime marks, which are about one work-item and not about the function that runs many.
void drop_hints(llvm::Function& function);

/// In bytes: how much of a thread's stack the private variables of a strip may take.
inline constexpr uint64_t stack_allowance = 32 << 10;

/// In bytes, of the variables of fixed size.
uint64_t private_size(const llvm::Function& function);

}  // namespace sickle::cpu
