// Starts from the hope that every value is uniform, and gives that up until nothing changes.
#include "shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// Leaves room to multiply by the number of lanes.
constexpr unsigned stride_bits = 48;

shape join(shape a, shape b) {
  const auto kind = std::max(a.kind, b.kind);
  return kind == shape::varying || a.stride != b.stride ? varying_shape : shape{kind, a.stride};
}

const APInt* constant_operand(const Instruction& instruction) {
  const auto* constant = instruction.isBinaryOp() ? dyn_cast<ConstantInt>(instruction.getOperand(1)) : nullptr;
  return constant ? &constant->getValue() : nullptr;
}

}  // namespace

shapes::shapes(Function& function, schedule& turns, unsigned lanes, source given)
    : layout_(function.getDataLayout()), lanes_(lanes) {
  for (const Argument& argument : function.args()) known_[&argument] = given(argument, *this).value_or(uniform_shape);

  const auto of_phi = [&](const PHINode& phi) {
    if (turns.is_meeting_point(*phi.getParent())) return varying_shape;
    std::optional<shape> found;
    for (const Value* value : phi.incoming_values())
      if (!isa<UndefValue>(value) && (!isa<Instruction>(value) || known_.contains(value)))
        found = join(found.value_or((*this)[value]), (*this)[value]);
    return found.value_or(uniform_shape);
  };
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const BasicBlock* block : turns.order()) {
      for (const Instruction& instruction : *block) {
        const auto* phi = dyn_cast<PHINode>(&instruction);
        std::optional<shape> found = phi ? of_phi(*phi) : given(instruction, *this);
        if (!found) found = derive(instruction);
        const auto [entry, is_new] = known_.try_emplace(&instruction, *found);
        const shape joined = join(entry->second, *found);
        has_changed |= std::exchange(entry->second, joined) != joined || is_new;
      }
    }
    has_changed |= turns.update([&](const BasicBlock& block) { return parts_lanes(block); });
  }
}

bool shapes::parts_lanes(const BasicBlock& block) const {
  const Instruction* end = block.getTerminator();
  return end->getNumSuccessors() > 1 && !(*this)[end->getOperand(0)].is_uniform();
}

Value* shapes::usual_choice(const Instruction& instruction) const {
  if (!isa<SelectInst, MinMaxIntrinsic>(instruction) || !instruction.getType()->isIntegerTy()) return nullptr;
  const unsigned first = isa<SelectInst>(instruction) ? 1 : 0;
  for (const unsigned side : {0, 1}) {
    Value* usual = instruction.getOperand(first + side);
    if ((*this)[usual].stride != 0 && (*this)[instruction.getOperand(first + 1 - side)].is_uniform()) return usual;
  }
  return nullptr;
}

shape shapes::derive(const Instruction& instruction) const {
  if (const Value* usual = usual_choice(instruction)) return {shape::guessed, (*this)[usual].stride};
  auto kind = shape::strided;
  bool has_stride = false;
  for (const Value* operand : instruction.operands()) {
    kind = std::max(kind, (*this)[operand].kind);
    has_stride |= (*this)[operand].stride != 0;
  }
  if (kind == shape::strided && !has_stride) return uniform_shape;

  Type* type = instruction.getType();
  if (kind == shape::varying || !type->isIntOrPtrTy() || type->isIntegerTy(1)) return varying_shape;
  const unsigned bits = layout_.getTypeSizeInBits(type);
  if (bits > 64) return varying_shape;
  std::optional<int64_t> stride = linear_stride(instruction);
  if (!stride && has_stride) {
    stride = piecewise_stride(instruction);
    if (stride && needs_test(instruction)) kind = shape::guessed;
  } else if (!stride && (instruction.isCast() || (instruction.isBinaryOp() && !instruction.isIntDivRem()))) {
    stride = 0;
  }
  if (!stride) return varying_shape;
  const int64_t wrapped = SignExtend64(*stride, bits);
  // Nothing becomes uniform here, as a stride that wraps to 0 would: whatever is uniform has uniform operands.
  if (!isIntN(stride_bits, wrapped) || (kind == shape::strided && wrapped == 0)) return varying_shape;
  return {kind, wrapped};
}

