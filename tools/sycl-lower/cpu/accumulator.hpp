// A reduction's running total in a loop over work-items, kept as one total for each lane.
#pragma once

#include "target.hpp"

#include <llvm/Analysis/IVDescriptors.h>

namespace sickle::cpu {

class accumulator {
 public:
  /// There is one if the loop does nothing with the phi but apply one operation whose order does not matter.
  static std::optional<accumulator> of(llvm::PHINode& phi, const llvm::Loop& loop);

  /// The totals of the lanes, before the loop and after it. `finish` gives what the loop would have.
  void start(llvm::IRBuilderBase& builder) const;
  llvm::Value* finish(llvm::IRBuilderBase& builder) const;

  llvm::PHINode* phi;
  llvm::Value* first;
  llvm::Instruction* last;
  llvm::AllocaInst* totals = nullptr;  ///< A vector.

 private:
  accumulator(llvm::PHINode& phi, llvm::Value* first, llvm::Instruction* last) : phi(&phi), first(first), last(last) {}

  llvm::RecurKind kind_ = llvm::RecurKind::None;
};

}  // namespace sickle::cpu
