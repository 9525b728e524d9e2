// Arithmetic on strips. A strided value stays one scalar until something needs its lanes.
#include "widener.hpp"

#include "vectorizer.hpp"

#include <portable-ir/math.hpp>

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

bool is_signed_division(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::SDiv || instruction.getOpcode() == Instruction::SRem;
}

}  // namespace

widener::widener(Function& scalar, Function& strip, const shapes& known, unsigned lanes, const target& machine)
    : builder(BasicBlock::Create(strip.getContext(), "", &strip)), shapes_(known), lanes_(lanes), machine_(machine) {
  mask = Constant::getAllOnesValue(wide(builder.getInt1Ty()));
  for (auto [from, to] : zip(scalar.args(), strip.args())) define(from, {&to});
}

void widener::keep_lanes_below(Value* count) {
  mask = builder.CreateICmpULT(steps(count->getType(), 1), builder.CreateVectorSplat(lanes_, count));
}

Constant* widener::steps(Type* type, int64_t stride) const {
  SmallVector<Constant*> values;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    values.push_back(ConstantInt::get(type, APInt(64, stride * lane, true).trunc(type->getIntegerBitWidth())));
  return ConstantVector::get(values);
}

Value* widener::base(Value* value) const { return isa<Instruction, Argument>(value) ? forms_.at(value).base : value; }

Value* widener::holds(Value* value) {
  return shapes_[value].kind == shape::guessed ? forms_.at(value).holds : builder.getTrue();
}

Value* widener::vector(Value* value) {
  const auto [kind, stride] = shapes_[value];
  if (kind != shape::strided) return forms_.at(value).vector;
  if (stride != 0 && value->getType()->isPointerTy())
    return builder.CreatePtrAdd(base(value), steps(builder.getInt64Ty(), stride));
  Value* same = builder.CreateVectorSplat(lanes_, base(value));
  return stride == 0 ? same : builder.CreateAdd(same, steps(value->getType(), stride));
}

Value* widener::in_lane(Value* value, Value* lane) {
  const auto [kind, stride] = shapes_[value];
  if (kind != shape::strided) return builder.CreateExtractElement(vector(value), lane);
  if (stride == 0) return base(value);
  Value* offset = builder.CreateMul(builder.CreateZExt(lane, builder.getInt64Ty()), builder.getInt64(stride));
  if (value->getType()->isPointerTy()) return builder.CreatePtrAdd(base(value), offset);
  return builder.CreateAdd(base(value), builder.CreateTrunc(offset, value->getType()));
}

Value* widener::where_active(Value* values, Constant* otherwise) {
  return builder.CreateSelect(mask, values, builder.CreateVectorSplat(lanes_, otherwise));
}

/// Alias scopes go, since they say nothing about another work-item's accesses.
Instruction* widener::copy(const Instruction& original, function_ref<Value*(Value*)> operand) {
  Instruction* made = original.clone();
  for (Use& use : made->operands()) use = operand(use);
  made->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  made->setMetadata(LLVMContext::MD_noalias, nullptr);
  return builder.Insert(made);
}

Value* widener::either(Value* condition, emitter usual, emitter rare) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? usual() : rare();
  BasicBlock *sides[] = {add_block(builder), add_block(builder)}, *after = add_block(builder);
  builder.CreateCondBr(condition, sides[0], sides[1], MDBuilder(builder.getContext()).createLikelyBranchWeights());
  Value* results[2];
  for (const unsigned side : {0, 1}) {
    builder.SetInsertPoint(sides[side]);
    results[side] = side == 0 ? usual() : rare();
    sides[side] = builder.CreateBr(after)->getParent();
  }
  builder.SetInsertPoint(after);
  if (!results[0] || results[0]->getType()->isVoidTy()) return nullptr;
  PHINode* result = builder.CreatePHI(results[0]->getType(), 2);
  for (const unsigned side : {0, 1}) result->addIncoming(results[side], sides[side]);
  return result;
}

