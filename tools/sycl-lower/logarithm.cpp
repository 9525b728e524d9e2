// Computes log(x) as k log(2) + 2 atanh((m - 1) / (m + 1)), where x = m 2^k and m is within a factor sqrt(2) of 1.
#include "logarithm.hpp"

#include <llvm/IR/IRBuilder.h>

#include <numbers>

using namespace llvm;

namespace sickle {
namespace {

constexpr uint64_t fraction_bits = 23;

Value* logarithm(IRBuilder<>& builder, Value* x) {
  Type* real = x->getType();
  const auto number = [&](double value) { return ConstantFP::get(real, value); };
  const auto multiply_add = [&](Value* a, Value* b, Value* c) {
    return builder.CreateIntrinsic(Intrinsic::fmuladd, real, {a, b, c});
  };

  Value* is_subnormal = builder.CreateFCmpOLT(x, number(0x1p-126));
  Value* normal = builder.CreateFMul(x, builder.CreateSelect(is_subnormal, number(1 << fraction_bits), number(1)));
  Value* bits = builder.CreateBitCast(normal, builder.getInt32Ty());
  Value* lowest = builder.getInt32(bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2));
  Value* exponent = builder.CreateAShr(builder.CreateSub(bits, lowest), fraction_bits);
  Value* m = builder.CreateBitCast(builder.CreateSub(bits, builder.CreateShl(exponent, fraction_bits)), real);
  Value* scaling = builder.CreateSelect(is_subnormal, number(fraction_bits), number(0));
  Value* k = builder.CreateFSub(builder.CreateSIToFP(exponent, real), scaling);

  // With f = m - 1, which is exact, 2s is f - sf. So the series only corrects f, and its rounding errors hardly show.
  Value* f = builder.CreateFSub(m, number(1));
  Value* s = builder.CreateFDiv(f, builder.CreateFAdd(m, number(1)));
  Value* square = builder.CreateFMul(s, s);
  Value* series = number(2.0 / 9);
  for (const double denominator : {7, 5, 3}) series = multiply_add(series, square, number(2 / denominator));
  Value* log_m = multiply_add(s, multiply_add(series, square, builder.CreateFNeg(f)), f);

  Value* result = multiply_add(k, number(rough_ln2), multiply_add(k, number(std::numbers::ln2 - rough_ln2), log_m));

  Value* infinity = ConstantFP::getInfinity(real);
  result = builder.CreateSelect(builder.CreateFCmpOEQ(x, infinity), infinity, result);
  result = builder.CreateSelect(builder.CreateFCmpOGT(x, number(0)), result, ConstantFP::getNaN(real));
  return builder.CreateSelect(builder.CreateFCmpOEQ(x, number(0)), ConstantFP::getInfinity(real, true), result);
}

}  // namespace

void expand_float_logarithms(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("llvm.log.f32"))) {
    IRBuilder<> builder(call);
    if (!call->hasApproxFunc()) replace_and_erase(*call, logarithm(builder, call->getArgOperand(0)));
  }
}

}  // namespace sickle
