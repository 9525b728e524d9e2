// Computes an address again with one of its inputs moved on. A wrong address does no harm, as a prefetch never faults.
#include "prefetching.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// A thread runs neighbouring groups in turn, and one group may be over sooner than memory answers.
constexpr uint64_t groups_ahead = 2;
constexpr unsigned deepest_address = 12;

class forecast {
 public:
  /// With no loop, it is the group that moves on.
  forecast(LoadInst& load, const Loop* loop) : builder_(&load), loop_(loop) {
    Value *now = load.getPointerOperand(), *then = later(now, 0);
    if (then == now) return;
    Value *reads = builder_.getInt32(0), *into_second_level = builder_.getInt32(2), *data = builder_.getInt32(1);
    builder_.CreateIntrinsic(Intrinsic::prefetch, then->getType(), {then, reads, into_second_level, data});
  }

 private:
  Value* later(Value* value, unsigned depth) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || depth > deepest_address) return value;
    if (Value* known = made_.lookup(value)) return known;
    Value* result = move_on(*instruction, depth);
    return made_[value] = result;
  }

  Value* move_on(Instruction& instruction, unsigned depth) {
    using namespace PatternMatch;
    if (!loop_ && builtin_called_by(instruction) == builtin::group_id && match(instruction.getOperand(0), m_Zero()))
      return builder_.CreateAdd(&instruction, ConstantInt::get(instruction.getType(), groups_ahead));
    if (auto* phi = dyn_cast<PHINode>(&instruction); phi && loop_ && phi->getParent() == loop_->getHeader()) {
      auto* step = dyn_cast<Instruction>(phi->getIncomingValueForBlock(loop_->getLoopLatch()));
      const auto is_at_hand = [&](const Value* operand) { return operand == phi || loop_->isLoopInvariant(operand); };
      if (step && loop_->contains(step) && is_arithmetic(*step) && all_of(step->operand_values(), is_at_hand))
        return copy(*step, to_vector(step->operand_values()));
    }
    if (!is_arithmetic(instruction)) return &instruction;
    const auto operands =
        map_to_vector(instruction.operand_values(), [&](Value* old) { return later(old, depth + 1); });
    return equal(operands, instruction.operand_values()) ? &instruction : copy(instruction, operands);
  }

  static bool is_arithmetic(const Instruction& instruction) {
    return isa<BinaryOperator, CastInst, GetElementPtrInst>(instruction) && !instruction.isIntDivRem();
  }

  Value* copy(const Instruction& original, ArrayRef<Value*> operands) {
    if (const auto* bits = dyn_cast<PossiblyDisjointInst>(&original); bits && bits->isDisjoint())
      return builder_.CreateAdd(operands[0], operands[1]);
    Instruction* made = builder_.Insert(original.clone());
    for (auto [use, operand] : zip(made->operands(), operands)) use = operand;
    made->dropPoisonGeneratingFlags();
    return made;
  }

  IRBuilder<> builder_;
  const Loop* loop_;
  SmallDenseMap<Value*, Value*> made_;
};

}  // namespace

void add_prefetches(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  SmallPtrSet<const Loop*, 4> with_barrier, over_items;
  for (const Instruction& instruction : instructions(kernel)) {
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (builtin_called_by(instruction) == builtin::group_barrier) with_barrier.insert(loop);
    if (loop && marks_hierarchical_loop(instruction)) over_items.insert(loop);
  }

  for (LoadInst* load : instructions_of<LoadInst>(kernel)) {
    // Pointers to global memory come from the closure.
    if (!isa<LoadInst, PHINode>(getUnderlyingObject(load->getPointerOperand()))) continue;
    const Loop* loop = loops.getLoopFor(load->getParent());
    const bool is_in_phase = over_items.contains(loop) && !loop->isOutermost();
    if (is_in_phase) loop = loop->getOutermostLoop();
    if (loop ? (is_in_phase || with_barrier.contains(loop)) && loop->getLoopLatch() : !with_barrier.empty())
      forecast(*load, loop);
  }
}

void drop_prefetches(Function& kernel) {
  for (IntrinsicInst* hint : instructions_of<IntrinsicInst>(kernel))
    if (hint->getIntrinsicID() == Intrinsic::prefetch) hint->eraseFromParent();
}

}  // namespace sickle::cpu