void widener::widen(Instruction& instruction) {
  const shape own = shapes_[&instruction];
  const std::optional<builtin> kind = builtin_called_by(instruction);
  form parts;
  if (is_lane_index(instruction)) {
    parts.base = builder.getInt32(0);
  } else if (kind && is_collective(*kind)) {
    (own.is_uniform() ? parts.base : parts.vector) = call(cast<CallInst>(instruction));
  } else if (own.is_uniform()) {
    parts.base = copy(instruction, [&](Value* operand) { return base(operand); });
  } else if (Value* usual = own.kind == shape::guessed ? shapes_.usual_choice(instruction) : nullptr) {
    // The choice that is not taken may be poison.
    parts.base = builder.CreateFreeze(base(usual));
    parts.vector = operation(instruction);
    Value* guess =
        builder.CreateAdd(builder.CreateVectorSplat(lanes_, parts.base), steps(usual->getType(), own.stride));
    Value* differs = builder.CreateFreeze(builder.CreateICmpNE(parts.vector, guess));
    parts.holds = builder.CreateNot(builder.CreateOrReduce(builder.CreateAnd(differs, mask)));
  } else {
    if (own.kind != shape::varying) define_strided(instruction, parts);
    if (own.kind != shape::strided) parts.vector = operation(instruction);
  }
  define(instruction, parts);
}

/// The base belongs to a lane that may be inactive, so nothing that the program promises of its values holds for it.
void widener::define_strided(Instruction& instruction, form& parts) {
  parts.holds = builder.getTrue();
  const auto require = [&](Value* test) {
    if (test != builder.getTrue())
      parts.holds = parts.holds == builder.getTrue() ? test : builder.CreateLogicalAnd(parts.holds, test);
  };
  for (Value* operand : instruction.operands()) require(holds(operand));
  Value* first = instruction.getOperand(0);
  Type* type = instruction.getType();

  if (shapes_.needs_test(instruction)) {
    require(test_stride(instruction, parts));
  } else if (auto* bits = dyn_cast<PossiblyDisjointInst>(&instruction); bits && bits->isDisjoint()) {
    parts.base = builder.CreateAdd(base(first), base(instruction.getOperand(1)));
  } else if (isa<ZExtInst>(instruction) && shapes_[first].stride != 0) {
    // The active lanes are not negative, but the base may lie a little outside that range, at either end.
    const uint64_t middle = shapes_.is_small(*first) ? 0 : uint64_t{1} << (first->getType()->getIntegerBitWidth() - 2);
    Value* centered = builder.CreateSub(base(first), ConstantInt::get(first->getType(), middle));
    parts.base = builder.CreateAdd(builder.CreateSExt(centered, type), ConstantInt::get(type, middle));
  } else {
    Instruction* made = copy(instruction, [&](Value* operand) { return base(operand); });
    made->dropPoisonGeneratingAnnotations();
    parts.base = made;
  }
}

/// Computes the first lane and the last, and gives whether they are as far apart as the guess has it.
Value* widener::test_stride(Instruction& instruction, form& parts) {
  Value* operand = instruction.getOperand(0);
  const int64_t stride = shapes_[operand].stride;
  const auto last_of = [&](Value* start, int64_t step) {
    return builder.CreateAdd(start, steps(start->getType(), step)->getAggregateElement(lanes_ - 1));
  };
  Value *first = base(operand), *last = last_of(first, stride);
  Value* second = instruction.isCast() ? nullptr : base(instruction.getOperand(1));
  Value* passes = builder.getTrue();
  if (instruction.isIntDivRem()) {
    const bool is_signed = is_signed_division(instruction);
    passes = builder.CreateICmp(is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, stride > 0 ? first : last,
                                stride > 0 ? last : first);
    if (is_signed) {
      // An inactive lane could hold the one number whose division by -1 traps.
      Value* is_safe = builder.CreateICmpNE(second, Constant::getAllOnesValue(second->getType()));
      second = builder.CreateSelect(is_safe, second, ConstantInt::get(second->getType(), 1));
      passes = builder.CreateAnd(passes, is_safe);
    }
  }
  const auto apply = [&](Value* value) {
    if (second) return builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), value, second);
    return builder.CreateCast(cast<CastInst>(instruction).getOpcode(), value, instruction.getType());
  };
  parts.base = apply(first);
  Value* expected = last_of(parts.base, shapes_[&instruction].stride);
  return builder.CreateAnd(builder.CreateICmpEQ(apply(last), expected), passes);
}

