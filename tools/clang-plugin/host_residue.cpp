// Rewrites the host's unwinding, instrumentation and library calls into what the portable IR allows.
#include "host_residue.hpp"

#include <portable-ir/format.hpp>
#include <portable-ir/math.hpp>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>
#include <cstring>

using namespace llvm;

namespace sickle {
namespace {

StringRef callee_name(const CallBase& call) {
  return call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
}

/// Makes the branches to a failed check's block go the other way.
void skip_check(BasicBlock& failure) {
  for (BasicBlock* block : predecessors(&failure)) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch && branch->isConditional())
      branch->setCondition(ConstantInt::getBool(failure.getContext(), branch->getSuccessor(0) != &failure));
  }
}

bool is_bookkeeping(const CallInst& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return assembly->getAsmString().empty() && call.getType()->isVoidTy();
  const StringRef name = callee_name(call);
  return name.starts_with("llvm.instrprof.") || name.starts_with("llvm.var.annotation") ||
         name.starts_with("llvm.prefetch") || name.starts_with("llvm.invariant.start") ||
         name.starts_with("__cyg_profile_func_") || name == "llvm.fake.use" || name == "__asan_handle_no_return";
}

bool ends_the_program(const CallInst& call, bool throws_trap) {
  const StringRef name = callee_name(call);
  return is_contained({"abort", "llvm.trap", "llvm.debugtrap", "__clang_call_terminate", "__cxa_pure_virtual"}, name) ||
         (throws_trap && (name == "__cxa_allocate_exception" || name == "__cxa_rethrow"));
}

Value* call_libm(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  return call_function(builder, name + (arguments[0]->getType()->isFloatTy() ? "f" : ""), result, arguments);
}

/// Clang picks among several spellings of one function by its flags. Null if the call is already in ours.
Value* respell(CallInst& call, IRBuilder<>& builder) {
  Function* callee = call.getCalledFunction();
  if (!callee || call.arg_empty()) return nullptr;
  SmallVector<Value*> arguments(call.args());
  Value* first = arguments[0];
  Type* type = first->getType();

  if (callee->getName() == "__printf_chk") {
    auto* signature = FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(), true);
    return builder.CreateCall(call.getModule()->getOrInsertFunction("printf", signature),
                              ArrayRef(arguments).drop_front());
  }
  if (const math_function* math = math_function_of(*callee); math && math->intrinsic && !callee->isIntrinsic())
    return builder.CreateIntrinsic(call.getType(), math->intrinsic, arguments);

  const auto pair = [&](Value* left, Value* right) {
    return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(call.getType()), left, 0), right, 1);
  };
  switch (callee->getIntrinsicID()) {
    case Intrinsic::ptr_annotation:
    case Intrinsic::annotation:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::strip_invariant_group:
    case Intrinsic::arithmetic_fence: return first;
    case Intrinsic::nearbyint:
    case Intrinsic::roundeven: return builder.CreateUnaryIntrinsic(Intrinsic::rint, first);
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::rint, first), call.getType());
    case Intrinsic::lround:
    case Intrinsic::llround:
      return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::round, first), call.getType());
    case Intrinsic::sincos: {
      Value* sine = builder.CreateUnaryIntrinsic(Intrinsic::sin, first);
      return pair(sine, builder.CreateUnaryIntrinsic(Intrinsic::cos, first));
    }
    case Intrinsic::frexp:
    case Intrinsic::modf: {
      if (!type->isFloatTy() && !type->isDoubleTy()) return nullptr;
      Type* second = call.getType()->getStructElementType(1);
      Value* slot = add_variable(*call.getFunction(), second);
      Value* result = call_libm(builder, second == type ? "modf" : "frexp", type, {first, slot});
      return pair(result, builder.CreateLoad(second, slot));
    }
    default: return nullptr;
  }
}

void clean_call(CallInst& call) {
  // What a call site says of memory counts errno, and the rest is the callee's to say.
  call.setAttributes(call.getAttributes().removeFnAttributes(call.getContext()));
  call.setTailCallKind(CallInst::TCK_None);
  call.setCallingConv(CallingConv::C);
  if (callee_name(call).starts_with("__ubsan_handle_") || call.getIntrinsicID() == Intrinsic::ubsantrap) {
    skip_check(*call.getParent());
    return call.eraseFromParent(), void();
  }
  if (is_bookkeeping(call))
    return replace_and_erase(call, call.use_empty() ? nullptr : PoisonValue::get(call.getType()));

  IRBuilder<> builder(&call);
  if (isa<FPMathOperator>(call)) builder.setFastMathFlags(call.getFastMathFlags());
  if (Value* respelled = respell(call, builder)) replace_and_erase(call, respelled);
}

