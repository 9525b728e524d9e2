// The conventions of the portable IR, which docs/portable-ir.md describes.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <array>
#include <optional>
#include <vector>

namespace llvm {
class IRBuilderBase;
}

namespace sickle {

inline constexpr uint32_t portable_ir_version = 1;
inline constexpr llvm::StringLiteral version_flag = "sickle.version";
inline constexpr llvm::StringLiteral builtin_prefix = "__sickle_";
/// These have a body, which a target may replace.
inline constexpr llvm::StringLiteral math_prefix = "__sickle_math_";
inline constexpr llvm::StringLiteral hint_prefix = "__sickle_hint_";
/// Of the entry of a SYCL_EXTERNAL function, before its file is joined with its callers'.
inline constexpr llvm::StringLiteral external_prefix = "sickle.external.";

/// What the attributes of a kernel's entry say.
struct kernel_properties {
  uint64_t closure_size = 0;
  uint64_t closure_alignment = 1;
  uint32_t needs = 0;                    ///< SICKLE_NEEDS_*
  std::array<uint32_t, 3> local_size{};  ///< Axis 0 varies fastest. All 0 for any.
  uint32_t sub_group_size = 0;

  /// The required size of a work-group, if there is one and it is no more than `limit`.
  std::optional<uint32_t> group_size_within(uint32_t limit) const;

  static kernel_properties of(const llvm::Function& kernel);
  void attach_to(llvm::Function& kernel) const;
};

bool is_kernel(const llvm::Function& function);
bool is_external(const llvm::Function& function);
/// Its name has math_prefix or hint_prefix, so it keeps that name and its calls.
bool is_replaceable(const llvm::Function& function);
/// SICKLE_NEEDS_*, for the function and those that it calls.
uint32_t needs_of(const llvm::Function& function);
std::vector<llvm::Function*> kernels_of(llvm::Module& module);

enum class builtin {
  on_device,
  runs_in_chunks,
  independent_iteration,
  trap,
  group_variable,  ///< This and the next are gone before the IR leaves the clang plugin.
  device_global,
  local_id,
  local_size,
  group_id,
  group_count,
  sub_group_max_size,
  sub_group_id,
  sub_group_lane,
  sub_group_size,
  sub_group_count,
  may_point_to,
  local_memory,
  group_scratch,
  group_barrier,
  sub_group_barrier,
  group_sum,
  shuffle,
  ballot,
  fence,
  atomic_load,
  atomic_store,
  atomic_cas,
  atomic_rmw,
};

std::optional<builtin> builtin_of(const llvm::Function& function);
std::optional<builtin> builtin_called_by(const llvm::Instruction& instruction);
bool calls_builtin(const llvm::Function& function, llvm::function_ref<bool(builtin)> wanted);

/// For the same arguments, its value is fixed for the life of a work-item.
constexpr bool is_query(builtin kind) {
  return kind <= builtin::runs_in_chunks || (kind >= builtin::local_id && kind <= builtin::group_scratch);
}
/// It waits for other work-items.
constexpr bool is_collective(builtin kind) { return kind >= builtin::group_barrier && kind <= builtin::ballot; }
/// Another work-item's writes may show after it.
constexpr bool synchronizes(builtin kind) { return kind >= builtin::group_barrier; }

/// A snapshot, so that the caller may change the function on the way.
template <typename Kind = llvm::Instruction>
std::vector<Kind*> instructions_of(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  return found;
}

/// The same, for the direct calls of a function, which may be null.
std::vector<llvm::CallInst*> calls_of(llvm::Function* callee);

/// `value` may be null for an instruction without uses.
void replace_and_erase(llvm::Instruction& instruction, llvm::Value* value);

/// Declares the function, if need be, with the types of the arguments.
llvm::CallInst* call_function(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments);
llvm::FunctionType* signature_of(llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);

/// Private memory for one value.
llvm::AllocaInst* add_variable(llvm::Function& function, llvm::Type* type);

}  // namespace sickle
