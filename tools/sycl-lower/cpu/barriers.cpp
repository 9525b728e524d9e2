// Where all strips are known to meet the same barriers, each stretch of code between barriers gets a loop of its own.
// Otherwise there is one loop, in which each strip goes on from wherever it stopped, until none is left.
#include "barriers.hpp"

#include "crossings.hpp"
#include "preparation.hpp"

#include <sycl/detail/host_abi.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// Stretches overlap, and each is a copy. This is how many times the kernel's length they may come to.
constexpr unsigned largest_growth = 3;

std::optional<shape> shape_among_strips(const Value& value, const shapes& /*known*/) {
  if (const auto* argument = dyn_cast<Argument>(&value))
    return argument->getArgNo() >= parameter::record ? varying_shape : uniform_shape;
  // Memory may change between one strip and the next.
  const auto& instruction = cast<Instruction>(value);
  if (isa<AllocaInst>(value) || (instruction.mayReadOrWriteMemory() && !reads_closure(instruction)))
    return varying_shape;
  return std::nullopt;
}

/// The highest value of an integer that never falls from one column to the next, nor below 0.
std::optional<uint64_t> peak_of_rising(const Value& value, unsigned lanes) {
  using namespace PatternMatch;
  if (const auto* argument = dyn_cast<Argument>(&value); argument && argument->getArgNo() == parameter::column)
    return SICKLE_HOST_MAX_GROUP_SIZE / lanes - 1;
  const auto* step = dyn_cast<Instruction>(&value);
  if (!step || !step->getType()->isIntegerTy() || !isa<CastInst, BinaryOperator>(step)) return std::nullopt;
  std::optional<uint64_t> peak = peak_of_rising(*step->getOperand(0), lanes);
  uint64_t constant = 0;
  if (!peak || (step->isBinaryOp() && (!match(step->getOperand(1), m_ConstantInt(constant)) || constant > INT16_MAX)))
    return std::nullopt;
  switch (step->getOpcode()) {
    case Instruction::Add: *peak += constant; break;
    case Instruction::Mul: *peak *= constant; break;
    case Instruction::Shl: *peak <<= std::min<uint64_t>(constant, 32); break;
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::ZExt: break;
    default: return std::nullopt;
  }
  return isUIntN(std::min(step->getType()->getIntegerBitWidth(), 32U) - 1, *peak) ? peak : std::nullopt;
}

class splitter {
 public:
  splitter(Function& strip, IRBuilderBase& builder, const strip_grid& grid)
      : strip_(strip), owner_(*builder.GetInsertBlock()->getParent()), builder_(builder), grid_(grid) {}

  StringRef run(const target& machine) {
    drop_hints(strip_);
    EliminateUnreachableBlocks(strip_);
    machine.passes.run(strip_, schedule::canonical_passes);
    cut();
    if (!place_variables()) return "a private array has no fixed size";
    if (pauses_.size() > 1) {
      schedule turns(strip_);
      if (!turns.exists()) return "a loop has more than one way in";
      const shapes known(strip_, turns, 1, shape_among_strips);
      find_return();
      is_in_step_ = all_of(drop_begin(pauses_), [&](const pause& each) { return turns.has_all_lanes(*each.stop); }) &&
                    copied_length() <= largest_growth * strip_.getInstructionCount();
      if (is_in_step_) find_idle_ways(turns, known);
      shared_ = carry_across(pauses_, known, is_in_step_, record_, owner_);
      if (!is_in_step_) state_offset_ = record_.add(sizeof(uint32_t), Align(sizeof(uint32_t)));
    } else {
      find_return();
    }
    if (record_.size() > strip_record::limit || record_.alignment() > SICKLE_HOST_STORAGE_ALIGNMENT)
      return "its private memory is too large";

    columns_ = builder_.CreateLShr(builder_.CreateNUWAdd(grid_.extents[0], builder_.getInt32(grid_.lanes - 1)),
                                   Log2_32(grid_.lanes));
    if (record_.size() != 0) reserve_storage();
    if (is_in_step_) {
      run_in_step();
    } else {
      run_in_rounds();
    }
    return {};
  }

 private:
  using block_set = SetVector<BasicBlock*>;

