// Changes to a module that several GPU targets need.
#pragma once

#include "machine.hpp"

namespace sickle {

/// Where NVPTX, AMDGPU and SPIR-V all keep local memory.
inline constexpr unsigned local_address_space = 3;
inline constexpr unsigned group_memory_alignment = 128;

/// A function of another type that takes over the kernel's name, attributes and body. `closure` is called at the top of
/// that body, for what stands in for the kernel's parameter.
llvm::Function& change_signature(llvm::Function& kernel, llvm::ArrayRef<llvm::Type*> parameters,
                                 llvm::function_ref<llvm::Value*(llvm::Function&)> closure);

/// Changes the signature to the closure and then `group_memories` pointers to local memory.
llvm::Function& take_closure_by_value(llvm::Function& kernel, llvm::Type* closure, unsigned group_memories);

/// Leaves the kernels as the only definitions.
void inline_everything(llvm::Module& module, const machine& target);

/// Moves the constants of address space 0, and casts their addresses back to it.
void move_constants(llvm::Module& module, unsigned address_space);

/// Ends the work-item wherever the kernel has `unreachable`, as after a trap.
void return_at_dead_ends(llvm::Function& kernel);

/// Spells every 64-bit length as `l`: CUDA lacks z, j and t, and OpenCL lacks ll too.
void simplify_printf_formats(llvm::Module& module);

/// For a device whose library has printf but no assert.
void print_failed_assertions(llvm::Module& module);

/// Has the size and alignment of the kernel's closure.
llvm::Type* closure_type(const llvm::Function& kernel);

llvm::GlobalVariable* add_local_variable(llvm::Module& module, llvm::Type* type, llvm::Align alignment);

/// Local memory or group scratch, for a driver that passes neither as an argument.
llvm::GlobalVariable* group_memory_variable(llvm::Module& module, builtin kind);

/// For a driver that passes local memory and then group scratch as arguments: how many of the two the kernel takes.
unsigned group_memory_parameters(const llvm::Function& kernel);

/// Leaves an atomic access relaxed, with fences around it that give the order it had.
void move_ordering_to_fences(llvm::Instruction& atomic);

}  // namespace sickle
