// Finds the values that live across a barrier, and picks the cheapest way to have each one after it.
#include "crossings.hpp"

#include "barriers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// In instructions. Those that all strips agree on leave the loop over strips, so more of them are worth repeating.
constexpr unsigned longest_recipe = 48;
constexpr unsigned longest_recipe_for_each_strip = 12;

BasicBlock* block_of(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

SmallVector<BasicBlock*> resumes_that_need(Instruction& value, const SmallPtrSetImpl<BasicBlock*>& resumes) {
  SmallVector<BasicBlock*> found, pending(map_range(value.uses(), block_of));
  SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (resumes.contains(block)) found.push_back(block);
    append_range(pending, predecessors(block));
  }
  return found;
}

/// The instructions, in order, that compute a value from the arguments alone.
class recipe {
 public:
  recipe(Instruction& value, const shapes& among_strips) : shapes_(among_strips) {
    if (!add(value, 0)) steps_.clear();
  }

  bool exists() const { return !steps_.empty(); }

  Value* follow(IRBuilderBase& builder) const {
    SmallDenseMap<Value*, Value*> made;
    for (Instruction* step : steps_) {
      Instruction* copy = builder.Insert(step->clone());
      for (Use& operand : copy->operands()) operand = made.lookup_or(operand, operand.get());
      made[step] = copy;
    }
    return made[steps_.back()];
  }

 private:
  bool add(Instruction& step, unsigned depth) {
    if (is_contained(steps_, &step)) return true;
    const auto* call = dyn_cast<CallInst>(&step);
    const std::optional<builtin> kind = builtin_called_by(step);
    const bool is_cheap_call = isa<MinMaxIntrinsic>(step) || (kind && is_query(*kind));
    const bool is_cheap = call ? is_cheap_call
                               : !isa<PHINode, FreezeInst, AllocaInst>(step) && !step.isIntDivRem() &&
                                     !step.getType()->isFPOrFPVectorTy() && !step.mayReadOrWriteMemory();
    if (!is_cheap && !reads_closure(step) && !isa<InsertElementInst, ShuffleVectorInst>(step)) return false;
    if (!shapes_[&step].is_uniform() && ++for_each_strip_ > longest_recipe_for_each_strip) return false;
    if (depth > longest_recipe) return false;
    for (Value* operand : step.operands())
      if (auto* earlier = dyn_cast<Instruction>(operand); earlier && !add(*earlier, depth + 1)) return false;
    steps_.push_back(&step);
    return steps_.size() <= longest_recipe;
  }

  const shapes& shapes_;
  SmallVector<Instruction*> steps_;
  unsigned for_each_strip_ = 0;
};

}  // namespace

uint64_t strip_record::add(uint64_t size, Align alignment) {
  alignment_ = std::max(alignment_, alignment);
  const uint64_t offset = alignTo(size_, alignment);
  size_ = offset + size;
  return offset;
}

bool reads_closure(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return load && load->isSimple() &&
         getUnderlyingObject(load->getPointerOperand()) == load->getFunction()->getArg(parameter::closure);
}

std::vector<shared_value> carry_across(ArrayRef<pause> pauses, const shapes& among_strips, bool may_share,
                                       strip_record& record, Function& owner) {
  Function& strip = *pauses.front().resume->getParent();
  SmallPtrSet<BasicBlock*, 8> resumes;
  for (const pause& each : pauses.drop_front()) resumes.insert(each.resume);

  struct crossing {
    Instruction* value;
    SmallVector<BasicBlock*> resumes;
    AllocaInst* variable = nullptr;
    SmallVector<Use*> distant_uses{};
  };
  std::vector<crossing> crossings;
  for (Instruction& value : instructions(strip))
    if (auto needing = resumes_that_need(value, resumes); !needing.empty()) crossings.push_back({&value, needing});
  for (crossing& each : crossings)
    for (Use& use : each.value->uses())
      if (block_of(use) != each.value->getParent()) each.distant_uses.push_back(&use);

  std::vector<shared_value> shared;
  IRBuilder<> builder(strip.getContext());
  for (auto& [value, needing, variable, uses] : crossings) {
    Type* type = value->getType();
    variable = add_variable(owner, type);
    builder.SetInsertPoint(isa<PHINode>(value) ? value->getParent()->getFirstInsertionPt() : ++value->getIterator());
    builder.CreateStore(value, variable);

    const recipe again(*value, among_strips);
    std::function<Value*()> restore = [&] { return again.follow(builder); };
    if (!again.exists() && may_share && among_strips[value].is_uniform()) {
      shared.push_back({add_variable(owner, type), add_variable(owner, type)});
      builder.CreateStore(value, shared.back().next);
      restore = [&] { return builder.CreateLoad(type, shared.back().current); };
    } else if (!again.exists()) {
      const DataLayout& layout = strip.getDataLayout();
      const Align alignment = std::min(layout.getPrefTypeAlign(type), Align(64));
      const uint64_t offset = record.add(layout.getTypeAllocSize(type), alignment);
      const auto address = [&, offset] {
        return builder.CreateInBoundsPtrAdd(strip.getArg(parameter::record), builder.getInt64(offset));
      };
      builder.CreateAlignedStore(value, address(), alignment);
      restore = [&, address, alignment] { return builder.CreateAlignedLoad(type, address(), alignment); };
    }
    for (BasicBlock* resume : needing) {
      builder.SetInsertPoint(resume->getTerminator());
      builder.CreateStore(restore(), variable);
    }
  }

  // Only now, since the recipes follow the operands as they were.
  for (const auto& [value, needing, variable, uses] : crossings) {
    SmallDenseMap<BasicBlock*, Value*> loads;
    for (Use* use : uses) {
      Value*& load = loads[block_of(*use)];
      builder.SetInsertPoint(block_of(*use)->getFirstInsertionPt());
      if (!load) load = builder.CreateLoad(value->getType(), variable);
      *use = load;
    }
  }
  return shared;
}

}  // namespace sickle::cpu
