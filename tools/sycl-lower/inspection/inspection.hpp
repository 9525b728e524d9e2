// What sycl-inspect asks of sycl-lower.
#pragma once

#include "../machine.hpp"

#include <llvm/ADT/SmallVector.h>

namespace sickle {

/// One pointer through which an instruction reads or writes.
struct memory_access {
  llvm::Use* pointer;
  llvm::Value* size;  ///< In bytes, as an i64 unless it is the length of a memcpy or its kin.
  bool writes;
  bool is_atomic;
};

llvm::SmallVector<memory_access, 2> accesses_of(llvm::Instruction& instruction);

/// Leaves the kernels as the only functions that the module's code calls, its library aside.
void inline_into_kernels(llvm::Module& module);

/// Has every access and barrier go through the checker, as check_abi.hpp lays down. For a specialized module.
void add_checks(llvm::Module& module, const machine& target);

}  // namespace sickle
