// Copies a loop's body into a function, vectorizes that, and replaces the loop by full strips and one partial strip.
#include "item_loops.hpp"

#include "../vectorization.hpp"
#include "accumulator.hpp"
#include "prefetching.hpp"
#include "preparation.hpp"
#include "vectorizer.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

bool is_marker(const Instruction& instruction) {
  return builtin_called_by(instruction) == builtin::independent_iteration;
}

class item_loop {
 public:
  item_loop(CallInst& marker, const target& machine)
      : kernel_(*marker.getFunction()),
        machine_(machine),
        shares_variables_(marks_hierarchical_loop(marker)),
        dominators_(kernel_),
        loops_(dominators_),
        loop_(loops_.getLoopFor(marker.getParent())) {}

  outcome vectorize() {
    // A loop of a few work-items may be unrolled away, which leaves its marker in the loop around it.
    if (!loop_ || !is_independent(*loop_)) return {0, "the loop over work-items is gone"};
    if (const StringRef obstacle = find_obstacle(); !obstacle.empty()) return {0, obstacle};
    Value* rounds = count_rounds();
    if (!rounds) return {0, "the work-items cannot be counted"};

    const unsigned lanes = machine_.register_bits() / 32;
    for (accumulator& each : accumulators_) {
      each.totals = add_variable(kernel_, FixedVectorType::get(each.phi->getType(), 2 * lanes));
      inputs_.insert(each.totals);
    }
    const vectorizer vectors(outline(lanes), lanes, machine_);
    if (!vectors.obstacle().empty()) return {0, vectors.obstacle()};
    if (vectors.is_wasteful()) return {0, "vectors would be slower"};
    Function& partial = vectors.emit(count_parameter);
    if (private_size(partial) > stack_allowance) {
      partial.eraseFromParent();
      return {0, "its private memory is too large"};
    }
    // The rows of a hierarchical kernel are short. A total has room for two strips, and a bare sum needs no more.
    unsigned strips = shares_variables_ ? 1 : vectors.strips_to_interleave();
    if (!accumulators_.empty()) strips = hasSingleElement(blocks_) ? 2 : std::min(strips, 2U);
    if (strips > 1) {
      const vectorizer longer(outline(strips * lanes), strips * lanes, machine_);
      if (longer.obstacle().empty())
        return replace(rounds, {longer.emit(std::nullopt), strips * lanes}, {partial, lanes});
    }
    return replace(rounds, {vectors.emit(std::nullopt), lanes}, {partial, lanes});
  }

 private:
  static constexpr unsigned first_parameter = 0, count_parameter = 1, fixed_parameters = 2;

  bool is_inside(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction && blocks_.contains(const_cast<BasicBlock*>(instruction->getParent()));
  }

  StringRef find_obstacle() {
    if (!loop_->isLoopSimplifyForm() || !loop_->isRotatedForm()) return "the loop over work-items has an unusual form";
    for (PHINode& phi : loop_->getHeader()->phis()) {
      if (const auto found = shares_variables_ ? std::nullopt : accumulator::of(phi, *loop_)) {
        accumulators_.push_back(*found);
      } else if (std::exchange(index_, &phi)) {
        return "its work-items combine values in a way that lanes cannot";
      }
    }
    for (BasicBlock* target : successors(loop_->getLoopLatch()))
      if (!loop_->contains(target)) exit_ = target;

    // The other ways out must end the program, as a failed assertion does.
    blocks_.insert(loop_->getHeader());
    for (size_t next = 0; next < blocks_.size(); ++next) {
      if (blocks_[next] == exit_ || isa<ReturnInst>(blocks_[next]->getTerminator())) return "a work-item ends the loop";
      if (blocks_[next] != loop_->getLoopLatch()) blocks_.insert_range(successors(blocks_[next]));
    }
    for (BasicBlock* block : blocks_)
      for (const Instruction& instruction : *block)
        if (!all_of(instruction.users(), [&](const User* user) { return is_inside(user); }) &&
            none_of(accumulators_, [&](const accumulator& each) { return each.last == &instruction; }))
          return "a work-item's value outlives it";
    return all_of(instructions_of<AllocaInst>(kernel_), [&](AllocaInst* variable) { return classify(*variable); })
               ? ""
               : "its work-items may share a variable";
  }

