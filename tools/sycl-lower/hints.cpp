// Finds, answers and inlines hints.
#include "hints.hpp"

#include "small_arrays.hpp"

#include <portable-ir/optimizer.hpp>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr uint64_t widest_load = 16;
/// In instructions. A longer body is not waiting for memory, and would not be unrolled.
constexpr size_t short_body = 60;

/// The loop that counts up to the batch, if it is a single one.
const Loop* loop_over(const CallInst& batch, const LoopInfo& loops) {
  for (const User* widened : batch.users())
    for (const User* test : widened->users())
      if (const auto* counter = isa<ICmpInst>(test) ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
          counter && loops.isLoopHeader(counter->getParent()) && loops.getLoopFor(counter->getParent())->isInnermost())
        return loops.getLoopFor(counter->getParent());
  return nullptr;
}

/// In bytes, or 0 if the loop is long, writes, or reads no array.
uint64_t widest_element(const Loop& loop) {
  uint64_t widest = 0;
  size_t length = 0;
  for (const BasicBlock* block : loop.blocks()) {
    length += block->size();
    for (const Instruction& instruction : *block) {
      if (isa<StoreInst>(instruction) || instruction.isAtomic() || builtin_called_by(instruction) >= builtin::fence)
        return 0;
      const auto* load = dyn_cast<LoadInst>(&instruction);
      if (load && isa<LoadInst>(getUnderlyingObject(load->getPointerOperand(), 0)))
        widest = std::max<uint64_t>(widest, load->getDataLayout().getTypeStoreSize(load->getType()));
    }
  }
  return length <= short_body ? widest : 0;
}

}  // namespace

std::vector<CallInst*> hints_in(Function& function, StringRef name) {
  std::vector<CallInst*> calls = calls_of(function.getParent()->getFunction((hint_prefix + name).str()));
  erase_if(calls, [&](const CallInst* call) { return call->getFunction() != &function; });
  return calls;
}

void choose_batch(Function& kernel) {
  if (!hints_in(kernel, "batch").empty())
    optimizer(nullptr, no_library(*kernel.getParent())).run(kernel, dissolve_small_arrays());
  for (CallInst* batch : hints_in(kernel, "batch")) {
    const DominatorTree dominators(kernel);
    const LoopInfo loops(dominators);
    const Loop* loop = loop_over(*batch, loops);
    if (const uint64_t size = loop ? widest_element(*loop) : 0; size == 1 || size == 2)
      replace_and_erase(*batch, ConstantInt::get(batch->getType(), widest_load / size));
  }
}

void inline_hints(Module& module, StringRef kept) {
  for (Function& hint : make_early_inc_range(module)) {
    if (!hint.getName().starts_with(hint_prefix)) continue;
    if (hint.getName().drop_front(hint_prefix.size()) == kept) {
      hint.setOnlyReadsMemory();
      hint.setWillReturn();
      continue;
    }
    for (CallInst* call : calls_of(&hint)) {
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
    hint.eraseFromParent();
  }
}

}  // namespace sickle