  void cut() {
    pauses_.push_back({nullptr, &strip_.getEntryBlock()});
    for (CallInst* call : instructions_of<CallInst>(strip_)) {
      if (builtin_called_by(*call) != builtin::group_barrier) continue;
      BasicBlock* stop = call->getParent()->splitBasicBlock(call);
      BasicBlock* resume = stop->splitBasicBlock(call->getNextNode());
      resume->splitBasicBlock(resume->begin());
      call->eraseFromParent();
      pauses_.push_back({stop, resume});
    }
  }

  void find_return() {
    for (ReturnInst* end : instructions_of<ReturnInst>(strip_))
      pauses_[0].stop = end->getParent()->splitBasicBlock(end);
    for (const pause& each : pauses_) stops_.insert(each.stop);
  }

  /// Without barriers the strips can take turns with one stack frame.
  bool place_variables() {
    const bool fits_stack = pauses_.size() == 1 && private_size(strip_) <= stack_allowance;
    for (AllocaInst* variable : instructions_of<AllocaInst>(strip_)) {
      const std::optional<TypeSize> size = variable->getAllocationSize(strip_.getDataLayout());
      if (!size) return false;
      if (fits_stack) {
        variable->moveBefore(owner_.getEntryBlock(), owner_.getEntryBlock().begin());
        continue;
      }
      IRBuilder<> at(variable);
      const uint64_t offset = record_.add(*size, variable->getAlign());
      replace_and_erase(*variable, at.CreateInBoundsPtrAdd(strip_.getArg(parameter::record), at.getInt64(offset)));
    }
    return true;
  }

  block_set reached_from(ArrayRef<pause> starts) const {
    block_set blocks;
    for (const pause& start : starts) blocks.insert(start.resume);
    for (size_t next = 0; next < blocks.size(); ++next)
      for (BasicBlock* target : successors(blocks[next]))
        if (!stops_.contains(target)) blocks.insert(target);
    return blocks;
  }

  size_t copied_length() const {
    size_t length = 0;
    for (const pause& start : pauses_)
      for (const BasicBlock* block : reached_from(start)) length += block->size();
    return length;
  }

