// The steps that turn a kernel in the portable IR into a variant.
#pragma once

#include "facts.hpp"

namespace sickle::variant {

/// Says which accesses cannot meet, and which read memory that the kernel never writes. It needs the loads from the
/// closure still in place.
void separate_memories(llvm::Function& kernel, facts& known);

/// Makes their size constant, and derives their ids from the local ones.
void substitute_sub_groups(llvm::Function& kernel, unsigned size);

/// Makes the sizes constant and bounds the ids.
void substitute_geometry(llvm::Function& kernel, facts& known);

/// Replaces loads from the closure by constants, or says what is known of them. Gives whether it replaced any.
bool substitute_closure(llvm::Function& kernel, facts& known, bool wants_alignment);

/// Lets each work-item of a short kernel without loops do the work of several, so that more loads are in flight and
/// neighbouring ones merge. Gives for how many of the launch's groups on axis 0 one group then stands.
/// Work-items that cooperate merge only on a target that `has_local_variables`.
unsigned merge_work_items(llvm::Function& kernel, facts& known, bool has_local_variables);

}  // namespace sickle::variant