  /// A variable whose life starts in the loop is a work-item's own, and so are the addresses that were hoisted from it.
  bool classify(AllocaInst& variable) {
    bool starts_inside = false, starts_outside = false;
    for (const User* user : variable.users())
      if (const auto* mark = dyn_cast<IntrinsicInst>(user); mark && mark->getIntrinsicID() == Intrinsic::lifetime_start)
        (is_inside(mark) ? starts_inside : starts_outside) = true;
    if (!starts_inside) return variable.use_empty() || (starts_outside && shares_variables_);

    SmallVector<Instruction*> pending{&variable};
    while (!pending.empty()) {
      Instruction* value = pending.pop_back_val();
      if (!own_.insert(value).second) continue;
      for (User* user : value->users()) {
        auto* derived = cast<Instruction>(user);
        if (is_inside(derived) || derived->mayReadOrWriteMemory()) continue;
        if (!isa<GetElementPtrInst, CastInst, SelectInst, BinaryOperator, CmpInst>(derived)) return false;
        pending.push_back(derived);
      }
    }
    return true;
  }

  Value* count_rounds() {
    const TargetLibraryInfoImpl nothing = no_library(*kernel_.getParent());
    TargetLibraryInfo library(nothing);
    AssumptionCache assumptions(kernel_);
    ScalarEvolution evolution(kernel_, library, assumptions, dominators_, loops_);
    if (!index_ || !index_->getType()->isIntegerTy(64)) return nullptr;
    const auto* index = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(index_));
    const SCEV* repeats = evolution.getExitCount(loop_, loop_->getLoopLatch());
    if (!index || !index->getStepRecurrence(evolution)->isOne() || isa<SCEVCouldNotCompute>(repeats) ||
        repeats->getType() != index_->getType())
      return nullptr;
    return SCEVExpander(evolution, "rounds")
        .expandCodeFor(evolution.getAddExpr(repeats, evolution.getOne(index_->getType())), index_->getType(),
                       loop_->getLoopPreheader()->getTerminator());
  }

  /// Sorts what the body takes from outside into what each lane computes again, in order, and the inputs.
  void take_in(Value* value, SetVector<Instruction*>& repeated) {
    if (!isa<Instruction, Argument>(value) || is_inside(value)) return;
    if (!own_.contains(value)) {
      inputs_.insert(value);
    } else if (auto* derived = cast<Instruction>(value); !repeated.contains(derived)) {
      for (Value* operand : derived->operands()) take_in(operand, repeated);
      repeated.insert(derived);
    }
  }

  Function& outline(unsigned lanes) {
    const auto is_way_inside = [&](const Use& use) {
      const auto* phi = dyn_cast<PHINode>(use.getUser());
      return !phi || blocks_.contains(phi->getIncomingBlock(use));
    };
    SetVector<Instruction*> repeated;
    for (BasicBlock* block : blocks_)
      for (Instruction& instruction : *block)
        for (Use& operand : instruction.operands())
          if (is_way_inside(operand)) take_in(operand, repeated);

    IRBuilder<> builder(kernel_.getContext());
    SmallVector<Type*> types{builder.getInt64Ty(), builder.getInt32Ty()};
    for (const Value* input : inputs_) types.push_back(input->getType());
    Function& body = *Function::Create(FunctionType::get(builder.getVoidTy(), types, false), Function::InternalLinkage,
                                       "work_item", kernel_.getParent());
    body.setDoesNotThrow();
    ValueToValueMapTy map;
    for (auto [input, parameter] : zip(inputs_, drop_begin(body.args(), fixed_parameters))) map[input] = &parameter;
    SmallVector<BasicBlock*> copies{BasicBlock::Create(body.getContext(), "", &body)};
    builder.SetInsertPoint(copies.front());
    for (Instruction* derived : repeated) map[derived] = builder.Insert(derived->clone());
    Value* lane = builder.CreateZExt(lane_index(builder, lanes), builder.getInt64Ty());
    Value* own_index = builder.CreateAdd(body.getArg(first_parameter), lane);
    builder.CreateBr(loop_->getHeader());

    for (BasicBlock* block : blocks_) {
      BasicBlock* made = copies.emplace_back(CloneBasicBlock(block, map, "", &body));
      map[block] = made;
      for (PHINode& phi : made->phis())
        phi.removeIncomingValueIf([&](unsigned way) { return !blocks_.contains(phi.getIncomingBlock(way)); }, false);
    }
    ReplaceInstWithInst(cast<BasicBlock>(map[loop_->getLoopLatch()])->getTerminator(),
                        ReturnInst::Create(body.getContext()));
    cast<BasicBlock>(map[loop_->getLoopLatch()])->getTerminator()->dropUnknownNonDebugMetadata();
    remapInstructionsInBlocks(copies, map);
    for (const accumulator& each : accumulators_) {
      builder.SetInsertPoint(copies.front()->getTerminator());
      Value* total = builder.CreateInBoundsGEP(each.phi->getType(), map[each.totals], lane);
      replace_and_erase(*cast<Instruction>(map[each.phi]), builder.CreateLoad(each.phi->getType(), total));
      builder.SetInsertPoint(cast<BasicBlock>(map[loop_->getLoopLatch()])->getTerminator());
      builder.CreateStore(map[each.last], total);
    }
    replace_and_erase(*cast<Instruction>(map[index_]), own_index);
    return body;
  }

  struct strip_code {
    Function& function;
    unsigned lanes;
  };

  outcome replace(Value* rounds, strip_code whole, strip_code partial) {
    BasicBlock* before = loop_->getLoopPreheader();
    before->getTerminator()->eraseFromParent();
    IRBuilder<> builder(before);
    SmallVector<CallInst*> calls;
    const auto run = [&](strip_code strip, Value* first, Value* count) {
      Value* lanes = builder.getInt64(strip.lanes);
      Value* strips = builder.CreateUDiv(builder.CreateNUWAdd(count, builder.getInt64(strip.lanes - 1)), lanes);
      BasicBlock *some = add_block(builder), *after = add_block(builder);
      builder.CreateCondBr(builder.CreateIsNotNull(count), some, after);
      builder.SetInsertPoint(some);
      const bool is_once = &strip.function == &partial.function && partial.lanes == whole.lanes;
      repeat(builder, is_once ? builder.getInt64(1) : strips, [&](Value* index, BasicBlock*) {
        Value* done = builder.CreateNUWMul(index, lanes);
        Value* own = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(count, done), lanes);
        SmallVector<Value*> arguments{builder.CreateAdd(first, done), builder.CreateTrunc(own, builder.getInt32Ty())};
        append_range(arguments, inputs_);
        calls.push_back(builder.CreateCall(&strip.function, arguments));
      });
      builder.CreateBr(after);
      builder.SetInsertPoint(after);
    };
    Value* start = index_->getIncomingValueForBlock(before);
    Value* rest = builder.CreateAnd(rounds, whole.lanes - 1);
    Value* most = builder.CreateSub(rounds, rest);
    for (const accumulator& each : accumulators_) each.start(builder);
    run(whole, start, most);
    run(partial, builder.CreateAdd(start, most), rest);
    for (const accumulator& each : accumulators_) each.last->replaceAllUsesWith(each.finish(builder));
    builder.CreateBr(exit_);
    for (PHINode& phi : exit_->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(loop_->getLoopLatch()), builder.GetInsertBlock());
    EliminateUnreachableBlocks(kernel_);

    for (CallInst* call : calls) {
      Function* strip = call->getCalledFunction();
      InlineFunctionInfo info;
      if (InlineFunction(*call, info).isSuccess()) strip->eraseFromParent();
    }
    return {whole.lanes, {}};
  }

  Function& kernel_;
  const target& machine_;
  const bool shares_variables_;
  DominatorTree dominators_;
  LoopInfo loops_;
  Loop* const loop_;

  PHINode* index_ = nullptr;
  SmallVector<accumulator> accumulators_;
  BasicBlock* exit_ = nullptr;
  SetVector<BasicBlock*> blocks_;
  SmallPtrSet<const Value*, 8> own_;
  SetVector<Value*> inputs_;
};

}  // namespace

