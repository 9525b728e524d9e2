// The order in which lanes that run in lock step take their turns through a function's blocks.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace sickle::cpu {

/// Lanes that a branch parts wait at its targets, and the earliest block with lanes at it runs next. The order keeps
/// each loop together, and each block with those that it dominates, so definitions still dominate their uses.
class schedule {
 public:
  /// The function is in the form that `canonical_passes` leave.
  explicit schedule(llvm::Function& function);

  static constexpr llvm::StringLiteral canonical_passes = "lower-switch,mergereturn,loop-simplify,lcssa";

  /// False where a loop has several ways in. Nothing else may be asked then.
  bool exists() const { return !order_.empty(); }
  llvm::ArrayRef<llvm::BasicBlock*> order() const { return order_; }
  const llvm::LoopInfo& loops() const { return loops_; }

  /// Takes in the branches that part lanes, of which there may only be more than last time. True if that changed it.
  bool update(llvm::function_ref<bool(const llvm::BasicBlock&)> parts_lanes);

  /// No lane waits elsewhere while the block runs.
  bool has_all_lanes(const llvm::BasicBlock& block) const { return waiting_[place(block)].none(); }
  bool may_wait_at(const llvm::BasicBlock& target, const llvm::BasicBlock& running) const {
    return waiting_[place(running)].test(place(target));
  }
  /// Lanes may reach the block at different times, so that its phis differ among them.
  bool is_meeting_point(const llvm::BasicBlock& block) const;
  /// An earlier block whose lanes all come to this one, and no others; or null.
  llvm::BasicBlock* with_same_lanes(const llvm::BasicBlock& block) const;
  /// Whose turn it is once `block` has sent its lanes to `targets`.
  llvm::BasicBlock* next(const llvm::BasicBlock& block, llvm::ArrayRef<llvm::BasicBlock*> targets) const;

 private:
  unsigned place(const llvm::BasicBlock& block) const { return places_.lookup(&block); }
  llvm::BitVector occupied(const llvm::BasicBlock& block, llvm::ArrayRef<llvm::BasicBlock*> targets) const;
  void add_dominated(llvm::BasicBlock& block, std::vector<llvm::BasicBlock*>& outside);
  void add_each(std::vector<llvm::BasicBlock*> blocks, const llvm::Loop* loop, std::vector<llvm::BasicBlock*>& outside);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> places_;
  std::vector<llvm::BitVector> waiting_;
};

}  // namespace sickle::cpu
