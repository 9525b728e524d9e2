// The merged work-items run in step, one instruction at a time, as they might on any GPU. So this needs no proof that
// their accesses are apart.
#include "../derived_builtins.hpp"
#include "steps.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle::variant {
namespace {

/// In bytes: the widest access, and what a work-item should have in flight to keep memory busy.
constexpr uint64_t vector_size = 16, enough_in_flight = 32;
/// In instructions, of the merged work-items together.
constexpr unsigned longest_body = 640, cost_of_call = 30;

bool is_on_first_axis(const Instruction& instruction, builtin kind) {
  return builtin_called_by(instruction) == kind && cast<Constant>(instruction.getOperand(0))->isNullValue();
}

bool is_hint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty();
}

/// A kernel that only tests its ids, returns if a test fails, and then works without a branch.
struct straight_kernel {
  SmallVector<Instruction*> steps;  ///< In order. A branch among them is a test.
  SmallVector<Instruction*> accesses;
  unsigned cost = 0;

  static bool is_exit(const BasicBlock* block) { return isa<ReturnInst>(block->front()); }

  bool add(Instruction& step) {
    if (const std::optional<builtin> kind = builtin_called_by(step)) {
      if ((kind != builtin::local_id && kind != builtin::group_id &&
           (kind != builtin::group_count || is_on_first_axis(step, *kind))) ||
          !isa<Constant>(step.getOperand(0)))
        return false;
    } else if (isa<LoadInst, StoreInst>(step)) {
      const Value* object = getUnderlyingObject(getLoadStorePointerOperand(&step), 0);
      if (step.isAtomic() || step.isVolatile() ||
          (isa<GlobalVariable>(object) && !cast<GlobalVariable>(object)->isConstant()))
        return false;
      if (!isa<Argument>(object)) accesses.push_back(&step);
    } else if (step.mayReadOrWriteMemory() || isa<PHINode, AllocaInst>(step)) {
      return false;
    }
    const auto* call = dyn_cast<CallInst>(&step);
    cost += call && !isa<IntrinsicInst>(call) && !builtin_called_by(step) ? cost_of_call : 1;
    steps.push_back(&step);
    return true;
  }

  static std::optional<straight_kernel> of(Function& kernel) {
    straight_kernel found;
    SmallPtrSet<const BasicBlock*, 8> seen;
    for (BasicBlock* block = &kernel.getEntryBlock(); seen.insert(block).second;) {
      for (Instruction& step : drop_end(*block))
        if (!is_hint(step) && !found.add(step)) return std::nullopt;
      if (isa<ReturnInst>(block->getTerminator())) return found;
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch) return std::nullopt;
      block = branch->getSuccessor(0);
      if (branch->isUnconditional()) continue;
      if (!found.accesses.empty() || is_exit(block) == is_exit(branch->getSuccessor(1))) return std::nullopt;
      if (is_exit(block)) block = branch->getSuccessor(1);
      found.steps.push_back(branch);
    }
    return std::nullopt;
  }
};

/// How an address moves from a work-item to the next. It only guides the choice of layout, so wrapping is ignored.
struct progression {
  int64_t stride;
  unsigned zeros;  ///< Low bits, where the local id is 0.

  progression plus(progression other) const { return {stride + other.stride, std::min(zeros, other.zeros)}; }
  progression times(int64_t factor) const { return {stride * factor, zeros + countr_zero(uint64_t(factor))}; }
};

class progressions {
 public:
  explicit progressions(const straight_kernel& kernel) {
    for (Instruction* step : kernel.steps) known_[step] = derive(*step);
  }

  std::optional<progression> of(Value* value) const {
    if (isa<Instruction>(value)) return known_.lookup(value);
    const auto* number = dyn_cast<ConstantInt>(value);
    return progression{0, number ? number->getValue().countr_zero() : 0};
  }

