// Every work-item runs the code of group scope, whose variables move to local memory and whose writes are left to the
// first. Barriers go wherever one access might otherwise overtake another.
#include "hierarchy.hpp"

#include "derived_builtins.hpp"
#include "hints.hpp"
#include "rewriting.hpp"
#include "small_arrays.hpp"

#include <portable-ir/optimizer.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral spread_key = "sickle-spread";
/// In bytes. CUDA allows a kernel's own variables 48 KiB.
constexpr uint64_t most_shared_variables = 44 << 10;

Value* local_id(IRBuilderBase& builder) { return ask(builder, "local_id", builder.getInt32(0)); }

void answer(Function& kernel, StringRef hint, function_ref<Value*(IRBuilderBase&)> value) {
  for (CallInst* call : hints_in(kernel, hint)) {
    IRBuilder<> builder(call);
    replace_and_erase(*call, value(builder));
  }
}

/// The kernel's own code takes itself for the only work-item, as async_work_group_copy does.
void assume_one_work_item(Function& kernel) {
  for (CallInst* call : instructions_of<CallInst>(kernel)) {
    const std::optional<builtin> kind = builtin_called_by(*call);
    if (kind == builtin::group_barrier) call->eraseFromParent();
    if (kind == builtin::local_id || kind == builtin::local_size)
      replace_and_erase(*call, ConstantInt::get(call->getType(), kind == builtin::local_size));
  }
}

/// What is done to memory that the group shares.
enum effect : unsigned { anyone_reads = 1, leader_writes = 2, anyone_writes = 4 };

/// A parallel_for_work_item.
struct item_loop {
  PHINode* turn;
  BasicBlock *header, *before, *first, *latch, *after;
  SmallVector<BasicBlock*> body;

  bool holds(const BasicBlock* block) const { return block == header || is_contained(body, block); }
};

class spreader {
 public:
  spreader(Function& kernel, optimizer& passes) : kernel_(kernel), passes_(passes) {}

  /// A failure leaves the kernel of no use.
  bool run() {
    answer(kernel_, "is_spread", [](IRBuilderBase& builder) { return builder.getTrue(); });
    passes_.run(kernel_, "simplifycfg");
    const bool has_private_memory = !hints_in(kernel_, "own_memory").empty();
    answer(kernel_, "helpers", [&](IRBuilderBase& builder) -> Value* {
      if (has_private_memory) return builder.getInt32(0);
      return ask(builder, "local_size", builder.getInt32(0));
    });
    give_own_memory();
    passes_.run(kernel_, "instsimplify," + dissolve_small_arrays() + ",loop-simplify");
    if (calls_builtin(kernel_, is_collective) || !find_loops() || !share_variables()) return false;
    for (item_loop& loop : loops_) take_one_turn(loop);
    for (Instruction* access : instructions_of(kernel_))
      if (!in_loops_.contains(access->getParent()) && effect_of(*access) == leader_writes) publish_result(*access);
    synchronize();
    return shared_bytes_ <= most_shared_variables;
  }

  /// The variables that it made.
  std::vector<GlobalVariable*> shared;

 private:
  /// All private_memory objects get it or none does, since an address of unknown origin may be that of any.
  void give_own_memory() {
    MapVector<std::pair<Value*, int64_t>, SmallVector<CallInst*>> objects;
    for (CallInst* call : hints_in(kernel_, "own_memory")) {
      int64_t offset = 0;
      Value* variable = GetPointerBaseWithConstantOffset(call->getArgOperand(0), offset, kernel_.getDataLayout());
      objects[{variable, offset}].push_back(call);
    }
    const bool are_known = all_of(objects, [](const auto& object) { return isa<AllocaInst>(object.first.first); });
    for (const auto& [place, calls] : objects) {
      const auto argument = [&](unsigned index) { return cast<ConstantInt>(calls[0]->getArgOperand(index)); };
      Value* memory = Constant::getNullValue(calls[0]->getType());
      if (are_known) {
        Type* bytes = ArrayType::get(Type::getInt8Ty(kernel_.getContext()), argument(1)->getZExtValue());
        own_.push_back(add_variable(kernel_, bytes));
        own_.back()->setAlignment(argument(2)->getAlignValue());
        memory = own_.back();
      }
      // Until the loops are found, the calls keep the memory from becoming a value that they seem to share.
      for (CallInst* call : calls) {
        call->replaceAllUsesWith(memory);
        call->setArgOperand(0, memory);
      }
    }
  }