/// Kernels commonly set a variable in one work-item and then pass it to a shuffle in all. If passing it unset were
/// undefined, the optimiser would conclude that every work-item is that one.
template <typename FunctionOrCall>
void allow_unset_arguments(FunctionOrCall& callable) {
  for (unsigned index = 0; index < callable.arg_size(); ++index) callable.removeParamAttr(index, Attribute::NoUndef);
  callable.removeRetAttr(Attribute::NoUndef);
}

constexpr size_t long_double_bytes = 10;

std::optional<long double> long_double_constant(const Value* value) {
  const auto* constant = dyn_cast<ConstantFP>(value);
  if (!constant || !constant->getType()->isX86_FP80Ty()) return std::nullopt;
  long double number = 0;
  std::memcpy(&number, constant->getValue().bitcastToAPInt().getRawData(), long_double_bytes);
  return number;
}

}  // namespace

void remove_host_residue(Function& function, bool throws_trap) {
  for (InvokeInst* invoke : instructions_of<InvokeInst>(function)) changeToCall(invoke);

  for (BasicBlock& block : function) {
    const auto end = find_if(block, [&](const Instruction& instruction) {
      return isa<CallInst>(instruction) && ends_the_program(cast<CallInst>(instruction), throws_trap);
    });
    if (end == block.end()) continue;
    IRBuilder<> builder(&*end);
    builder.CreateCall(function.getParent()->getOrInsertFunction("__sickle_trap", builder.getVoidTy()));
    changeToUnreachable(&*end);
  }

  allow_unset_arguments(function);
  for (CallInst* call : instructions_of<CallInst>(function)) {
    allow_unset_arguments(*call);
    if (Function* callee = call->getCalledFunction(); callee && !callee->isIntrinsic()) allow_unset_arguments(*callee);
    clean_call(*call);
  }
  for (Instruction* instruction : instructions_of(function)) {
    if (instruction->getOpcode() != Instruction::FRem) continue;
    Type* type = instruction->getType();
    IRBuilder<> builder(instruction);
    if (type->isFloatTy() || type->isDoubleTy())
      replace_and_erase(*instruction,
                        call_libm(builder, "fmod", type, {instruction->getOperand(0), instruction->getOperand(1)}));
  }
  removeUnreachableBlocks(function);
}

bool fold_long_double_math(Function& function) {
  bool changed = false;
  for (CallInst* call : instructions_of<CallInst>(function)) {
    if (!call->getType()->isX86_FP80Ty() || call->arg_empty()) continue;
    const auto first = long_double_constant(call->getArgOperand(0));
    const auto last = long_double_constant(call->getArgOperand(call->arg_size() - 1));
    StringRef name = callee_name(*call);
    const bool is_math = (name.consume_front("llvm.") && name.consume_back(".f80")) || name.consume_back("l");
    if (!first || !last || !is_math) continue;
    const long double x = *first;
    const auto result = StringSwitch<std::optional<long double>>(name)
                            .Case("log", std::log(x))
                            .Case("log2", std::log2(x))
                            .Case("log10", std::log10(x))
                            .Case("exp", std::exp(x))
                            .Case("sqrt", std::sqrt(x))
                            .Case("acos", std::acos(x))
                            .Case("atan", std::atan(x))
                            .Case("floor", std::floor(x))
                            .Case("ceil", std::ceil(x))
                            .Case("pow", std::pow(x, *last))
                            .Default(std::nullopt);
    if (!result) continue;
    uint64_t words[2] = {};
    std::memcpy(words, &*result, long_double_bytes);
    replace_and_erase(*call, ConstantFP::get(call->getType(), APFloat(APFloat::x87DoubleExtended(), APInt(80, words))));
    changed = true;
  }
  return changed;
}

bool ask_to_unroll_long_double_loops(Function& function) {
  const auto is_long_double = [](const Instruction& value) { return value.getType()->isX86_FP80Ty(); };
  if (none_of(instructions(function), is_long_double)) return false;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  LLVMContext& context = function.getContext();
  MDNode* request = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
  bool found = false;
  for (const BasicBlock& block : function) {
    Loop* loop = loops.getLoopFor(&block);
    if (!loop || none_of(block, is_long_double)) continue;
    loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {"llvm.loop.unroll."}, {request}));
    found = true;
  }
  return found;
}

}  // namespace sickle
