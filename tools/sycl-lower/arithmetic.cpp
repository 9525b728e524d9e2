// Whether LLVM or a driver fuses a product depends on what is constant and what is unrolled. So we choose, beforehand.
#include "arithmetic.hpp"

#include "small_arrays.hpp"

#include <portable-ir/math.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace sickle {
namespace {

bool may_fuse(const Value* value, std::initializer_list<unsigned> opcodes) {
  const auto* operation = dyn_cast<Instruction>(value);
  return operation && is_contained(opcodes, operation->getOpcode()) && operation->hasAllowContract();
}

bool is_sum(const Value* value) { return may_fuse(value, {Instruction::FAdd, Instruction::FSub}); }
bool is_product(const Value* value) { return may_fuse(value, {Instruction::FMul}); }

/// Fusing pays only if the product is then gone.
bool fuse(Instruction& sum, unsigned side) {
  using namespace PatternMatch;
  Value* term = sum.getOperand(side);
  Value* product = term;
  const bool is_negated = isa<UnaryOperator>(term) && match(term, m_FNeg(m_Value(product)));
  if (!is_product(product) || (is_negated && !product->hasOneUse()) || !all_of(term->users(), is_sum)) return false;

  IRBuilder<> builder(&sum);
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  Value *factor = cast<User>(product)->getOperand(0), *addend = sum.getOperand(1 - side);
  if (is_negated != (subtracts && side == 1)) factor = builder.CreateFNeg(factor);
  if (subtracts && side == 0) addend = builder.CreateFNeg(addend);
  replace_and_erase(sum, builder.CreateFMA(factor, cast<User>(product)->getOperand(1), addend));
  return true;
}

bool takes_liberties(const Instruction& operation) {
  return isa<FPMathOperator>(operation) && (operation.hasAllowReassoc() || operation.hasAllowReciprocal() ||
                                            operation.hasApproxFunc() || operation.hasNoSignedZeros());
}

}  // namespace

bool is_reproducible(const Function& function, bool divides_exactly) {
  return none_of(instructions(function), [&](const Instruction& operation) {
    if (takes_liberties(operation) || (operation.getOpcode() == Instruction::FDiv && !divides_exactly)) return true;
    const auto* call = dyn_cast<CallInst>(&operation);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration() || builtin_of(*callee) || !call->getType()->isFPOrFPVectorTy())
      return false;
    const math_function* math = math_function_of(*callee);
    if (!math) return !callee->isIntrinsic() || callee->getIntrinsicID() == Intrinsic::powi;
    if (math->name == "sqrt") return !divides_exactly;
    return !math->is_instruction && !is_contained({"fmod", "ldexp", "round"}, math->name);
  });
}

void settle_arithmetic(Function& function, optimizer& passes, bool has_fma) {
  // The operators of vec, and loops like theirs, pass products to sums by way of small arrays.
  if (any_of(instructions(function), IsaPred<AllocaInst>) &&
      any_of(make_pointer_range(instructions(function)), is_product))
    passes.run(function, dissolve_small_arrays());
  if (any_of(instructions(function), [](const Instruction& operation) {
        return isa<FPMathOperator>(operation) && operation.hasAllowReciprocal();
      }))
    passes.run(function, "instcombine<no-verify-fixpoint>");

  for (Instruction* operation : instructions_of(function)) {
    const auto* call = dyn_cast<IntrinsicInst>(operation);
    if (has_fma && is_sum(operation)) {
      const unsigned first = operation->getOperand(0)->hasOneUse() ? 0 : 1;
      if (!fuse(*operation, first)) fuse(*operation, 1 - first);
    } else if (call && call->getIntrinsicID() == Intrinsic::fmuladd) {
      IRBuilder<> builder(operation);
      Value *a = call->getArgOperand(0), *b = call->getArgOperand(1), *c = call->getArgOperand(2);
      replace_and_erase(*operation,
                        has_fma ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c));
    }
  }
  for (Instruction& operation : instructions(function)) {
    if (!isa<FPMathOperator>(operation)) continue;
    FastMathFlags kept;
    kept.setNoNaNs(operation.hasNoNaNs());
    kept.setNoInfs(operation.hasNoInfs());
    kept.setApproxFunc(operation.hasApproxFunc());
    operation.copyFastMathFlags(kept);
    // The back end multiplies, and the constant folder would call pow.
    if (auto* call = dyn_cast<IntrinsicInst>(&operation); call && call->getIntrinsicID() == Intrinsic::powi)
      call->addFnAttr(Attribute::NoBuiltin);
  }
}

}  // namespace sickle