  /// For a test such as `column < limit`: the side that, once a strip has left it, no later one of the row takes.
  std::optional<unsigned> side_of_early_columns(const BasicBlock& block, const shapes& known) const {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    const auto* test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test) return std::nullopt;
    for (const unsigned rising : {0, 1}) {
      const Value* limit = test->getOperand(1 - rising);
      if (!known[limit].is_uniform() || !peak_of_rising(*test->getOperand(rising), grid_.lanes)) continue;
      const CmpInst::Predicate relation = rising == 0 ? test->getPredicate() : test->getSwappedPredicate();
      if (test->isRelational()) return ICmpInst::isLT(relation) || ICmpInst::isLE(relation) ? 0 : 1;
      if (PatternMatch::match(limit, PatternMatch::m_Zero())) return relation == CmpInst::ICMP_EQ ? 0 : 1;
    }
    return std::nullopt;
  }

  /// A strip that writes nothing, and whose way every later one in its row must take too, ends that row.
  void find_idle_ways(const schedule& turns, const shapes& known) {
    for (BasicBlock* block : turns.order()) {
      if (!known.parts_lanes(*block)) continue;
      if (const auto side = side_of_early_columns(*block, known)) {
        early_sides_[block] = *side;
      } else {
        other_branches_.insert(block);
      }
    }
  }

  bool is_busy(const BasicBlock& block) const {
    return other_branches_.contains(&block) || any_of(block, [&](const Instruction& instruction) {
             const auto* store = dyn_cast<StoreInst>(&instruction);
             return instruction.mayHaveSideEffects() && !(store && isa<AllocaInst>(store->getPointerOperand()));
           });
  }

  void reserve_storage() {
    Value* strips = builder_.CreateNUWMul(columns_, builder_.CreateNUWMul(grid_.extents[1], grid_.extents[2]));
    Value* group = owner_.getArg(parameter::group);
    Value* arguments[] = {group, in_records(strips)};
    Value* member = builder_.CreateInBoundsPtrAdd(group, builder_.getInt64(offsetof(sickle_host_group, item_storage)));
    CallInst* call = builder_.CreateCall(signature_of(builder_.getPtrTy(), arguments),
                                         builder_.CreateLoad(builder_.getPtrTy(), member), arguments);
    call->setDoesNotThrow();
    call->setOnlyAccessesInaccessibleMemory();
    call->addRetAttr(Attribute::NoAlias);
    call->addRetAttr(Attribute::getWithAlignment(call->getContext(), Align(SICKLE_HOST_STORAGE_ALIGNMENT)));
    storage_ = call;
  }

  Value* in_records(Value* count) {
    return builder_.CreateNUWMul(builder_.CreateZExt(count, builder_.getInt64Ty()), builder_.getInt64(record_.size()));
  }

  /// `body` gets the strip's arguments, and the block after the innermost loop. With `down_columns` that loop runs over
  /// y, so that what depends on x alone leaves it.
  void for_each_strip(bool down_columns, function_ref<void(ValueToValueMapTy&, BasicBlock*)> body) {
    const auto visit = [&](Value* column, Value* y, Value* z, BasicBlock* after) {
      ValueToValueMapTy map;
      for (Argument& argument : owner_.args()) map[strip_.getArg(argument.getArgNo())] = &argument;
      Value* row = builder_.CreateNUWAdd(builder_.CreateNUWMul(z, grid_.extents[1]), y);
      Value* index = builder_.CreateNUWAdd(builder_.CreateNUWMul(row, columns_), column);
      Value* lanes = builder_.getInt32(grid_.lanes);
      Value* rest = builder_.CreateNUWSub(grid_.extents[0], builder_.CreateNUWMul(column, lanes));
      map[strip_.getArg(parameter::record)] =
          storage_ ? builder_.CreateInBoundsPtrAdd(storage_, in_records(index)) : PoisonValue::get(builder_.getPtrTy());
      map[strip_.getArg(parameter::column)] = column;
      map[strip_.getArg(parameter::y)] = y;
      map[strip_.getArg(parameter::z)] = z;
      map[strip_.getArg(parameter::count)] = builder_.CreateBinaryIntrinsic(Intrinsic::umin, rest, lanes);
      body(map, after);
    };
    repeat(builder_, grid_.extents[2], [&](Value* z, BasicBlock*) {
      repeat(builder_, down_columns ? columns_ : grid_.extents[1], [&](Value* outer, BasicBlock*) {
        repeat(builder_, down_columns ? grid_.extents[1] : columns_, [&](Value* inner, BasicBlock* after) {
          visit(down_columns ? outer : inner, down_columns ? inner : outer, z, after);
        });
      });
    });
  }

  /// Copies the blocks, and leaves the builder where their ways join again. `at_stop` adds to each way out.
  void copy(const block_set& blocks, ValueToValueMapTy& map, function_ref<void(unsigned pause)> at_stop) {
    BasicBlock* joined = add_block(builder_);
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : blocks) {
      BasicBlock* made = copies.emplace_back(CloneBasicBlock(block, map, "", &owner_));
      map[block] = made;
      for (PHINode& phi : made->phis())
        phi.removeIncomingValueIf([&](unsigned way) { return !blocks.contains(phi.getIncomingBlock(way)); }, false);
    }
    for (const auto [index, each] : enumerate(pauses_)) {
      if (!each.stop || none_of(predecessors(each.stop), [&](BasicBlock* from) { return blocks.contains(from); }))
        continue;
      builder_.SetInsertPoint(add_block(builder_));
      map[each.stop] = builder_.GetInsertBlock();
      at_stop(index);
      builder_.CreateBr(joined);
    }
    remapInstructionsInBlocks(copies, map);
    builder_.SetInsertPoint(joined);
  }

  Value* read(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  void end_row_when_idle(const block_set& blocks, ValueToValueMapTy& map, BasicBlock* after_row) {
    AllocaInst* busy = add_variable(owner_, builder_.getInt1Ty());
    const auto note = [&](BasicBlock* block, bool value) {
      IRBuilder<>(block, block->getFirstInsertionPt()).CreateStore(builder_.getInt1(value), busy);
    };
    for (BasicBlock* block : blocks) {
      auto* made = cast<BasicBlock>(map[block]);
      if (is_busy(*block)) note(made, true);
      if (const auto side = early_sides_.find(block); side != early_sides_.end()) {
        Instruction* branch = made->getTerminator();
        note(SplitEdge(made, branch->getSuccessor(side->second)), true);
      }
    }
    note(cast<BasicBlock>(map[blocks.front()]), false);
    BasicBlock* onward = add_block(builder_);
    builder_.CreateCondBr(read(busy), onward, after_row);
    builder_.SetInsertPoint(onward);
  }

  void run_in_step() {
    const auto heads = map_to_vector(pauses_, [&](const pause&) { return add_block(builder_); });
    BasicBlock* end = add_block(builder_);
    AllocaInst* reached = add_variable(owner_, builder_.getInt32Ty());
    builder_.CreateBr(heads[0]);
    for (const auto [start, head] : zip(pauses_, heads)) {
      builder_.SetInsertPoint(head);
      for (const auto [current, next] : shared_) builder_.CreateStore(read(next), current);
      const block_set blocks = reached_from(start);
      const bool may_idle = any_of(blocks, [&](BasicBlock* block) { return early_sides_.contains(block); });
      SmallVector<unsigned> ends;
      for_each_strip(grid_.lanes > 1 && pauses_.size() > 1 && !may_idle,
                     [&](ValueToValueMapTy& map, BasicBlock* after) {
                       BasicBlock* before = builder_.GetInsertBlock();
                       copy(blocks, map, [&](unsigned stop) {
                         builder_.CreateStore(builder_.getInt32(stop), reached);
                         ends.push_back(stop);
                       });
                       IRBuilder<>(before).CreateBr(cast<BasicBlock>(map[start.resume]));
                       if (may_idle) end_row_when_idle(blocks, map, after);
                     });
      if (pauses_.size() > 1) order_accesses(builder_);
      const auto after = [&](unsigned stop) { return stop == 0 ? end : heads[stop]; };
      SwitchInst* onward = builder_.CreateSwitch(read(reached), after(ends.empty() ? 0 : ends.pop_back_val()));
      for (const unsigned stop : ends) onward->addCase(builder_.getInt32(stop), after(stop));
    }
    builder_.SetInsertPoint(end);
    builder_.CreateRetVoid();
  }

  /// A strip's state is the pause that it waits at, or 0 once it has returned.
  void run_in_rounds() {
    AllocaInst *has_begun = add_variable(owner_, builder_.getInt1Ty()),
               *any_waits = add_variable(owner_, builder_.getInt1Ty());
    BasicBlock *round = add_block(builder_), *end = add_block(builder_);
    builder_.CreateStore(builder_.getFalse(), has_begun);
    builder_.CreateBr(round);
    builder_.SetInsertPoint(round);
    builder_.CreateStore(builder_.getFalse(), any_waits);
    for_each_strip(false, [&](ValueToValueMapTy& map, BasicBlock*) {
      Value* state =
          builder_.CreateInBoundsPtrAdd(map[strip_.getArg(parameter::record)], builder_.getInt64(state_offset_));
      BasicBlock *before = builder_.GetInsertBlock(), *again = add_block(builder_);
      copy(reached_from(pauses_), map, [&](unsigned stop) {
        builder_.CreateStore(builder_.getInt32(stop), state);
        if (stop != 0) builder_.CreateStore(builder_.getTrue(), any_waits);
      });
      const IRBuilderBase::InsertPointGuard guard(builder_);
      BasicBlock* joined = builder_.GetInsertBlock();
      builder_.SetInsertPoint(before);
      builder_.CreateCondBr(read(has_begun), again, cast<BasicBlock>(map[pauses_[0].resume]));
      builder_.SetInsertPoint(again);
      SwitchInst* onward = builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), state), joined);
      for (unsigned stop = 1; stop < pauses_.size(); ++stop)
        onward->addCase(builder_.getInt32(stop), cast<BasicBlock>(map[pauses_[stop].resume]));
    });
    order_accesses(builder_);
    builder_.CreateStore(builder_.getTrue(), has_begun);
    builder_.CreateCondBr(read(any_waits), round, end);
    builder_.SetInsertPoint(end);
    builder_.CreateRetVoid();
  }

  Function &strip_, &owner_;
  IRBuilderBase& builder_;
  const strip_grid& grid_;

  std::vector<pause> pauses_;
  SmallPtrSet<const BasicBlock*, 8> stops_, other_branches_;
  DenseMap<const BasicBlock*, unsigned> early_sides_;
  bool is_in_step_ = true;
  strip_record record_;
  uint64_t state_offset_ = 0;
  std::vector<shared_value> shared_;
  Value *columns_ = nullptr, *storage_ = nullptr;
};

}  // namespace

StringRef split_at_barriers(Function& strip, IRBuilderBase& builder, const strip_grid& grid, const target& machine) {
  return splitter(strip, builder, grid).run(machine);
}

}  // namespace sickle::cpu
