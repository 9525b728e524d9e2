// A kernel without loops, as a list of steps that every work-item takes: what merging can work on.
#pragma once

#include <portable-ir/format.hpp>

namespace sickle::variant {

struct short_kernel {
  /// One instruction, or else the blocks from a branch to where its ways meet. The last of those ends in a jump.
  struct step {
    llvm::Instruction* instruction = nullptr;
    llvm::SmallVector<llvm::BasicBlock*, 0> region;
  };

  /// Splits blocks, and changes nothing else.
  static std::optional<short_kernel> of(llvm::Function& kernel);

  /// An instruction that is a branch is a test: before any access, it returns or goes on.
  std::vector<step> steps;
  /// Of global memory: those that are steps, and whether regions have more.
  llvm::SmallVector<llvm::Instruction*> accesses;
  bool has_other_accesses = false;
  /// Work-items share local memory, or know their sub-group. There are then no tests.
  bool cooperates = false;
  unsigned cost = 0;  ///< In instructions.
};

bool is_on_first_axis(const llvm::Instruction& instruction, builtin kind);
bool is_exit(const llvm::BasicBlock* block);

}  // namespace sickle::variant