  bool find_loops() {
    for (CallInst* call : hints_in(kernel_, "own_memory")) call->eraseFromParent();
    const DominatorTree dominators(kernel_);
    const LoopInfo loops(dominators);
    for (CallInst* marker : hints_in(kernel_, "work_item")) {
      auto* turn = dyn_cast<PHINode>(marker->getArgOperand(0));
      const Loop* loop = turn ? loops.getLoopFor(turn->getParent()) : nullptr;
      if (!loop || loop->getHeader() != turn->getParent() || !loop->isLoopSimplifyForm()) return false;
      const auto* test = dyn_cast<BranchInst>(loop->getHeader()->getTerminator());
      if (!test || !test->isConditional() || loop->contains(test->getSuccessor(1)) ||
          !test->getSuccessor(0)->getSinglePredecessor())
        return false;
      item_loop& found = loops_.emplace_back(item_loop{turn,
                                                       loop->getHeader(),
                                                       loop->getLoopPreheader(),
                                                       test->getSuccessor(0),
                                                       loop->getLoopLatch(),
                                                       test->getSuccessor(1),
                                                       {}});
      dominators.getDescendants(found.first, found.body);
      for (BasicBlock* block : found.body)
        if (!in_loops_.insert(block).second) return false;
      if (!is_self_contained(found)) return false;
      replace_and_erase(*marker, turn);
    }
    return none_of(loops_, [&](const item_loop& loop) { return in_loops_.contains(loop.header); });
  }

  /// Its work-items leave only by its end, and pass on only whole scalars.
  static bool is_self_contained(const item_loop& loop) {
    const auto is_inside = [&](const BasicBlock* block) { return loop.holds(block); };
    for (BasicBlock* block : loop.body)
      if (isa<ReturnInst>(block->getTerminator()) || !all_of(successors(block), is_inside)) return false;
    return all_of(*loop.header, [&](const Instruction& value) {
      if (isa<PHINode>(value) && &value != loop.turn) {
        // SROA writes a part of a wider integer by masking the rest.
        const auto is_mask = [](const User* user) { return cast<Instruction>(user)->getOpcode() == Instruction::And; };
        return value.getType()->isSingleValueType() && !value.getType()->isVectorTy() &&
               none_of(value.users(), is_mask);
      }
      return !value.mayReadOrWriteMemory() &&
             all_of(value.users(), [&](const User* user) { return is_inside(cast<Instruction>(user)->getParent()); });
    });
  }

  Constant* add_shared(Type* type, Align alignment) {
    GlobalVariable* variable = add_local_variable(*kernel_.getParent(), type, alignment);
    shared.push_back(variable);
    shared_bytes_ += alignTo(kernel_.getDataLayout().getTypeAllocSize(type), alignment) + alignment.value();
    return ConstantExpr::getAddrSpaceCast(variable, PointerType::get(kernel_.getContext(), 0));
  }

  Constant* add_shared(Type* type) { return add_shared(type, kernel_.getDataLayout().getPrefTypeAlign(type)); }