 private:
  std::optional<progression> derive(Instruction& step) const {
    using namespace PatternMatch;
    if (is_on_first_axis(step, builtin::local_id)) return progression{1, 64};
    if (!all_of(step.operand_values(), [&](Value* operand) { return of(operand); })) return std::nullopt;
    const auto operand = [&](unsigned index) { return of(step.getOperand(index)).value_or(progression{}); };
    const APInt* factor = nullptr;
    if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(step)) return operand(0);
    if (match(&step, m_AddLike(m_Value(), m_Value()))) return operand(0).plus(operand(1));
    if (step.getOpcode() == Instruction::Sub) return operand(0).plus(operand(1).times(-1));
    if (match(&step, m_Mul(m_Value(), m_APInt(factor))) && factor->isSignedIntN(24))
      return operand(0).times(factor->getSExtValue());
    if (match(&step, m_Shl(m_Value(), m_APInt(factor))) && factor->ult(24))
      return operand(0).times(int64_t{1} << factor->getZExtValue());
    if (auto* address = dyn_cast<GEPOperator>(&step)) {
      SmallMapVector<Value*, APInt, 4> indices;
      APInt offset(64, 0);
      if (!address->collectOffset(step.getDataLayout(), 64, indices, offset)) return std::nullopt;
      progression sum = operand(0).plus({0, offset.countr_zero()});
      for (const auto& [index, scale] : indices)
        sum = sum.plus(of(index).value_or(progression{}).times(scale.getSExtValue()));
      return sum;
    }
    if (any_of(seq(step.getNumOperands()), [&](unsigned index) { return operand(index).stride != 0; }))
      return std::nullopt;
    const bool has_bits = step.getType()->isIntOrPtrTy();
    return progression{0, has_bits ? computeKnownBits(&step, step.getDataLayout()).countMinTrailingZeros() : 0};
  }

  DenseMap<const Value*, std::optional<progression>> known_;
};

struct layout {
  unsigned factor = 1;
  /// The merged work-items are neighbours, whose accesses become vectors. Otherwise they have the same place in
  /// neighbouring groups, which leaves each access as well coalesced as it was.
  bool are_neighbours = false;
};

layout choose_layout(const straight_kernel& kernel, uint64_t width, const facts& known) {
  const progressions addresses(kernel);
  uint64_t loaded = 0, narrowest = vector_size, widest = 0;
  bool are_vectors = true;
  for (Instruction* access : kernel.accesses) {
    const std::optional<progression> address = addresses.of(getLoadStorePointerOperand(access));
    if (address && address->stride == 0) continue;
    const uint64_t size = access->getDataLayout().getTypeStoreSize(getLoadStoreType(access));
    if (isa<LoadInst>(access)) loaded += size;
    narrowest = std::min(narrowest, size);
    widest = std::max(widest, size);
    are_vectors &= address && address->stride == int64_t(size) && address->zeros >= Log2_64(vector_size);
  }
  if (widest == 0 || (loaded >= enough_in_flight && narrowest >= 4)) return {};
  unsigned factor = are_vectors ? bit_floor(std::min(vector_size / narrowest, 2 * vector_size / widest))
                                : std::min<uint64_t>(bit_floor(enough_in_flight / std::max(loaded, widest)), 8);
  while (factor > 1 && (factor * kernel.cost > longest_body ||
                        known.peek(launch_words::merging, uint64_t{1} << factor).value_or(0) == 0))
    factor /= 2;
  return {std::max(factor, 1U), are_vectors && factor > 1 && width % factor == 0};
}

class merger {
 public:
  /// `count` is that of the groups on axis 0, or 0 if none that is launched need be held back.
  merger(Function& kernel, const straight_kernel& body, layout shape, uint64_t count)
      : kernel_(kernel), body_(body), shape_(shape), count_(count), builder_(kernel.getContext()) {}

