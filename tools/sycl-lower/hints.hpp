// Answers the functions of <sycl/detail/hints.hpp>.
#pragma once

#include "lowering.hpp"

namespace sickle {

/// The calls of __sickle_hint_NAME.
std::vector<llvm::CallInst*> hints_in(llvm::Function& function, llvm::StringRef name);

/// Where a reduction reads only narrow elements, each of a GPU's work-items takes 16 bytes of them at once.
void choose_batch(llvm::Function& kernel);

/// The hints that are left get the answers that their bodies give. One that only reads memory may be `kept`.
void inline_hints(llvm::Module& module, llvm::StringRef kept = "");

}  // namespace sickle