Value* widener::operation(Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) return access(instruction);
  if (auto* called = dyn_cast<CallInst>(&instruction)) return call(*called);
  if (instruction.isIntDivRem()) return divide(instruction);
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, FreezeInst>(instruction))
    return lane_by_lane(instruction);

  const bool takes_scalars = isa<GetElementPtrInst>(instruction);
  Instruction* made = copy(instruction, [&](Value* operand) {
    return takes_scalars && shapes_[operand].is_uniform() ? base(operand) : vector(operand);
  });
  made->mutateType(wide(instruction.getType()));
  made->dropUnknownNonDebugMetadata(LLVMContext::MD_fpmath);
  return made;
}

/// x86 has no vector division of integers, but a double holds the quotient of two 32-bit ones exactly enough.
Value* widener::divide(Instruction& instruction) {
  const auto opcode = cast<BinaryOperator>(instruction).getOpcode();
  Type* type = instruction.getType();
  Value *top = vector(instruction.getOperand(0)), *bottom = vector(instruction.getOperand(1));
  const bool is_constant = isa<ConstantInt>(instruction.getOperand(1));
  if (is_constant || type->getIntegerBitWidth() > 32) {
    if (!is_constant || cast<ConstantInt>(instruction.getOperand(1))->isMinusOne())
      bottom = where_active(bottom, ConstantInt::get(type, 1));
    return builder.CreateBinOp(opcode, top, bottom);
  }
  const bool is_signed = is_signed_division(instruction);
  const auto as_real = [&](Value* values) {
    return builder.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, values,
                              wide(builder.getDoubleTy()));
  };
  Value* real_top = as_real(top);
  Value* quotient = builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                       builder.CreateFDiv(real_top, as_real(bottom)), wide(type));
  if (opcode == Instruction::UDiv || opcode == Instruction::SDiv) return quotient;
  return builder.CreateSub(top, builder.CreateMul(quotient, bottom));
}

/// The scalar instruction, for each active lane in order.
Value* widener::lane_by_lane(Instruction& instruction) {
  Value* all = mask_bits();
  BasicBlock *before = builder.GetInsertBlock(), *loop = add_block(builder), *after = add_block(builder);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* left = builder.CreatePHI(all->getType(), 2);
  PHINode* earlier = instruction.use_empty() ? nullptr : builder.CreatePHI(wide(instruction.getType()), 2);
  Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  Value* result = copy(instruction, [&](Value* operand) { return in_lane(operand, lane); });
  if (earlier) {
    result = builder.CreateInsertElement(earlier, result, lane);
    earlier->addIncoming(PoisonValue::get(earlier->getType()), before);
    earlier->addIncoming(result, loop);
  }
  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, ConstantInt::get(all->getType(), 1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, loop);
  builder.CreateCondBr(builder.CreateIsNotNull(rest), loop, after);
  builder.SetInsertPoint(after);
  return earlier ? result : nullptr;
}

std::pair<double, double> widener::cost(const Instruction& instruction, const shapes& known, unsigned lanes,
                                        const target& machine) {
  constexpr double gather = 5, scatter = 8, short_call = 4, function = 20;
  const double registers = std::max(1.0, 32.0 * lanes / machine.register_bits());
  if (known[&instruction].kind != shape::varying) return {1, 1};
  if (isa<LoadInst, StoreInst>(instruction) && !is_dense(instruction, known))
    return {1, lanes * (isa<LoadInst>(instruction) ? gather : scatter)};
  if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy(64)) return {function, function * lanes};
  const auto* called = dyn_cast<CallInst>(&instruction);
  const math_function* math = called ? math_function_of(*called->getCalledFunction()) : nullptr;
  if (math && !math->is_instruction) return {function, function * registers};
  if (!called || (isa<IntrinsicInst>(called) && !isa<MemIntrinsic>(called)))
    return {instruction.getType()->isFloatingPointTy() || isa<LoadInst>(instruction) ? 2 : 1, registers};
  return {short_call, (short_call + 1) * lanes};
}

}  // namespace sickle::cpu
