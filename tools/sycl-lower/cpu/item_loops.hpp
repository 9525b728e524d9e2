// Vectorizes the loops over work-items that range kernels and hierarchical kernels bring with them.
#pragma once

#include "work_groups.hpp"

namespace sickle::cpu {

/// Takes the loops that tag_independent_loops noted. The outcome is that of the one that fared worst; those that stay
/// scalar keep their tag.
outcome vectorize_item_loops(llvm::Function& kernel, const target& machine);

}  // namespace sickle::cpu
