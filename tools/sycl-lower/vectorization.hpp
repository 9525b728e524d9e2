// Runs work-items in the lanes of x86 vector registers.
#pragma once

#include "machine.hpp"

namespace sickle {

/// Notes the loops around __sickle_independent_iteration(), before that call is dropped.
void tag_independent_loops(llvm::Function& kernel);

/// `level` counts from 0 for plain x86-64.
void optimize_and_vectorize(llvm::Module& module, const machine& target, size_t level);

}  // namespace sickle
