// Follows the blocks that every work-item passes, and sets aside what lies between them.
#include "short_kernel.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sickle::variant {
namespace {

constexpr unsigned cost_of_call = 30;

bool is_local(const Value* object) {
  const auto* variable = dyn_cast<GlobalVariable>(object);
  const auto kind = isa<Instruction>(object) ? builtin_called_by(*cast<Instruction>(object)) : std::nullopt;
  return (variable && !variable->isConstant()) || kind == builtin::local_memory || kind == builtin::group_scratch;
}

class reader {
 public:
  std::optional<short_kernel> read(Function& kernel) {
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> loops;
    FindFunctionBackedges(kernel, loops);
    if (!loops.empty()) return std::nullopt;
    for (BasicBlock* block = &kernel.getEntryBlock(); block;) {
      for (Instruction& instruction : drop_end(*block)) {
        if (!admit(instruction, false)) return std::nullopt;
        found_.steps.push_back({&instruction, {}});
      }
      if (isa<ReturnInst>(block->getTerminator()))
        return found_.cooperates && has_tests_ ? std::nullopt : std::optional(std::move(found_));
      block = pass_branch(*block);
    }
    return std::nullopt;
  }

 private:
  bool admit(Instruction& instruction, bool is_in_region) {
    const std::optional<builtin> kind = builtin_called_by(instruction);
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic && intrinsic->isAssumeLikeIntrinsic()) return true;
    found_.cost += isa<CallInst>(instruction) && !intrinsic && !kind ? cost_of_call : 1;
    if (kind >= builtin::atomic_load || isa<LoadInst, StoreInst>(instruction)) {
      const Value* object = getUnderlyingObject(instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0), 0);
      if (isa<Argument>(object)) return true;
      has_effects_ = true;
      if (is_local(object))
        found_.cooperates = true;
      else if (is_in_region || kind)
        found_.has_other_accesses = true;
      else
        found_.accesses.push_back(&instruction);
      return !instruction.isVolatile();
    }
    if (!kind) {
      found_.cooperates |= any_of(instruction.operand_values(), [](const Value* operand) {
        return isa<Constant>(operand) && operand->getType()->isPointerTy() && is_local(getUnderlyingObject(operand));
      });
      return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction) &&
             (is_in_region || !isa<PHINode>(instruction));
    }
    if (kind >= builtin::local_id && kind <= builtin::group_count)
      return isa<Constant>(instruction.getOperand(0)) && !is_on_first_axis(instruction, builtin::group_count);
    found_.cooperates = true;
    has_collective_ |= is_collective(*kind);
    return !is_in_region || kind != builtin::group_barrier;
  }

  /// Gives the next block that all work-items reach, or null.
  BasicBlock* pass_branch(BasicBlock& block) {
    if (BasicBlock* next = block.getSingleSuccessor()) return next;
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch && !has_effects_ && is_exit(branch->getSuccessor(0)) != is_exit(branch->getSuccessor(1))) {
      has_tests_ = true;
      found_.steps.push_back({branch, {}});
      return branch->getSuccessor(is_exit(branch->getSuccessor(0)) ? 1 : 0);
    }

    BasicBlock* meeting = PostDominatorTree(*block.getParent())[&block]->getIDom()->getBlock();
    if (!meeting) return nullptr;
    SetVector<BasicBlock*> inside;
    inside.insert(block.splitBasicBlock(block.getTerminator()));
    for (size_t next = 0; next < inside.size(); ++next)
      for (BasicBlock* target : successors(inside[next]))
        if (target != meeting) inside.insert(target);
    // The tests' ways to the exit do not belong to the region, and have no values to pass.
    BasicBlock* after = meeting->splitBasicBlock(meeting->getFirstNonPHIIt());
    for (const short_kernel::step& earlier : found_.steps)
      if (isa_and_nonnull<BranchInst>(earlier.instruction)) earlier.instruction->replaceSuccessorWith(meeting, after);
    inside.insert(meeting);

    has_collective_ = false;
    for (BasicBlock* each : inside)
      if (!all_of(*each, [&](Instruction& instruction) { return admit(instruction, true); })) return nullptr;
    // A GPU lets the others go on without a work-item that has returned, but not without one that has more to do.
    if (has_collective_ && is_exit(after)) return nullptr;
    found_.steps.push_back({nullptr, inside.takeVector()});
    return after;
  }

  short_kernel found_;
  bool has_tests_ = false, has_effects_ = false, has_collective_ = false;
};

}  // namespace

std::optional<short_kernel> short_kernel::of(Function& kernel) { return reader().read(kernel); }

bool is_on_first_axis(const Instruction& instruction, builtin kind) {
  return builtin_called_by(instruction) == kind && cast<Constant>(instruction.getOperand(0))->isNullValue();
}

bool is_exit(const BasicBlock* block) { return isa<ReturnInst>(block->front()); }

}  // namespace sickle::variant
