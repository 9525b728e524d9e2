// A variant: one kernel, compiled for the launches of which some facts hold. See docs/specialization.md.
#pragma once

#include "../builtins.hpp"
#include "../machine.hpp"

namespace sickle::variant {

void keep_only_kernel(llvm::Module& module, llvm::StringRef symbol);

struct target_traits {
  /// Where sub-groups are runs of linear ids, and their size is the same for every kernel. Otherwise 0.
  unsigned sub_group_size = 0;
  bool has_fma = true;
  bool divides_exactly = true;
  /// Null unless the target can keep inexact math the same in every variant.
  void (*settle_approximations)(llvm::Function&) = nullptr;
};

/// On every target, once its math is chosen: settles the arithmetic, and makes the variant if the request is for one.
void settle_and_specialize(llvm::Module& module, const request& request, const machine& target, processor kind,
                           target_traits traits);

/// For a variant that has come out worse than its kernel might be.
void withdraw(llvm::Module& module);

/// For how many groups on axis 0 one of the variant's stands, a space, and the facts that a launch must be checked for.
/// "0" if there is no variant, because its results might differ or it was withdrawn.
std::string terms_of(const llvm::Module& module);

}  // namespace sickle::variant
