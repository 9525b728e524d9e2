// Built-ins that follow from others, or from the code, on most targets.
#pragma once

#include "lowering.hpp"

namespace sickle {

/// Calls the query __sickle_NAME, whose result is an i32 unless given.
llvm::CallInst* ask(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments = {},
                    llvm::Type* result = nullptr);

/// What `along` gives for an axis that may be known only at run time.
llvm::Value* pick_axis(llvm::IRBuilderBase& builder, llvm::Value* axis,
                       llvm::function_ref<llvm::Value*(unsigned)> along);

/// From a work-item's local id and its group's size on each axis.
llvm::Value* linear_id_of(llvm::IRBuilderBase& builder, llvm::function_ref<llvm::Value*(unsigned)> id,
                          llvm::function_ref<llvm::Value*(unsigned)> size);

/// For a target whose sub-groups are runs of linear ids, all full but the last. `tests_rows` is for one that comes to
/// know whether a row is a whole number of sub-groups, and then gets a constant size.
void derive_sub_group_shape(llvm::Module& module, bool tests_rows = false);

/// For a target without sub-groups: each work-item is one of its own.
void make_sub_groups_single(llvm::Module& module);

/// Answers __sickle_may_point_to where the pointer's origin shows. With `must_answer`, the rest become true.
void fold_pointer_tests(llvm::Module& module, bool must_answer);

}  // namespace sickle
