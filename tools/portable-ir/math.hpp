// The math functions that the portable IR may call.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Intrinsics.h>

namespace sickle {

/// None of them touches memory, errno included.
struct math_function {
  llvm::StringLiteral name;  ///< libm's, for double.
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
  bool is_instruction = false;  ///< Every back end takes the intrinsic, and gives the exact result.
};

/// Takes libm's float and double functions, and the intrinsics at any type. Null for the rest.
const math_function* math_function_of(const llvm::Function& function);

/// Tells the optimizer that calls may be merged, moved and dropped.
void mark_pure(llvm::Function& function);

}  // namespace sickle
