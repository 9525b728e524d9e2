// Rewrites a module in the types that every target has, and lays out alike.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

namespace sickle {

/// It is, or holds, an integer that is not 1, 8, 16, 32 or 64 bits wide.
bool has_odd_integer(const llvm::Type* type);

/// Replaces an intrinsic such as a rotation or an overflow check, or a cast between a vector and an integer, with plain
/// operations, which may be of odd widths. Leaves anything else.
void expand_integer_operation(llvm::Instruction& instruction);

/// Rewrites odd integers as 64-bit words, and their loads and stores as pieces that touch no other byte.
/// Gives null, or an instruction that it cannot rewrite; the function is then of no further use.
const llvm::Instruction* split_odd_integers(llvm::Function& function);

/// Where a type is unwanted, addresses into it become byte offsets, and variables of it become arrays of integers.
void erase_memory_types(llvm::Module& module, llvm::function_ref<bool(const llvm::Type*)> is_unwanted);

/// An array of the widest integers that the size and alignment allow.
llvm::ArrayType* storage_type(llvm::LLVMContext& context, uint64_t size, uint64_t alignment);

}  // namespace sickle
