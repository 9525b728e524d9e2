// Runs work-items in the lanes of x86 vector registers.
#pragma once

#include "machine.hpp"

namespace llvm {
class Loop;
}

namespace sickle {

/// Metadata on a masked access that is known to have an active lane.
inline constexpr llvm::StringLiteral has_active_lane = "sickle.active";

/// Notes the loops around __sickle_independent_iteration(), before that call is dropped.
void tag_independent_loops(llvm::Function& kernel);
bool is_independent(const llvm::Loop& loop);

/// The function of libmvec that does the same to a vector of that many bits, within SYCL's error limits; or empty.
std::string vector_math_symbol(const llvm::Function& function, unsigned bits);

/// `level` counts from 0 for plain x86-64. Functions with optnone are finished already, and only lose that attribute.
void optimize_and_vectorize(llvm::Module& module, const machine& target, size_t level);

}  // namespace sickle
