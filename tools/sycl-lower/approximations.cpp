// Chooses approximate instructions, and sees to it that the chip runs them.
#include "approximations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral flush_flag = "nvvm-reflect-ftz";

bool is_approximation(const CallInst& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return (assembly ? assembly->getAsmString() : call.getCalledOperand()->getName()).contains(".approx");
}

bool is_rough_root(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == Intrinsic::sqrt && call->hasApproxFunc();
}

/// The values that ptxas may come to know, by unrolling or by following a branch: all that need not depend on memory.
SmallPtrSet<const Value*, 32> possible_constants(Function& function) {
  SmallPtrSet<const Value*, 32> found;
  const auto is_known = [&](const Value* value) { return isa<Constant, InlineAsm>(value) || found.contains(value); };
  for (size_t before = -1; std::exchange(before, found.size()) != found.size();) {
    for (const Instruction& value : instructions(function)) {
      const auto* load = dyn_cast<LoadInst>(&value);
      const auto* call = dyn_cast<CallInst>(&value);
      if (load ? isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()))
          : isa<PHINode, SelectInst>(value)
              ? any_of(value.operand_values(), is_known)
              : !(call && (call->arg_empty() || is_approximation(*call))) && all_of(value.operand_values(), is_known))
        found.insert(&value);
    }
  }
  return found;
}

}  // namespace

void flush_denormals_if_fast(Module& module) {
  const auto is_fast = [](const Instruction& operation) {
    return isa<FPMathOperator>(operation) && operation.isFast();
  };
  if (any_of(module, [&](const Function& function) { return any_of(instructions(function), is_fast); }))
    module.addModuleFlag(Module::Override, flush_flag, 1);
}

void expand_rough_powers(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("llvm.pow.f32"))) {
    Value *base = call->getArgOperand(0), *exponent = call->getArgOperand(1);
    // A constant exponent may yet become products or a root.
    if (!call->hasApproxFunc() || isa<Constant>(exponent)) continue;
    IRBuilder<> builder(call);
    FastMathFlags rough;
    rough.setApproxFunc();
    const auto apply = [&](Intrinsic::ID id, Value* operand) {
      return builder.CreateUnaryIntrinsic(id, operand, rough);
    };
    Value* size =
        apply(Intrinsic::exp2, builder.CreateFMul(exponent, apply(Intrinsic::log2, apply(Intrinsic::fabs, base))));
    Type* bits = builder.getInt32Ty();
    Value* if_odd = builder.CreateShl(builder.CreateFreeze(builder.CreateFPToSI(exponent, bits)), 31);
    Value* sign = builder.CreateAnd(builder.CreateBitCast(base, bits), if_odd);
    replace_and_erase(
        *call, builder.CreateBitCast(builder.CreateOr(builder.CreateBitCast(size, bits), sign), call->getType()));
  }
}

void choose_approximations(Function& function) {
  const bool flushes = function.getParent()->getModuleFlag(flush_flag) != nullptr;
  if (flushes) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  // Backwards, so that a quotient still sees the root that it divides by.
  const std::vector<Instruction*> operations = instructions_of(function);
  for (Instruction* operation : reverse(operations)) {
    if (!isa<FPMathOperator>(operation) || !operation->hasApproxFunc()) continue;
    IRBuilder<> builder(operation);
    const auto approximate = [&](const Twine& name, ArrayRef<Value*> operands) {
      const std::string whole = ("llvm.nvvm." + name + (flushes ? ".approx.ftz.f" : ".approx.f")).str();
      return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(whole), operands);
    };
    const bool is_float = operation->getType()->isFloatTy();
    if (is_float && operation->getOpcode() == Instruction::FDiv) {
      Value *dividend = operation->getOperand(0), *divisor = operation->getOperand(1);
      replace_and_erase(*operation,
                        is_rough_root(divisor)
                            ? builder.CreateFMul(dividend, approximate("rsqrt", cast<User>(divisor)->getOperand(0)))
                            : approximate("div", {dividend, divisor}));
    } else if (is_float && is_rough_root(operation)) {
      replace_and_erase(*operation, approximate("sqrt", operation->getOperand(0)));
    } else {
      operation->setHasApproxFunc(false);
    }
  }
  for (CallInst* call : instructions_of<CallInst>(function))
    if (!call->isInlineAsm() && is_approximation(*call)) call->addFnAttr(Attribute::NoBuiltin);
}

void hide_constant_operands(Function& function) {
  std::vector<CallInst*> calls = instructions_of<CallInst>(function);
  erase_if(calls, [](const CallInst* call) { return !is_approximation(*call) || call->arg_empty(); });
  if (calls.empty()) return;
  const auto constants = possible_constants(function);
  for (CallInst* call : calls) {
    Use& operand = call->getArgOperandUse(call->arg_size() - 1);
    if (!isa<Constant>(operand) && !constants.contains(operand)) continue;
    IRBuilder<> builder(call);
    Type* bits = builder.getIntNTy(operand->getType()->getPrimitiveSizeInBits());
    Value* zero = builder.CreateLShr(builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {}), 31);
    operand = builder.CreateBitCast(
        builder.CreateXor(builder.CreateBitCast(operand, bits), builder.CreateZExtOrTrunc(zero, bits)),
        operand->getType());
  }
}

}  // namespace sickle
