// Compiles a kernel whose work-items know their place in a work-group.
#pragma once

#include "target.hpp"

namespace sickle::cpu {

struct outcome {
  unsigned lanes = 0;     ///< 1 for scalar loops. 0 if nothing was compiled.
  llvm::StringRef limit;  ///< Why there are no more lanes.
};

/// Gives the empty `entry`, a sickle_host_entry, a body that runs a whole work-group. That and the functions that it
/// calls, which `made` receives, still call the built-ins that are the same for all its work-items. Their parameters
/// start as those of `entry` do.
outcome compile_work_groups(llvm::Function& kernel, llvm::Function& entry, const target& machine,
                            std::vector<llvm::Function*>& made);

/// Only one thread sees a group's local memory, so its atomics need no lock. For a function of `made`.
void lower_with_plain_local_atomics(llvm::Function& function, llvm::function_ref<void()> lower_builtins);

}  // namespace sickle::cpu
