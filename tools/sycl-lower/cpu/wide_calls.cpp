// Calls on strips: exchanges within a sub-group, intrinsics and math.
#include "widener.hpp"

#include "../vectorization.hpp"

#include <portable-ir/math.hpp>

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace sickle::cpu {

Value* widener::call(CallInst& call) {
  if (const std::optional<builtin> kind = builtin_called_by(call)) {
    switch (*kind) {
      case builtin::group_barrier: return builder.Insert(call.clone());
      case builtin::sub_group_barrier: return order_accesses(builder);
      case builtin::shuffle: return shuffle(call.getArgOperand(0), call.getArgOperand(1));
      case builtin::atomic_rmw: return atomic_update(call);
      case builtin::ballot: {
        Value* votes = where_active(builder.CreateIsNotNull(vector(call.getArgOperand(0))), builder.getFalse());
        return builder.CreateZExt(builder.CreateBitCast(votes, builder.getIntNTy(lanes_)), call.getType());
      }
      default: return lane_by_lane(call);
    }
  }
  if (Value* result = library_math(call)) return result;

  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::prefetch) return prefetch(call);
  if (!isTriviallyVectorizable(id)) return lane_by_lane(call);
  SmallVector<Value*> arguments;
  for (const auto [index, argument] : enumerate(call.args())) {
    const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
    if (stays_scalar && !shapes_[argument].is_uniform()) return lane_by_lane(call);
    arguments.push_back(stays_scalar ? base(argument) : vector(argument));
  }
  return builder.CreateIntrinsic(wide(call.getType()), id, arguments, isa<FPMathOperator>(call) ? &call : nullptr);
}

Value* widener::slice(Value* values, unsigned first, unsigned count) {
  return builder.CreateShuffleVector(values, createSequentialMask(first, count, 0));
}

/// Null unless libmvec has the function.
Value* widener::library_math(CallInst& call) {
  const unsigned element_bits = call.getType()->getScalarSizeInBits();
  const unsigned bits = std::min(machine_.register_bits(), element_bits * lanes_);
  const std::string symbol = vector_math_symbol(*call.getCalledFunction(), bits);
  if (symbol.empty()) return nullptr;

  // An unusual argument takes a slow path, even in a lane that is inactive.
  const auto arguments = map_to_vector(call.args(), [&](Value* argument) {
    return builder.CreateFreeze(where_active(vector(argument), ConstantFP::get(call.getType(), 0.5)));
  });
  const unsigned count = bits / element_bits;
  SmallVector<Value*> results;
  for (unsigned first = 0; first < lanes_; first += count) {
    const auto parts = map_to_vector(arguments, [&](Value* argument) { return slice(argument, first, count); });
    CallInst* part = call_function(builder, symbol, parts[0]->getType(), parts);
    mark_pure(*part->getCalledFunction());
    results.push_back(part);
  }
  return results.size() == 1 ? results[0] : concatenateVectors(builder, results);
}

Value* widener::shuffle(Value* value, Value* source) {
  if (shapes_[value].is_uniform()) return base(value);
  Value* values = builder.CreateFreeze(vector(value));
  if (shapes_[source].is_uniform())
    return builder.CreateExtractElement(values, builder.CreateAnd(base(source), lanes_ - 1));

  Value* sources = vector(source);
  if (!isa<Constant>(sources)) sources = builder.CreateFreeze(sources);
  sources = builder.CreateAnd(sources, lanes_ - 1);
  if (value->getType()->isIntegerTy(32)) return permute_words(values, sources);
  const auto half = [&](Value* bits) {
    return builder.CreateZExt(permute_words(builder.CreateTrunc(bits, sources->getType()), sources), values->getType());
  };
  Value* low = half(values);
  return builder.CreateOr(low, builder.CreateShl(half(builder.CreateLShr(values, 32)), 32));
}

Value* widener::permute_words(Value* words, Value* sources) {
  if (!machine_.has_avx2()) {
    Value* result = PoisonValue::get(words->getType());
    for (uint64_t lane = 0; lane < lanes_; ++lane)
      result = builder.CreateInsertElement(
          result, builder.CreateExtractElement(words, builder.CreateExtractElement(sources, lane)), lane);
    return result;
  }
  const unsigned count = std::min(lanes_, machine_.register_bits() / 32);
  const Intrinsic::ID permute = count == 16 ? Intrinsic::x86_avx512_permvar_si_512 : Intrinsic::x86_avx2_permd;
  SmallVector<Value*> results;
  for (unsigned to = 0; to < lanes_; to += count) {
    Value *wanted = slice(sources, to, count), *result = nullptr;
    for (unsigned from = 0; from < lanes_; from += count) {
      Value* found = builder.CreateIntrinsic(permute, {}, {slice(words, from, count), wanted});
      if (result)
        found = builder.CreateSelect(builder.CreateICmpUGE(wanted, ConstantInt::get(wanted->getType(), from)), found,
                                     result);
      result = found;
    }
    results.push_back(result);
  }
  return results.size() == 1 ? results[0] : concatenateVectors(builder, results);
}

}  // namespace sickle::cpu
