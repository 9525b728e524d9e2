// The merged work-items run in step, one instruction at a time, as they might on any GPU. So this needs no proof that
// their accesses are apart.
#include "../derived_builtins.hpp"
#include "../rewriting.hpp"
#include "merged_layout.hpp"
#include "steps.hpp"

#include <sycl/detail/host_abi.h>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle::variant {
namespace {

/// Each merged group has its own local memory. With more than this, fewer groups would fit a compute unit.
constexpr uint64_t local_bytes_per_work_item = 64, most_local_bytes = 32 << 10;

/// The module has no other kernel.
SmallVector<GlobalVariable*> local_variables(Function& kernel) {
  return filter_to_vector(make_pointer_range(kernel.getParent()->globals()),
                          [](const GlobalVariable* variable) { return !variable->isConstant(); });
}

unsigned local_memory_word(const Function& kernel) {
  return launch_words(kernel_properties::of(kernel).closure_size).local_memory;
}

/// In bytes, of what the instruction asks for. An unknown size counts as too large.
uint64_t group_memory_size(const Instruction& instruction, const facts& known) {
  const std::optional<builtin> kind = builtin_called_by(instruction);
  if (kind == builtin::local_memory)
    return std::max<uint64_t>(known.peek(local_memory_word(*instruction.getFunction())).value_or(most_local_bytes), 1);
  return kind == builtin::group_scratch ? SICKLE_GROUP_SCRATCH_SIZE : 0;
}

uint64_t local_memory_of(Function& kernel, const facts& known) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(kernel)) bytes += group_memory_size(instruction, known);
  for (const GlobalVariable* variable : local_variables(kernel))
    bytes += kernel.getDataLayout().getTypeAllocSize(variable->getValueType());
  return bytes;
}

/// Variables can be had once for each merged group. The calls stay, unused, as they are among the kernel's steps.
void make_local_memory_variables(Function& kernel, facts& known) {
  SmallDenseMap<const Function*, GlobalVariable*> variables;
  for (CallInst* call : instructions_of<CallInst>(kernel)) {
    const uint64_t size = group_memory_size(*call, known);
    if (size == 0) continue;
    if (builtin_called_by(*call) == builtin::local_memory) known.take(local_memory_word(kernel));
    GlobalVariable*& variable = variables[call->getCalledFunction()];
    if (!variable)
      variable = add_local_variable(*kernel.getParent(), ArrayType::get(Type::getInt8Ty(kernel.getContext()), size),
                                    Align(group_memory_alignment));
    call->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(variable, call->getType()));
  }
}

class merger {
 public:
  /// `count` is that of the groups on axis 0, or 0 if none that is launched need be held back.
  merger(Function& kernel, const short_kernel& body, merged_layout shape, uint64_t count)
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

  /// Null for an id, which has its value already.
  Instruction* copy(const Instruction& instruction, ValueToValueMapTy& values) {
    if (values.count(&instruction) != 0) return nullptr;
    Instruction* made = builder_.Insert(copy_of(instruction));
    values[&instruction] = made;
    return made;
  }

  static void remap(Instruction* made, ValueToValueMapTy& values) {
    if (made) RemapInstruction(made, values, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  }

  /// Leaves the builder at the end of its last block.
  void copy_region(ArrayRef<BasicBlock*> region, ValueToValueMapTy& values) {
    SmallVector<Instruction*> made;
    for (BasicBlock* block : region) values[block] = add_block();
    builder_.CreateBr(cast<BasicBlock>(values[region.front()]));
    for (BasicBlock* block : region) {
      builder_.SetInsertPoint(cast<BasicBlock>(values[block]));
      for (const Instruction& instruction : *block)
        if (&instruction != region.back()->getTerminator()) made.push_back(copy(instruction, values));
    }
    for (Instruction* instruction : made) remap(instruction, values);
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
    for (GlobalVariable* variable : local_variables(kernel_))
      for (ValueToValueMapTy& values : drop_begin(copies))
        values[variable] =
            add_local_variable(*kernel_.getParent(), variable->getValueType(), variable->getAlign().valueOrOne());
    for (auto [item, values] : zip(items, copies))
      for (Instruction& instruction : instructions(kernel_))
        if (Value* id = &instruction == local_id_ || &instruction == group_id_ ? nullptr : id_for(instruction, item))
          values[&instruction] = id;

    for (const auto& [instruction, region] : body_.steps) {
      if (!instruction) {
        for (ValueToValueMapTy& values : copies) copy_region(region, values);
      } else if (const auto* test = dyn_cast<BranchInst>(instruction)) {
        // The last first: where it passes an upper bound, the optimizer can tell that the others do.
        for (ValueToValueMapTy& values : reverse(copies)) {
          Value* condition = MapValue(test->getCondition(), values, RF_NoModuleLevelChanges);
          require(is_exit(test->getSuccessor(0)) ? builder_.CreateNot(condition) : condition);
        }
      } else if (builtin_called_by(*instruction) == builtin::group_barrier) {
        builder_.Insert(instruction->clone());
      } else {
        for (ValueToValueMapTy& values : copies) remap(copy(*instruction, values), values);
      }
    }
    builder_.CreateRetVoid();
  }

  Function& kernel_;
  const short_kernel& body_;
  const merged_layout shape_;
  const uint64_t count_;
  IRBuilder<> builder_;
  CallInst *local_id_ = nullptr, *group_id_ = nullptr;
};

}  // namespace

unsigned merge_work_items(Function& kernel, facts& known, bool has_local_variables) {
  const std::array<uint32_t, 3> size = kernel_properties::of(kernel).local_size;
  const std::optional<short_kernel> body = size[0] != 0 ? short_kernel::of(kernel) : std::nullopt;
  if (!body || (body->cooperates && !has_local_variables)) return 1;
  const uint64_t local_bytes = local_memory_of(kernel, known);
  const uint64_t room = std::min(local_bytes_per_work_item * size[0] * size[1] * size[2], most_local_bytes);
  const merged_layout shape = choose_layout(*body, size[0], known, room / std::max<uint64_t>(local_bytes, 1));
  if (shape.factor == 1) return 1;

  // The last group that is launched may stand for some that do not exist. Work-items that cooperate cannot be held
  // back.
  const uint64_t count = known.take(launch_words::group_count).value_or(0);
  const bool is_whole = known.holds(launch_words::group_count, shape.factor - 1, 0);
  if (!is_whole && (body->cooperates || (count == 0 && !known.holds(launch_words::merging, 1, 1)))) return 1;
  known.take(launch_words::merging, uint64_t{1} << shape.factor);
  if (body->cooperates) make_local_memory_variables(kernel, known);
  merger(kernel, *body, shape, is_whole ? 0 : count).run();
  return shape.factor;
}

}  // namespace sickle::variant
