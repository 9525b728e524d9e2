// Float exponentials as straight-line arithmetic. A call to libmvec would clobber every vector register.
#pragma once

#include "target.hpp"

namespace sickle::cpu {

void expand_float_exponentials(llvm::Module& module, const target& machine);

}  // namespace sickle::cpu
