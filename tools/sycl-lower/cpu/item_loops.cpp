// Copies a loop's body into a function, vectorizes that, and replaces the loop by full strips and one partial strip.
#include "item_loops.hpp"

#include "../vectorization.hpp"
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
        shares_variables_(isa<ConstantInt>(marker.getArgOperand(0)) &&
                          cast<ConstantInt>(marker.getArgOperand(0))->isOne()),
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
    const vectorizer vectors(outline(lanes), lanes, machine_);
    if (!vectors.obstacle().empty()) return {0, vectors.obstacle()};
    if (vectors.is_wasteful()) return {0, "vectors would be slower"};
    Function& whole = vectors.emit(std::nullopt);
    if (private_size(whole) > stack_allowance) {
      whole.eraseFromParent();
      return {0, "its private memory is too large"};
    }
    replace(rounds, whole, vectors.emit(count_parameter), lanes);
    return {lanes, {}};
  }

 private:
  static constexpr unsigned first_parameter = 0, count_parameter = 1, fixed_parameters = 2;

  bool is_inside(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction && blocks_.contains(const_cast<BasicBlock*>(instruction->getParent()));
  }

  StringRef find_obstacle() {
    if (!loop_->isLoopSimplifyForm() || !loop_->isRotatedForm()) return "the loop over work-items has an unusual form";
    if (!hasSingleElement(loop_->getHeader()->phis())) return "its work-items add to one result";
    index_ = &*loop_->getHeader()->phis().begin();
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
        if (!all_of(instruction.users(), [&](const User* user) { return is_inside(user); }))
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
    if (!starts_inside) return starts_outside && shares_variables_;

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
    if (!index_->getType()->isIntegerTy(64)) return nullptr;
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
    Value* own_index = builder.CreateAdd(body.getArg(first_parameter),
                                         builder.CreateZExt(lane_index(builder, lanes), builder.getInt64Ty()));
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
    replace_and_erase(*cast<Instruction>(map[index_]), own_index);
    return body;
  }

  void replace(Value* rounds, Function& whole, Function& partial, unsigned lanes) {
    BasicBlock* before = loop_->getLoopPreheader();
    Value* start = index_->getIncomingValueForBlock(before);
    before->getTerminator()->eraseFromParent();
    IRBuilder<> builder(before);
    SmallVector<CallInst*> calls;
    const auto run = [&](Function& strip, Value* index, Value* count) {
      SmallVector<Value*> arguments{builder.CreateAdd(start, builder.CreateNUWMul(index, builder.getInt64(lanes))),
                                    count};
      append_range(arguments, inputs_);
      calls.push_back(builder.CreateCall(&strip, arguments));
    };
    const auto unless_zero = [&](Value* number, function_ref<void()> body) {
      BasicBlock *some = add_block(builder), *after = add_block(builder);
      builder.CreateCondBr(builder.CreateIsNotNull(number), some, after);
      builder.SetInsertPoint(some);
      body();
      builder.CreateBr(after);
      builder.SetInsertPoint(after);
    };
    Value* strips = builder.CreateLShr(rounds, Log2_32(lanes));
    Value* rest = builder.CreateTrunc(builder.CreateAnd(rounds, lanes - 1), builder.getInt32Ty());
    unless_zero(strips, [&] {
      repeat(builder, strips, [&](Value* index, BasicBlock*) { run(whole, index, builder.getInt32(lanes)); });
    });
    unless_zero(rest, [&] { run(partial, strips, rest); });
    builder.CreateBr(exit_);
    for (PHINode& phi : exit_->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(loop_->getLoopLatch()), builder.GetInsertBlock());
    EliminateUnreachableBlocks(kernel_);

    for (CallInst* call : calls) {
      Function* strip = call->getCalledFunction();
      InlineFunctionInfo info;
      if (InlineFunction(*call, info).isSuccess()) strip->eraseFromParent();
    }
  }

  Function& kernel_;
  const target& machine_;
  const bool shares_variables_;
  DominatorTree dominators_;
  LoopInfo loops_;
  Loop* const loop_;

  PHINode* index_ = nullptr;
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
  return worst.value_or(outcome{0, "the loop over work-items is gone"});
}

}  // namespace sickle::cpu