  /// Work-items that do not all pass the tests run the original code one after another.
  void run() {
    const SmallVector<BasicBlock*> original(make_pointer_range(kernel_));
    const std::vector<Instruction*> instructions = instructions_of(kernel_);
    BasicBlock* one_by_one = add_block();
    builder_.SetInsertPoint(BasicBlock::Create(kernel_.getContext(), "", &kernel_, original.front()));
    local_id_ = ask(builder_, "local_id", builder_.getInt32(0));
    local_id_->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, width())));
    group_id_ = ask(builder_, "group_id", builder_.getInt32(0), builder_.getInt64Ty());
    for (Instruction* step : instructions)
      if (const auto range =
              is_on_first_axis(*step, builtin::group_id) ? cast<CallInst>(step)->getRange() : std::nullopt)
        group_id_->addRangeRetAttr(
            ConstantRange(APInt(64, 0), APInt(64, divideCeil(range->getUpper().getZExtValue(), shape_.factor))));
    run_in_step(one_by_one);

    BasicBlock *start = add_block(), *next = add_block(), *done = add_block();
    builder_.SetInsertPoint(one_by_one);
    builder_.CreateBr(start);
    builder_.SetInsertPoint(start);
    PHINode* turn = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    const ids own = ids_of(turn);
    builder_.CreateCondBr(exists(own), original.front(), next);
    for (Instruction* step : instructions) {
      if (Value* id = id_for(*step, own)) {
        replace_and_erase(*step, id);
      } else if (isa<ReturnInst>(step)) {
        IRBuilder<>(step).CreateBr(next);
        step->eraseFromParent();
      }
    }
    builder_.SetInsertPoint(next);
    Value* following = builder_.CreateNUWAdd(turn, builder_.getInt32(1));
    turn->addIncoming(builder_.getInt32(0), one_by_one);
    turn->addIncoming(following, next);
    LLVMContext& context = kernel_.getContext();
    builder_.CreateCondBr(builder_.CreateICmpULT(following, builder_.getInt32(shape_.factor)), start, done)
        ->setMetadata(
            LLVMContext::MD_loop,
            makePostTransformationMetadata(context, nullptr, {},
                                           MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))));
    builder_.SetInsertPoint(done);
    builder_.CreateRetVoid();
  }

 private:
  struct ids {
    Value *group, *local;
  };

  BasicBlock* add_block() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }
  unsigned width() const { return kernel_properties::of(kernel_).local_size[0]; }

  ids ids_of(Value* turn) {
    const auto group = [&](Value* among) {
      Value* first = builder_.CreateMul(group_id_, builder_.getInt64(shape_.factor), "", true, true);
      return builder_.CreateAdd(first, builder_.CreateZExt(among, first->getType()), "", true, true);
    };
    if (!shape_.are_neighbours) return {group(turn), local_id_};
    Value* per_group = builder_.getInt32(width() / shape_.factor);
    Value* first = builder_.CreateNUWMul(builder_.CreateURem(local_id_, per_group), builder_.getInt32(shape_.factor));
    return {group(builder_.CreateUDiv(local_id_, per_group)), builder_.CreateAdd(first, turn, "", true, true)};
  }

  Value* exists(ids item) {
    return count_ == 0 ? builder_.getTrue() : builder_.CreateICmpULT(item.group, builder_.getInt64(count_));
  }

  static Value* id_for(const Instruction& step, ids item) {
    if (is_on_first_axis(step, builtin::group_id)) return item.group;
    return is_on_first_axis(step, builtin::local_id) ? item.local : nullptr;
  }

  /// The optimizer can compare two sums, but not if they are written as `or`.
  static Instruction* copy_of(const Instruction& step) {
    const auto* sum = dyn_cast<PossiblyDisjointInst>(&step);
    if (!sum || !sum->isDisjoint()) return step.clone();
    Instruction* copy = BinaryOperator::CreateNUWAdd(step.getOperand(0), step.getOperand(1));
    copy->setHasNoSignedWrap();
    return copy;
  }

  void run_in_step(BasicBlock* otherwise) {
    std::vector<ids> items;
    for (const unsigned turn : seq(shape_.factor)) items.push_back(ids_of(builder_.getInt32(turn)));
    const auto require = [&](Value* condition) {
      BasicBlock* passed = add_block();
      builder_.CreateCondBr(condition, passed, otherwise);
      builder_.SetInsertPoint(passed);
    };
    require(exists(items.back()));

    std::vector<ValueToValueMapTy> copies(shape_.factor);
    for (Instruction* step : body_.steps) {
      if (const auto* test = dyn_cast<BranchInst>(step)) {
        // The last first: where it passes an upper bound, the optimizer can tell that the others do.
        for (ValueToValueMapTy& values : reverse(copies)) {
          Value* condition = MapValue(test->getCondition(), values, RF_NoModuleLevelChanges);
          require(straight_kernel::is_exit(test->getSuccessor(0)) ? builder_.CreateNot(condition) : condition);
        }
        continue;
      }
      for (auto [item, values] : zip(items, copies)) {
        if (Value* id = id_for(*step, item)) {
          values[step] = id;
        } else {
          Instruction* copy = builder_.Insert(copy_of(*step));
          RemapInstruction(copy, values, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
          values[step] = copy;
        }
      }
    }
    builder_.CreateRetVoid();
  }

  Function& kernel_;
  const straight_kernel& body_;
  const layout shape_;
  const uint64_t count_;
  IRBuilder<> builder_;
  CallInst *local_id_ = nullptr, *group_id_ = nullptr;
};

}  // namespace

unsigned merge_work_items(Function& kernel, facts& known) {
  const uint64_t width = kernel_properties::of(kernel).local_size[0];
  const std::optional<straight_kernel> body = width != 0 ? straight_kernel::of(kernel) : std::nullopt;
  const layout shape = body ? choose_layout(*body, width, known) : layout{};
  if (!body || shape.factor == 1) return 1;

  // The last group that is launched may stand for some that do not exist.
  const uint64_t count = known.take(launch_words::group_count).value_or(0);
  if (count == 0 && !known.holds(launch_words::merging, 1, 1) &&
      !known.holds(launch_words::group_count, shape.factor - 1, 0))
    return 1;
  known.take(launch_words::merging, uint64_t{1} << shape.factor);
  merger(kernel, *body, shape, count % shape.factor == 0 ? 0 : count).run();
  return shape.factor;
}

}  // namespace sickle::variant
