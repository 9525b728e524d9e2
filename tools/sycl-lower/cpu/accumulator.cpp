// Follows the total through a round of the loop. Unlike LLVM's own search, this goes through inner loops too.
#include "accumulator.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

RecurKind kind_of(const Instruction& step) {
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&step)) {
    if (extreme->isMin()) return extreme->isSigned() ? RecurKind::SMin : RecurKind::UMin;
    return extreme->isSigned() ? RecurKind::SMax : RecurKind::UMax;
  }
  switch (step.getOpcode()) {
    case Instruction::Add: return RecurKind::Add;
    case Instruction::Mul: return RecurKind::Mul;
    case Instruction::And: return RecurKind::And;
    case Instruction::Or: return RecurKind::Or;
    case Instruction::Xor: return RecurKind::Xor;
    case Instruction::FAdd: return step.hasAllowReassoc() ? RecurKind::FAdd : RecurKind::None;
    case Instruction::FMul: return step.hasAllowReassoc() ? RecurKind::FMul : RecurKind::None;
    default: return RecurKind::None;
  }
}

}  // namespace

std::optional<accumulator> accumulator::of(PHINode& phi, const Loop& loop) {
  if (!fits_lane(phi.getType()) || phi.getType()->getScalarSizeInBits() < 8 ||
      !isPowerOf2_32(phi.getType()->getScalarSizeInBits()))
    return std::nullopt;
  accumulator found(phi, phi.getIncomingValueForBlock(loop.getLoopPreheader()),
                    dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch())));
  SetVector<Value*> totals;
  totals.insert(&phi);
  for (size_t next = 0; next < totals.size(); ++next)
    for (User* user : totals[next]->users())
      if (loop.contains(cast<Instruction>(user))) totals.insert(user);

  const auto is_total = [&](Value* value) { return totals.contains(value); };
  for (Value* total : drop_begin(totals)) {
    auto& step = cast<Instruction>(*total);
    if (isa<PHINode>(step)) {
      if (!all_of(step.operand_values(), is_total)) return std::nullopt;
    } else if (isa<SelectInst>(step)) {
      if (is_total(step.getOperand(0)) || count_if(step.operand_values(), is_total) != 2) return std::nullopt;
    } else {
      const RecurKind kind = kind_of(step), earlier = std::exchange(found.kind_, kind);
      if (kind == RecurKind::None || (earlier != RecurKind::None && earlier != kind) ||
          count_if(step.operand_values(), is_total) != 1)
        return std::nullopt;
    }
  }
  if (found.kind_ == RecurKind::None || !is_total(found.last)) return std::nullopt;
  // In another order, a sum may overflow on the way.
  for (Value* total : totals) cast<Instruction>(total)->dropPoisonGeneratingFlags();
  return found;
}

void accumulator::start(IRBuilderBase& builder) const {
  const ElementCount lanes = cast<VectorType>(totals->getAllocatedType())->getElementCount();
  builder.CreateStore(builder.CreateVectorSplat(lanes, getRecurrenceIdentity(kind_, first->getType(), {})), totals);
}

Value* accumulator::finish(IRBuilderBase& builder) const {
  const IRBuilderBase::FastMathFlagGuard guard(builder);
  builder.getFastMathFlags().setAllowReassoc();
  Value* all = createSimpleReduction(builder, builder.CreateLoad(totals->getAllocatedType(), totals), kind_);
  if (RecurrenceDescriptor::isMinMaxRecurrenceKind(kind_)) return createMinMaxOp(builder, kind_, first, all);
  return builder.CreateBinOp(Instruction::BinaryOps(RecurrenceDescriptor::getOpcode(kind_)), first, all);
}

}  // namespace sickle::cpu
