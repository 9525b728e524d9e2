// Tells LLVM's vectorizer which iterations are independent and which math has vector forms, and tidies up after it.
#include "vectorization.hpp"

#include <portable-ir/math.hpp>
#include <portable-ir/optimizer.hpp>

#include <dlfcn.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace sickle {
namespace {

/// On a loop whose iterations are distinct work-items. It stays with the loop, and goes when the loop is unrolled away.
constexpr StringLiteral independent_loop = "sickle.independent";

void add_loop_option(Loop& loop, ArrayRef<Metadata*> option) {
  LLVMContext& context = loop.getHeader()->getContext();
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {MDNode::get(context, option)}));
}

/// Work-items that do not synchronize cannot depend on each other, except that they take turns with one stack frame.
bool is_private_to_iteration(const Instruction& access) {
  const auto* load = dyn_cast<LoadInst>(&access);
  const auto* store = dyn_cast<StoreInst>(&access);
  if (load ? !load->isSimple() : !store || !store->isSimple()) return false;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(getLoadStorePointerOperand(&access), objects, nullptr, 0);
  return none_of(objects, IsaPred<AllocaInst>);
}

/// Runs just before the vectorizer, when the most private variables have become registers.
void mark_parallel_accesses(Function& kernel, LoopInfo& loops) {
  if (any_of(instructions(kernel), [](const Instruction& instruction) {
        return isa<AllocaInst>(instruction) && PointerMayBeCaptured(&instruction, true);
      }))
    return;
  LLVMContext& context = kernel.getContext();
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !is_independent(*loop)) continue;
    MDNode* group = MDNode::getDistinct(context, {});
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& access : *block) {
        const auto* intrinsic = dyn_cast<IntrinsicInst>(&access);
        if (is_private_to_iteration(access) || (intrinsic && intrinsic->isAssumeLikeIntrinsic()))
          access.setMetadata(LLVMContext::MD_access_group,
                             uniteAccessGroups(access.getMetadata(LLVMContext::MD_access_group), group));
      }
    }
    add_loop_option(*loop, {MDString::get(context, "llvm.loop.parallel_accesses"), group});
  }
}

/// Functions for which libmvec is within SYCL's error limits. It promises 4 ULP, which is enough for most. Where the
/// limit is 3, exp, exp2, log2 and the double log have a test, and logarithm.hpp takes care of the float log.
constexpr StringLiteral vector_math[] = {"acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh",
                                         "cos",  "cosh",  "erf",  "erfc",  "exp",  "exp2",  "hypot",
                                         "log",  "log2",  "pow",  "sin",   "sinh", "tan",   "tanh"};

std::string vector_shape(const Function& function, unsigned bits) {
  return "N" + utostr(bits / function.getReturnType()->getScalarSizeInBits()) + std::string(function.arg_size(), 'v');
}

void add_vector_math(TargetLibraryInfoImpl& library, const Module& module, size_t level, StringSaver& names) {
  for (const Function& function : module) {
    for (const auto& [bits, lowest_level] : {std::pair{128U, 0U}, {256, 2}, {512, 3}}) {
      const std::string symbol = level >= lowest_level ? vector_math_symbol(function, bits) : "";
      if (symbol.empty()) continue;
      const auto lanes = ElementCount::getFixed(bits / function.getReturnType()->getScalarSizeInBits());
      library.addVectorizableFunctions(VecDesc(names.save(function.getName()), names.save(symbol), lanes, false,
                                               names.save("_ZGV_LLVM_" + vector_shape(function, bits)), std::nullopt));
    }
  }
}

/// With no lane active the address is often unmapped, which costs the processor some 100 ns to forgive.
void skip_idle_accesses(Function& function) {
  for (IntrinsicInst* access : instructions_of<IntrinsicInst>(function)) {
    const Intrinsic::ID id = access->getIntrinsicID();
    const bool is_load = id == Intrinsic::masked_load || id == Intrinsic::masked_gather;
    if (!is_load && id != Intrinsic::masked_store && id != Intrinsic::masked_scatter) continue;
    Value* mask = access->getArgOperand(is_load ? 1 : 2);
    if (isa<Constant>(mask) || access->hasMetadata(has_active_lane)) continue;
    BasicBlock* before = access->getParent();
    IRBuilder<> builder(access);
    Instruction* end = SplitBlockAndInsertIfThen(builder.CreateOrReduce(builder.CreateFreeze(mask)), access, false);
    if (is_load) {
      builder.SetInsertPoint(access);
      PHINode* result = builder.CreatePHI(access->getType(), 2);
      access->replaceAllUsesWith(result);
      result->addIncoming(access, end->getParent());
      result->addIncoming(access->getArgOperand(2), before);
    }
    access->moveBefore(end->getIterator());
  }
}

}  // namespace

void tag_independent_loops(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Instruction& instruction : instructions(kernel))
    if (Loop* loop = loops.getLoopFor(instruction.getParent());
        loop && builtin_called_by(instruction) == builtin::independent_iteration)
      add_loop_option(*loop, MDString::get(kernel.getContext(), independent_loop));
}

bool is_independent(const Loop& loop) { return findOptionMDForLoop(&loop, independent_loop) != nullptr; }

std::string vector_math_symbol(const Function& function, unsigned bits) {
  const math_function* math = function.isDeclaration() ? math_function_of(function) : nullptr;
  const Type* type = function.getReturnType();
  if (!math || !is_contained(vector_math, math->name) || (!type->isFloatTy() && !type->isDoubleTy())) return {};
  static void* const libmvec = dlopen("libmvec.so.1", RTLD_LAZY);
  const char* instruction_set = bits == 512 ? "e" : bits == 256 ? "d" : "b";
  std::string symbol = ("_ZGV" + Twine(instruction_set) + vector_shape(function, bits) + "_" + math->name +
                        (type->isFloatTy() ? "f" : ""))
                           .str();
  return libmvec && dlsym(libmvec, symbol.c_str()) ? symbol : "";
}

void optimize_and_vectorize(Module& module, const machine& target, size_t level) {
  for (Function& function : module)
    if (!function.isDeclaration()) function.addFnAttr("prefer-vector-width", "512");
  BumpPtrAllocator storage;
  StringSaver names(storage);
  TargetLibraryInfoImpl library(module.getTargetTriple());
  add_vector_math(library, module, level, names);
  optimizer(&target.back_end(), library, mark_parallel_accesses).run(module, "default<O3>");
  for (Function& function : module) {
    if (!function.hasOptNone()) skip_idle_accesses(function);
    function.removeFnAttr(Attribute::OptimizeNone);
  }
}

}  // namespace sickle
