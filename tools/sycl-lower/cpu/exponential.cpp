// Computes exp(x) as 2^n exp(r), where n is an integer and |r| is at most ln(2) / 2.
#include "exponential.hpp"

#include "../logarithm.hpp"

#include <numbers>

using namespace llvm;

namespace sickle::cpu {
namespace {

using std::numbers::ln2;

/// Taylor's series, highest power first, with its term in r^7 spread over the lower ones by Chebyshev's polynomial.
constexpr double square = ln2 * ln2 / 4, seventh = 1.0 / 5040;
constexpr double series[] = {
    1.0 / 720, 1.0 / 120 + seventh * square * 7 / 4, 1.0 / 24, 1.0 / 6 - seventh * square * square * 7 / 8, 1.0 / 2, 1,
    1};

Value* exponential(IRBuilder<>& builder, Value* x, bool is_base_2, const target& machine) {
  Type* real = x->getType();
  const auto number = [&](double value) { return ConstantFP::get(real, value); };
  const auto multiply_add = [&](Value* a, Value* b, Value* c) {
    return builder.CreateIntrinsic(Intrinsic::fmuladd, real, {a, b, c});
  };

  // Beyond these bounds the result is 0 or infinite anyway. A NaN passes both.
  Value *lowest = number(is_base_2 ? -151 : -105), *highest = number(is_base_2 ? 129 : 89);
  x = builder.CreateSelect(builder.CreateFCmpOLT(x, lowest), lowest, x);
  x = builder.CreateSelect(builder.CreateFCmpOGT(x, highest), highest, x);

  // A sum of this size has no fraction, and holds n in its low bits.
  constexpr float rounder = 0x1.8p23F;
  Value* sum = multiply_add(x, number(is_base_2 ? 1 : 1 / ln2), number(rounder));
  Value* n = builder.CreateFSub(sum, number(rounder));
  Value* r = nullptr;
  if (is_base_2) {
    r = builder.CreateFMul(builder.CreateFSub(x, n), number(ln2));
  } else {
    r = multiply_add(n, number(rough_ln2 - ln2), multiply_add(n, number(-rough_ln2), x));
  }
  Value* result = number(series[0]);
  for (const double coefficient : drop_begin(series)) result = multiply_add(result, r, number(coefficient));

  Value* power = builder.CreateSub(builder.CreateBitCast(sum, builder.getInt32Ty()),
                                   builder.getInt32(bit_cast<uint32_t>(rounder)));
  if (machine.has_avx512()) return builder.CreateLdexp(result, power);
  // 2^n itself may be out of range.
  Value* half = builder.CreateAShr(power, 1);
  for (Value* part : {half, builder.CreateSub(power, half)}) {
    Value* bits = builder.CreateAdd(builder.CreateShl(part, 23), builder.getInt32(bit_cast<uint32_t>(1.0F)));
    result = builder.CreateFMul(result, builder.CreateBitCast(bits, real));
  }
  return result;
}

}  // namespace

void expand_float_exponentials(Module& module, const target& machine) {
  for (const bool is_base_2 : {false, true}) {
    for (CallInst* call : calls_of(module.getFunction(is_base_2 ? "llvm.exp2.f32" : "llvm.exp.f32"))) {
      IRBuilder<> builder(call);
      replace_and_erase(*call, exponential(builder, call->getArgOperand(0), is_base_2, machine));
    }
  }
}

}  // namespace sickle::cpu
