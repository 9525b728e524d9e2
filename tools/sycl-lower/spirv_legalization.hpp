// Brings kernels into the small part of LLVM IR that the SPIR-V back end and the drivers behind it get right.
#pragma once

#include "machine.hpp"

#include <portable-ir/math.hpp>

#include <llvm/IR/IRBuilder.h>

namespace sickle {

/// Optimizes too. The module has only kernels, which call only declarations.
void legalize_for_spirv(llvm::Module& module, const machine& target, const request& request);

/// Integers of 32 bits count as int, the others as unsigned; a pointer points at the type of `pointee`.
std::string mangle_opencl(llvm::StringRef name, llvm::ArrayRef<llvm::Type*> parameters, llvm::Type* pointee = nullptr);
llvm::CallInst* call_opencl(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* pointee = nullptr);

uint32_t spirv_scope(llvm::StringRef llvm_scope);
/// For both local and global memory.
uint32_t spirv_semantics(llvm::AtomicOrdering ordering);

}  // namespace sickle
