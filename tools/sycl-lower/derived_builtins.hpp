// Built-ins that follow from others, or from the code, on most targets.
#pragma once

#include "lowering.hpp"

namespace sickle {

/// For a target whose sub-groups are runs of linear ids, all full but the last.
void derive_sub_group_shape(llvm::Module& module);

/// For a target without sub-groups: each work-item is one of its own.
void make_sub_groups_single(llvm::Module& module);

/// Answers __sickle_may_point_to where the pointer's origin shows. With `must_answer`, the rest become true.
void fold_pointer_tests(llvm::Module& module, bool must_answer);

}  // namespace sickle
