// A float logarithm that vectorizes. libmvec's is off by up to 3.95 ULP, where SYCL allows 3.
#pragma once

#include "lowering.hpp"

namespace sickle {

/// Has few enough bits that its product with a float's exponent is exact.
inline constexpr double rough_ln2 = 0x1.62e4p-1;

/// Replaces the calls that may not approximate with straight-line arithmetic.
void expand_float_logarithms(llvm::Module& module);

}  // namespace sickle
