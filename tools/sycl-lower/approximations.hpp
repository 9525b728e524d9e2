// NVIDIA's approximate instructions. LLVM and ptxas work out exactly any whose operands they know, which the chip does
// not, so a result would depend on how much a variant knows.
#pragma once

#include "lowering.hpp"

namespace sickle {

/// Under -ffast-math, as under nvcc's, floats too small to be normal count as zero.
void flush_denormals_if_fast(llvm::Module& module);

/// A power that may be approximate goes by a logarithm, and keeps the sign that an odd exponent gives.
void expand_rough_powers(llvm::Module& module);

/// Before optimizing: names the instruction for each operation that may be approximate, and keeps LLVM from folding it.
void choose_approximations(llvm::Function& function);

/// After optimizing: hides from ptxas the operands that it might find to be constant.
void hide_constant_operands(llvm::Function& function);

}  // namespace sickle
