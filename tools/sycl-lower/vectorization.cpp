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
    if (!loop->isInnermost() || !findOptionMDForLoop(loop, independent_loop)) continue;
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

void add_vector_math(TargetLibraryInfoImpl& library, const Module& module, size_t level, StringSaver& names) {
  struct variant {
    const char* instruction_set;
    unsigned bits;
    size_t lowest_level;
  };
  for (const Function& function : module) {
    const math_function* math = function.isDeclaration() ? math_function_of(function) : nullptr;
    const Type* type = function.getReturnType();
    if (!math || !is_contained(vector_math, math->name) || (!type->isFloatTy() && !type->isDoubleTy())) continue;
    static void* const libmvec = dlopen("libmvec.so.1", RTLD_LAZY);
    for (const auto [instruction_set, bits, lowest_level] : {variant{"b", 128, 0}, {"d", 256, 2}, {"e", 512, 3}}) {
      const unsigned lanes = bits / type->getScalarSizeInBits();
      const std::string shape = "N" + utostr(lanes) + std::string(function.arg_size(), 'v');
      const StringRef symbol =
          names.save("_ZGV" + Twine(instruction_set) + shape + "_" + math->name + (type->isFloatTy() ? "f" : ""));
      if (level < lowest_level || !libmvec || !dlsym(libmvec, symbol.str().c_str())) continue;
      library.addVectorizableFunctions(VecDesc(names.save(function.getName()), symbol, ElementCount::getFixed(lanes),
                                               false, names.save("_ZGV_LLVM_" + shape), std::nullopt));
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
    if (isa<Constant>(mask)) continue;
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

void optimize_and_vectorize(Module& module, const machine& target, size_t level) {
  for (Function& function : module)
    if (!function.isDeclaration()) function.addFnAttr("prefer-vector-width", "512");
  BumpPtrAllocator storage;
  StringSaver names(storage);
  TargetLibraryInfoImpl library(module.getTargetTriple());
  add_vector_math(library, module, level, names);
  optimizer(&target.back_end(), library, mark_parallel_accesses).run(module, "default<O3>");
  for (Function& function : module) skip_idle_accesses(function);
}

}  // namespace sickle