/// For the operations that commute with wrapping.
std::optional<int64_t> shapes::linear_stride(const Instruction& instruction) const {
  const auto stride = [&](unsigned operand) { return uint64_t((*this)[instruction.getOperand(operand)].stride); };
  const APInt* constant = constant_operand(instruction);
  switch (instruction.getOpcode()) {
    case Instruction::Or:
      if (!cast<PossiblyDisjointInst>(instruction).isDisjoint()) break;
      [[fallthrough]];
    case Instruction::Add: return stride(0) + stride(1);
    case Instruction::Sub: return stride(0) - stride(1);
    case Instruction::Xor:
      if (constant && constant->isAllOnes()) return -stride(0);
      break;
    case Instruction::Mul:
      if (constant) return stride(0) * constant->getZExtValue();
      break;
    case Instruction::Shl:
      if (constant && constant->ult(64)) return stride(0) << constant->getZExtValue();
      break;
    case Instruction::IntToPtr:
      if (!instruction.getOperand(0)->getType()->isIntegerTy(64)) break;
      [[fallthrough]];
    case Instruction::PtrToInt:
    case Instruction::Trunc: return stride(0);
    case Instruction::Select:
      if ((*this)[instruction.getOperand(0)].is_uniform() && stride(1) == stride(2)) return stride(1);
      break;
    case Instruction::GetElementPtr: {
      uint64_t total = stride(0);
      for (auto step = gep_type_begin(instruction); step != gep_type_end(instruction); ++step) {
        const uint64_t index = (*this)[step.getOperand()].stride;
        if (index == 0) continue;
        if (!step.getOperand()->getType()->isIntegerTy(64)) return std::nullopt;
        total += index * step.getSequentialElementStride(layout_).getFixedValue();
      }
      return total;
    }
    default: break;
  }
  return std::nullopt;
}

/// For operations that are linear between the places where they jump. Each rule leaves the lanes too little room to
/// pass two such places, so the first and the last lane tell whether they passed one.
std::optional<int64_t> shapes::piecewise_stride(const Instruction& instruction) const {
  if (!instruction.isCast() && !instruction.isBinaryOp()) return std::nullopt;
  if (instruction.isBinaryOp() && !(*this)[instruction.getOperand(1)].is_uniform()) return std::nullopt;
  const Value* operand = instruction.getOperand(0);
  if (!operand->getType()->isIntegerTy()) return std::nullopt;
  const int64_t stride = (*this)[operand].stride;
  const uint64_t span = std::abs(stride) * lanes_;
  const unsigned bits = operand->getType()->getIntegerBitWidth();
  if (bits < 8 || !isUIntN(bits - 2, span)) return std::nullopt;

  const APInt* constant = constant_operand(instruction);
  const auto after_dropping = [&](uint64_t low_bits, int64_t whole_stride) -> std::optional<int64_t> {
    if (low_bits >= bits - 1) return std::nullopt;
    if (unsigned(countr_zero(uint64_t(stride))) >= low_bits) return whole_stride;
    return span <= uint64_t{1} << low_bits ? std::optional(0) : std::nullopt;
  };
  switch (instruction.getOpcode()) {
    case Instruction::SExt:
    case Instruction::ZExt: return stride;
    case Instruction::AShr:
    case Instruction::LShr:
      if (!constant || constant->uge(bits)) break;
      return after_dropping(constant->getZExtValue(), stride >> constant->getZExtValue());
    case Instruction::And:
      if (!constant || !constant->isShiftedMask() || Log2_64_Ceil(span) > constant->getActiveBits()) break;
      return after_dropping(constant->countr_zero(), stride);
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
      if (constant && constant->abs().ult(span)) break;
      return is_contained({Instruction::UDiv, Instruction::SDiv}, instruction.getOpcode()) ? 0 : stride;
    default: break;
  }
  return std::nullopt;
}

bool shapes::is_small(const Value& value) const {
  const unsigned bits = value.getType()->getIntegerBitWidth();
  return bits >= 8 && isUIntN(bits - 2, std::abs((*this)[&value].stride) * lanes_) &&
         ComputeNumSignBits(&value, layout_) >= 2;
}

bool shapes::needs_test(const Instruction& instruction) const {
  const Value* operand = instruction.getOperand(0);
  if ((*this)[operand].stride == 0 || linear_stride(instruction)) return false;
  if (isa<SExtInst>(instruction)) return !is_small(*operand);
  return !isa<ZExtInst>(instruction) || !(instruction.hasNonNeg() || isKnownNonNegative(operand, layout_));
}

}  // namespace sickle::cpu