  /// A variable whose life starts in a loop is a work-item's. One with no known start could be either's.
  bool share_variables() {
    for (AllocaInst* variable : instructions_of<AllocaInst>(kernel_)) {
      if (is_contained(own_, variable) || variable->use_empty()) continue;
      SmallVector<Instruction*> marks;
      for (User* user : variable->users())
        if (isa<LifetimeIntrinsic>(user)) marks.push_back(cast<Instruction>(user));
      const size_t inside = count_if(marks, [&](Instruction* mark) { return in_loops_.contains(mark->getParent()); });
      if (marks.empty() || (inside != 0 && inside != marks.size()) || variable->isArrayAllocation()) return false;
      if (inside != 0) continue;
      for (Instruction* mark : marks) mark->eraseFromParent();
      replace_and_erase(*variable, add_shared(variable->getAllocatedType(), variable->getAlign()));
    }
    return true;
  }

  /// The loop's other phis were variables of group scope. Whichever work-item changes one writes it to local memory.
  void take_one_turn(item_loop& loop) {
    BasicBlock* done = SplitEdge(loop.header, loop.after);
    Instruction* end = loop.latch->getTerminator();
    for (PHINode* carried : to_vector(make_pointer_range(loop.header->phis()))) {
      if (carried == loop.turn) continue;
      Type* type = carried->getType();
      Constant* variable = add_shared(type);
      IRBuilder<> builder(loop.before->getTerminator());
      Value* initial = builder.CreateFreeze(carried->getIncomingValueForBlock(loop.before));
      builder.CreateStore(initial, variable);

      builder.SetInsertPoint(end);
      Value* last = builder.CreateFreeze(carried->getIncomingValueForBlock(end->getParent()));
      Type* bits = type->isFloatingPointTy() ? builder.getIntNTy(type->getScalarSizeInBits()) : type;
      Value* is_changed = builder.CreateICmpNE(builder.CreateBitCast(last, bits), builder.CreateBitCast(initial, bits));
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_changed, end, false));
      loop.body.append({builder.CreateStore(last, variable)->getParent(), end->getParent()});

