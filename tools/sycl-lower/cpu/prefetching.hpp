// Barriers cut a work-group's loads into bursts, between which the memory would stand idle.
#pragma once

#include "target.hpp"

namespace sickle::cpu {

/// Adds to each load of global memory a prefetch of what it will read in the next round of the loop around the
/// barriers, or else in a later work-group. In a hierarchical kernel, the end of a loop over work-items counts as a
/// barrier.
void add_prefetches(llvm::Function& kernel);
/// For code that stays scalar, where each work-item would make its own.
void drop_prefetches(llvm::Function& kernel);

}  // namespace sickle::cpu