outcome vectorize_item_loops(Function& kernel, const target& machine) {
  if (machine.wanted < technique::automatic) return {0, "vectors are turned off"};
  if (!machine.has_avx2() && machine.wanted != technique::vectors) return {0, "the processor has no masked accesses"};
  tag_independent_loops(kernel);
  for (Instruction& instruction : instructions(kernel))
    if (is_marker(instruction)) cast<CallInst>(instruction).addFnAttr(Attribute::WillReturn);
  simplify_kernel(kernel, machine);

  add_prefetches(kernel);
  // A vector that straddles two cache lines takes twice as long.
  for (AllocaInst* variable : instructions_of<AllocaInst>(kernel))
    variable->setAlignment(std::max(variable->getAlign(), Align(64)));

  SmallVector<WeakVH> markers;
  for (Instruction& instruction : instructions(kernel))
    if (is_marker(instruction)) markers.emplace_back(&instruction);
  std::optional<outcome> worst;
  for (const WeakVH& marker : markers) {
    if (!marker) continue;
    machine.passes.run(kernel, "loop-simplify");
    const outcome result = item_loop(*cast<CallInst>(marker), machine).vectorize();
    if (!worst || result.lanes < worst->lanes) worst = result;
    if (marker) cast<CallInst>(marker)->eraseFromParent();
  }
  if (!worst || worst->lanes == 0) drop_prefetches(kernel);
  return worst.value_or(outcome{0, "the loop over work-items is gone"});
}

}  // namespace sickle::cpu
