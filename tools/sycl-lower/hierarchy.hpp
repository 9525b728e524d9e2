// Gives a hierarchical kernel the work-items of a GPU.
#pragma once

#include "machine.hpp"

namespace sickle {

/// Such a kernel comes as the code of one work-item that runs the whole group, and is launched with many on axis 0.
/// Where `may_spread` and it can be done, each of those takes one turn of every parallel_for_work_item. Otherwise all
/// but the first return at once. Any other kernel is left alone.
void spread_work_items(llvm::Function& kernel, const machine& target, bool may_spread);

/// Such a kernel must be launchable with any size up to 1,024, however many registers it would like.
bool is_spread(const llvm::Function& kernel);

}  // namespace sickle
