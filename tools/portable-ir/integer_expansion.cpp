// Spells compound integer operations in arithmetic, comparisons and shifts.
#include "format.hpp"
#include "plain_types.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sickle {
namespace {

Value* decompose(Instruction& instruction, IRBuilder<>& builder) {
  Value* first = instruction.getOperand(0);
  Type* type = instruction.getType();
  const unsigned precision = first->getType()->getScalarSizeInBits();
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction))
    return builder.CreateSelect(builder.CreateICmp(extreme->getPredicate(), first, extreme->getRHS()), first,
                                extreme->getRHS());

  if (const auto* order = dyn_cast<CmpIntrinsic>(&instruction)) {
    Value* above = builder.CreateZExt(builder.CreateICmp(order->getGTPredicate(), first, order->getRHS()), type);
    return builder.CreateSub(
        above, builder.CreateZExt(builder.CreateICmp(order->getLTPredicate(), first, order->getRHS()), type));
  }

  if (const auto* checked = dyn_cast<WithOverflowInst>(&instruction)) {
    const auto widen = [&](Value* value) {
      return builder.CreateIntCast(value, builder.getIntNTy(2 * precision), checked->isSigned());
    };
    Value* left = widen(first);
    Value* exact = builder.CreateBinOp(checked->getBinaryOp(), left, widen(checked->getRHS()));
    Value* wrapped = builder.CreateTrunc(exact, first->getType());
    Value* result = builder.CreateInsertValue(PoisonValue::get(type), wrapped, 0);
    return builder.CreateInsertValue(result, builder.CreateICmpNE(widen(wrapped), exact), 1);
  }

  if (isa<BitCastInst>(instruction)) {
    const auto* vector = dyn_cast<FixedVectorType>(type->isVectorTy() ? type : first->getType());
    if (!vector) return nullptr;
    const uint64_t bits = vector->getScalarSizeInBits();
    Value* result = Constant::getNullValue(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      if (type->isVectorTy()) {
        Value* part = builder.CreateTrunc(builder.CreateLShr(first, lane * bits), builder.getIntNTy(bits));
        result = builder.CreateInsertElement(result, builder.CreateBitCast(part, vector->getElementType()), lane);
      } else {
        Value* part = builder.CreateBitCast(builder.CreateExtractElement(first, lane), builder.getIntNTy(bits));
        result = builder.CreateOr(result, builder.CreateShl(builder.CreateZExt(part, type), lane * bits));
      }
    }
    return result;
  }

  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
    case Intrinsic::abs: {
      Value* is_negative = builder.CreateIsNeg(first);
      return builder.CreateSelect(is_negative, builder.CreateNeg(first), first);
    }
    case Intrinsic::bswap:
    case Intrinsic::bitreverse: {
      const unsigned step = call->getIntrinsicID() == Intrinsic::bswap ? 8 : 1;
      Value* result = Constant::getNullValue(type);
      for (unsigned at = 0; at < precision; at += step) {
        Value* part = builder.CreateAnd(builder.CreateLShr(first, at), (1U << step) - 1);
        result = builder.CreateOr(builder.CreateShl(result, step), part);
      }
      return result;
    }
    case Intrinsic::fshl:
    case Intrinsic::fshr: {
      Value* width = ConstantInt::get(type, precision);
      Value* amount = builder.CreateURem(call->getArgOperand(2), width);
      Value* left = call->getIntrinsicID() == Intrinsic::fshl ? amount : builder.CreateSub(width, amount);
      Value* high = builder.CreateShl(first, left);
      Value* joined =
          builder.CreateOr(high, builder.CreateLShr(call->getArgOperand(1), builder.CreateSub(width, left)));
      return builder.CreateSelect(builder.CreateIsNull(amount), left == amount ? first : call->getArgOperand(1),
                                  joined);
    }
    default: return nullptr;
  }
}

}  // namespace

void expand_integer_operation(Instruction& instruction) {
  if (!isa<IntrinsicInst, BitCastInst>(instruction)) return;
  IRBuilder<> builder(&instruction);
  if (Value* simpler = decompose(instruction, builder)) replace_and_erase(instruction, simpler);
}

}  // namespace sickle
