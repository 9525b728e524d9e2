// Orders the blocks, and works out where lanes may be waiting while each one runs.
#include "schedule.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// Gives the return a block of its own, which uses no value and so can come last.
BasicBlock* isolate_return(Function& function) {
  for (BasicBlock& block : function)
    if (isa<ReturnInst>(block.getTerminator())) return block.splitBasicBlock(block.getTerminator());
  return nullptr;
}

}  // namespace

schedule::schedule(Function& function) {
  EliminateUnreachableBlocks(function);
  BasicBlock* last = isolate_return(function);
  dominators_.recalculate(function);
  loops_.analyze(dominators_);
  if (!all_of(loops_.getLoopsInPreorder(), [](const Loop* loop) { return loop->isLoopSimplifyForm(); })) return;

  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) places_.try_emplace(block, places_.size());
  std::vector<BasicBlock*> outside;
  add_dominated(function.getEntryBlock(), outside);
  if (last) {
    erase(order_, last);
    order_.push_back(last);
  }
  for (const auto [index, block] : enumerate(order_)) places_[block] = index;
  waiting_.assign(order_.size(), BitVector(order_.size()));

  const auto leads_forward = [&](const BasicBlock* block) {
    const Loop* loop = loops_.getLoopFor(block);
    return all_of(successors(block), [&](const BasicBlock* target) {
      return place(*target) > place(*block) || (loop && loop->getHeader() == target);
    });
  };
  if (!all_of(order_, leads_forward)) order_.clear();
}

/// Blocks that lie outside the block's loop are left in `outside`, to follow that loop.
void schedule::add_dominated(BasicBlock& block, std::vector<BasicBlock*>& outside) {
  order_.push_back(&block);
  std::vector<BasicBlock*> children, exits;
  for (const DomTreeNode* child : dominators_[&block]->children()) children.push_back(child->getBlock());
  const Loop* loop = loops_.getLoopFor(&block);
  if (!loops_.isLoopHeader(&block)) return add_each(std::move(children), loop, outside);
  add_each(std::move(children), loop, exits);
  add_each(std::move(exits), loop->getParentLoop(), outside);
}

void schedule::add_each(std::vector<BasicBlock*> blocks, const Loop* loop, std::vector<BasicBlock*>& outside) {
  sort(blocks, [&](BasicBlock* a, BasicBlock* b) { return place(*a) < place(*b); });
  for (BasicBlock* block : blocks) {
    if (loop && !loop->contains(block)) {
      outside.push_back(block);
    } else {
      add_dominated(*block, outside);
    }
  }
}

BitVector schedule::occupied(const BasicBlock& block, ArrayRef<BasicBlock*> targets) const {
  BitVector places = waiting_[place(block)];
  for (const BasicBlock* target : targets) places.set(place(*target));
  return places;
}

BasicBlock* schedule::next(const BasicBlock& block, ArrayRef<BasicBlock*> targets) const {
  const int first = occupied(block, targets).find_first();
  return first < 0 ? nullptr : order_[first];
}

bool schedule::update(function_ref<bool(const BasicBlock&)> parts_lanes) {
  bool has_changed = false, is_stable = false;
  const auto pass_on = [&](const BasicBlock& block, ArrayRef<BasicBlock*> targets) {
    BitVector rest = occupied(block, targets);
    const int first = rest.find_first();
    if (first < 0 || !rest.reset(first).test(waiting_[first])) return;
    waiting_[first] |= rest;
    has_changed = true;
    is_stable = false;
  };
  while (!std::exchange(is_stable, true)) {
    for (BasicBlock* block : order_) {
      pass_on(*block, {});
      if (parts_lanes(*block)) {
        pass_on(*block, to_vector(successors(block)));
      } else {
        for (BasicBlock* target : successors(block)) pass_on(*block, target);
      }
    }
  }
  return has_changed;
}

bool schedule::is_meeting_point(const BasicBlock& block) const {
  return any_of(predecessors(&block), [&](const BasicBlock* source) { return may_wait_at(block, *source); });
}

BasicBlock* schedule::with_same_lanes(const BasicBlock& block) const {
  const Loop* loop = loops_.getLoopFor(&block);
  if (loops_.isLoopHeader(&block)) return nullptr;
  const DomTreeNode* node = dominators_[&block]->getIDom();
  while (node && loops_.getLoopFor(node->getBlock()) != loop) node = node->getIDom();
  if (!node) return nullptr;
  const unsigned first = place(*node->getBlock()), last = place(block);
  const auto stays_between = [&](const BasicBlock* target) { return place(*target) > first && place(*target) <= last; };
  for (unsigned between = first; between < last; ++between)
    if (!all_of(successors(order_[between]), stays_between)) return nullptr;
  return node->getBlock();
}

}  // namespace sickle::cpu