      builder.SetInsertPoint(done->getTerminator());
      carried->replaceUsesWithIf(builder.CreateLoad(type, variable), [&](const Use& use) {
        return !loop.holds(cast<Instruction>(use.getUser())->getParent());
      });
      carried->replaceAllUsesWith(initial);
    }
    IRBuilder<> builder(loop.before->getTerminator());
    loop.turn->replaceAllUsesWith(local_id(builder));
    while (isa<PHINode>(loop.header->front())) loop.header->front().eraseFromParent();
    end->replaceSuccessorWith(loop.header, done);
    end->setMetadata(LLVMContext::MD_loop, nullptr);

    in_loops_.insert_range(loop.body);
    unsigned& effects = effects_[loop.header->getTerminator()];
    for (BasicBlock* block : loop.body)
      for (const Instruction& access : *block)
        if (const unsigned own = effect_of(access)) effects |= own == anyone_reads ? anyone_reads : anyone_writes;
  }

  /// If it stood at group scope.
  static unsigned effect_of(const Instruction& access) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&access);
    if (!access.mayReadOrWriteMemory() || (intrinsic && intrinsic->isAssumeLikeIntrinsic()) ||
        isa_and_nonnull<UnreachableInst>(access.getNextNode()))
      return 0;
    if (const Value* address = getLoadStorePointerOperand(&access);
        address && isa<Argument, AllocaInst>(getUnderlyingObject(address, 0)))
      return 0;
    return access.mayWriteToMemory() ? leader_writes : anyone_reads;
  }

  /// The result of what only the leader does, such as an atomic update, reaches the others through local memory.
  void publish_result(Instruction& access) {
    if (access.use_empty()) return;
    IRBuilder<> builder(access.getNextNode());
    Constant* variable = add_shared(access.getType());
    LoadInst* result = builder.CreateLoad(access.getType(), variable);
    access.replaceAllUsesWith(result);
    IRBuilder<>(result).CreateStore(&access, variable);
  }

  /// Follows what may have been done since the last barrier through a block, and notes where another is needed.
  unsigned follow(BasicBlock& block, unsigned pending, SmallVectorImpl<Instruction*>& after_barrier) const {
    if (in_loops_.contains(&block)) return pending;
    for (Instruction& access : block) {
      const unsigned own = access.isTerminator() ? effects_.lookup(&access) : effect_of(access);
      if (own == 0) continue;
      if ((own & anyone_writes) != 0 ? pending != 0 : (pending & ~own) != 0) {
        after_barrier.push_back(&access);
        pending = 0;
      }
      pending |= own;
    }
    return pending;
  }

  void synchronize() {
    DenseMap<BasicBlock*, unsigned> pending;
    SmallVector<Instruction*> after_barrier, leaders;
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      after_barrier.clear();
      for (BasicBlock* block : ReversePostOrderTraversal(&kernel_)) {
        const unsigned left = follow(*block, pending[block], after_barrier);
        for (BasicBlock* next : successors(block)) {
          has_changed |= (left & ~pending[next]) != 0;
          pending[next] |= left;
        }
      }
    }
    for (Instruction& access : instructions(kernel_))
      if (!in_loops_.contains(access.getParent()) && effect_of(access) == leader_writes && access.use_empty())
        leaders.push_back(&access);

    for (Instruction* access : after_barrier) {
      IRBuilder<> builder(access);
      call_function(builder, builtin_prefix + "group_barrier", builder.getVoidTy(), {})
          ->getCalledFunction()
          ->setConvergent();
    }
    for (Instruction* last : leaders) {
      Instruction* first = last->getPrevNode();
      if (!first || first->use_empty() || effect_of(*first) != leader_writes) first = last;
      IRBuilder<> builder(first);
      Instruction* end = SplitBlockAndInsertIfThen(builder.CreateIsNull(local_id(builder)), first, false);
      for (Instruction* access : {first, last}) access->moveBefore(end->getIterator());
    }
  }

  Function& kernel_;
  optimizer& passes_;
  std::vector<item_loop> loops_;
  SmallPtrSet<const BasicBlock*, 32> in_loops_;
  DenseMap<const Instruction*, unsigned> effects_;  ///< Of each loop, at the branch into it.
  SmallVector<AllocaInst*> own_;
  uint64_t shared_bytes_ = 0;
};

void leave_to_first_work_item(Function& kernel) {
  BasicBlock& entry = kernel.getEntryBlock();
  for (AllocaInst* variable : instructions_of<AllocaInst>(kernel)) variable->moveBefore(entry.begin());
  IRBuilder<> builder(&*entry.getFirstNonPHIOrDbgOrAlloca());
  Value* is_idle = builder.CreateIsNotNull(local_id(builder));
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(is_idle, builder.GetInsertPoint(), true),
                      ReturnInst::Create(kernel.getContext()));
}

}  // namespace

void spread_work_items(Function& kernel, const machine& target, bool may_spread) {
  const std::vector<CallInst*> marks = hints_in(kernel, "hierarchical");
  if (marks.empty()) return;
  marks.front()->eraseFromParent();
  assume_one_work_item(kernel);
  // The size that the kernel may require is not the one that it is launched with.
  kernel_properties properties = kernel_properties::of(kernel);
  properties.local_size = {};
  properties.attach_to(kernel);

  if (may_spread) {
    ValueToValueMapTy map;
    Function* copy = CloneFunction(&kernel, map);
    optimizer passes(&target.back_end(), no_library(*kernel.getParent()));
    spreader attempt(*copy, passes);
    if (attempt.run()) {
      copy->takeName(&kernel);
      copy->addFnAttr(spread_key);
      return kernel.eraseFromParent();
    }
    copy->eraseFromParent();
    for (GlobalVariable* variable : attempt.shared) {
      variable->removeDeadConstantUsers();
      variable->eraseFromParent();
    }
  }
  leave_to_first_work_item(kernel);
}

bool is_spread(const Function& kernel) { return kernel.hasFnAttribute(spread_key); }

}  // namespace sickle
