// Decides whether a function can be vectorized and should be, and replaces its branches by masks.
#include "vectorizer.hpp"

#include "../derived_builtins.hpp"
#include "preparation.hpp"
#include "widener.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Verifier.h>

#include <cmath>

using namespace llvm;

namespace sickle::cpu {
namespace {

constexpr StringLiteral lane_index_name = "__sickle_lane";
/// In instructions. Vector code takes several times longer to compile.
constexpr unsigned largest_function = 20000;

std::optional<shape> shape_among_lanes(const Value& value, const shapes& known) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction) return uniform_shape;
  if (is_lane_index(value)) return shape{shape::strided, 1};
  const std::optional<builtin> kind = builtin_called_by(*instruction);
  if (kind == builtin::shuffle) {
    const bool is_same =
        known[instruction->getOperand(0)].is_uniform() || known[instruction->getOperand(1)].is_uniform();
    return is_same ? uniform_shape : varying_shape;
  }
  if (kind && (is_collective(*kind) || kind == builtin::fence)) return uniform_shape;
  if (isa<FenceInst>(value) || isa<AllocaInst>(value)) return uniform_shape;
  if (const auto* call = dyn_cast<CallInst>(&value))
    return call->doesNotAccessMemory() ? std::nullopt : std::optional(varying_shape);
  return instruction->isAtomic() || instruction->isVolatile() ? std::optional(varying_shape) : std::nullopt;
}

/// Lays the blocks out in the order of their turns. Each runs only if it has an active lane, so whatever is uniform in
/// it is as safe to compute as it was. Masks and phis pass through variables, which become registers afterwards.
class linearizer {
 public:
  linearizer(const schedule& turns, const shapes& known, widener& code)
      : turns_(turns), shapes_(known), code_(code), builder_(code.builder), all_lanes_(code.mask) {}

  void run() {
    for (const BasicBlock* block : turns_.order()) declare(*block);
    builder_.CreateBr(places_[turns_.order().front()].body);
    for (BasicBlock* block : turns_.order()) emit(*block);
  }

 private:
  struct place {
    BasicBlock* turn = nullptr;  ///< Goes to one of the next two.
    BasicBlock* body = nullptr;
    BasicBlock* skip = nullptr;
    AllocaInst* arrived = nullptr;  ///< Null where the lanes are known beforehand. All false while none waits here.
    Value* mask = nullptr;
  };

  AllocaInst* variable(Type* type) { return add_variable(*builder_.GetInsertBlock()->getParent(), type); }
  Value* read(AllocaInst* from) { return from ? builder_.CreateLoad(from->getAllocatedType(), from) : nullptr; }

  struct phi_variables {
    AllocaInst *base = nullptr, *vector = nullptr, *holds = nullptr;
  };

  void declare(const BasicBlock& block) {
    place& at = places_[&block];
    at.turn = at.body = add_block(builder_);
    if (!turns_.has_all_lanes(block) && !turns_.with_same_lanes(block)) {
      at.body = add_block(builder_);
      at.skip = add_block(builder_);
      at.arrived = variable(all_lanes_->getType());
    }
    for (const PHINode& phi : block.phis()) {
      const auto kind = shapes_[&phi].kind;
      phis_[&phi] = {kind != shape::varying ? variable(phi.getType()) : nullptr,
                     kind != shape::strided ? variable(code_.wide(phi.getType())) : nullptr,
                     kind == shape::guessed ? variable(builder_.getInt1Ty()) : nullptr};
    }
    clear(block);
  }

  /// Also ends the lives of the phis' values, which would otherwise be carried around loops.
  void clear(const BasicBlock& block) {
    if (AllocaInst* arrived = places_[&block].arrived)
      builder_.CreateStore(Constant::getNullValue(all_lanes_->getType()), arrived);
    for (const PHINode& phi : block.phis()) {
      const auto [base, vector, holds] = phis_[&phi];
      for (AllocaInst* part : {base, vector, holds})
        if (part) builder_.CreateStore(PoisonValue::get(part->getAllocatedType()), part);
    }
  }

  void emit(BasicBlock& block) {
    place& at = places_[&block];
    if (at.arrived) {
      builder_.SetInsertPoint(at.turn);
      builder_.CreateCondBr(builder_.CreateOrReduce(read(at.arrived)), at.body, at.skip);
      builder_.SetInsertPoint(at.skip);
      clear(block);
      builder_.CreateBr(places_[turns_.next(block, {})].turn);
    }
    builder_.SetInsertPoint(at.body);
    if (turns_.has_all_lanes(block)) {
      at.mask = all_lanes_;
    } else {
      at.mask = at.arrived ? read(at.arrived) : places_[turns_.with_same_lanes(block)].mask;
    }
    code_.mask = at.mask;
    for (const PHINode& phi : block.phis()) {
      const auto [base, vector, holds] = phis_[&phi];
      code_.define(phi, {read(base), read(vector), read(holds)});
    }
    clear(block);
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator()))
      code_.widen(instruction);

    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch) {
      builder_.Insert(block.getTerminator()->clone());
    } else if (branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) {
      move_together(block, branch->getSuccessor(0));
    } else if (shapes_.parts_lanes(block)) {
      part(block, *branch);
    } else {
      BasicBlock* edges[] = {add_block(builder_), add_block(builder_)};
      builder_.CreateCondBr(code_.base(branch->getCondition()), edges[0], edges[1]);
      for (const unsigned side : {0, 1}) {
        builder_.SetInsertPoint(edges[side]);
        move_together(block, branch->getSuccessor(side));
      }
    }
  }

  void send(const BasicBlock& from, const BasicBlock& to, Value* lanes) {
    const bool has_company = turns_.may_wait_at(to, from);
    if (AllocaInst* arrived = places_[&to].arrived)
      builder_.CreateStore(has_company ? builder_.CreateOr(read(arrived), lanes) : lanes, arrived);
    for (const PHINode& phi : to.phis()) {
      Value* value = phi.getIncomingValueForBlock(&from);
      const auto [base, vector, holds] = phis_[&phi];
      if (base) builder_.CreateStore(code_.base(value), base);
      if (holds) builder_.CreateStore(code_.holds(value), holds);
      if (!vector) continue;
      Value* own = code_.vector(value);
      builder_.CreateStore(has_company ? builder_.CreateSelect(lanes, own, read(vector)) : own, vector);
    }
  }

  void move_together(const BasicBlock& from, BasicBlock* to) {
    send(from, *to, code_.mask);
    BasicBlock* next = turns_.next(from, to);
    builder_.CreateBr(next == to ? places_[next].body : places_[next].turn);
  }

  void part(const BasicBlock& from, BranchInst& branch) {
    // An inactive lane's condition may be poison.
    Value* condition = builder_.CreateFreeze(code_.vector(branch.getCondition()));
    BasicBlock* targets[] = {branch.getSuccessor(0), branch.getSuccessor(1)};
    send(from, *targets[0], builder_.CreateAnd(code_.mask, condition));
    send(from, *targets[1], builder_.CreateAnd(code_.mask, builder_.CreateNot(condition)));

    BasicBlock* next = turns_.next(from, targets);
    const place& at = places_[next];
    if (at.arrived && code_.mask == all_lanes_ && is_contained(targets, next) && !turns_.may_wait_at(*next, from)) {
      if (Value* any = first_lane_decides(*branch.getCondition(), next == targets[0])) {
        builder_.CreateCondBr(any, at.body, at.skip);
        return;
      }
    }
    builder_.CreateBr(at.turn);
  }

  /// For a test such as `id < limit`, which passes in the first lane if it does in any: whether it has that outcome.
  Value* first_lane_decides(Value& condition, bool outcome) {
    auto* test = dyn_cast<ICmpInst>(&condition);
    if (!test) return nullptr;
    Value *rising = test->getOperand(0), *limit = test->getOperand(1);
    CmpInst::Predicate relation = outcome ? test->getPredicate() : test->getInversePredicate();
    if (shapes_[rising].is_uniform()) {
      std::swap(rising, limit);
      relation = CmpInst::getSwappedPredicate(relation);
    }
    if (relation == CmpInst::ICMP_EQ && isa<Constant>(limit) && cast<Constant>(limit)->isNullValue())
      relation = CmpInst::ICMP_ULE;
    const shape own = shapes_[rising];
    if (!(ICmpInst::isLT(relation) || ICmpInst::isLE(relation)) || !shapes_[limit].is_uniform() ||
        own.kind != shape::strided || own.stride <= 0 || !rising->getType()->isIntegerTy() ||
        !shapes_.is_small(*rising) || !isKnownNonNegative(rising, test->getDataLayout()))
      return nullptr;
    return builder_.CreateICmp(relation, code_.base(rising), code_.base(limit));
  }

  const schedule& turns_;
  const shapes& shapes_;
  widener& code_;
  IRBuilder<>& builder_;
  Value* const all_lanes_;
  DenseMap<const BasicBlock*, place> places_;
  DenseMap<const PHINode*, phi_variables> phis_;
};

}  // namespace

Value* lane_index(IRBuilderBase& builder, unsigned lanes) {
  CallInst* call = ask(builder, "lane");
  call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, lanes)));
  call->addRetAttr(Attribute::NoUndef);
  return call;
}

bool is_lane_index(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName() == lane_index_name;
}

vectorizer::vectorizer(Function& scalar, unsigned lanes, const target& machine)
    : scalar_(scalar), lanes_(lanes), machine_(machine) {
  if (scalar.getInstructionCount() > largest_function) {
    obstacle_ = "it is too long";
    return;
  }
  prepare_for_lanes(scalar, lanes, machine);
  machine.passes.run(scalar, schedule::canonical_passes);
  turns_ = std::make_unique<schedule>(scalar);
  if (!turns_->exists()) {
    obstacle_ = "a loop has more than one way in";
    return;
  }
  shapes_ = std::make_unique<shapes>(scalar, *turns_, lanes, shape_among_lanes);
  obstacle_ = find_obstacle();
}

vectorizer::~vectorizer() {
  turns_.reset();
  scalar_.eraseFromParent();
}

StringRef vectorizer::find_obstacle() const {
  for (const Instruction& instruction : instructions(scalar_)) {
    if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      const Function* callee = call->getCalledFunction();
      if (!callee || !callee->isDeclaration()) return "it calls a function that is not inlined";
    }
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction); variable && !variable->isStaticAlloca())
      return "a private array has no fixed size";
    if (instruction.isTerminator() && !isa<BranchInst, ReturnInst, UnreachableInst>(instruction))
      return "it jumps to a computed address";
    if ((*shapes_)[&instruction].is_uniform() || instruction.isTerminator()) continue;
    const auto is_plain = [](const Value* value) {
      return value->getType()->isVoidTy() || fits_lane(value->getType());
    };
    if (!is_plain(&instruction) || !all_of(instruction.operand_values(), is_plain))
      return "a value's type has no vector form";
  }
  for (const Loop* loop : turns_->loops().getLoopsInPreorder())
    if (may_spin(*loop)) return "a loop may wait for another work-item";
  return {};
}

/// In lock step, the lane that holds a lock would wait for those that spin on it. A loop with a barrier is in step
/// anyway.
bool vectorizer::may_spin(const Loop& loop) const {
  SmallVector<const Instruction*> pending;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      const std::optional<builtin> kind = builtin_called_by(instruction);
      if (kind == builtin::group_barrier) return false;
      if (kind >= builtin::atomic_load || instruction.isAtomic() || instruction.isVolatile())
        pending.push_back(&instruction);
    }
  }
  SmallPtrSet<const Instruction*, 16> seen;
  while (!pending.empty()) {
    for (const User* user : pending.pop_back_val()->users()) {
      const auto* next = cast<Instruction>(user);
      if (!loop.contains(next)) continue;
      // What goes into private memory may come back as a condition.
      const auto* store = dyn_cast<StoreInst>(next);
      if (next->isTerminator() || (store && isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand(), 0))))
        return true;
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return false;
}

bool vectorizer::is_wasteful() const {
  if (machine_.wanted == technique::vectors) return false;
  const auto is_scattered = [&](const Instruction& access) {
    return isa<LoadInst, StoreInst>(access) && !widener::is_dense(access, *shapes_);
  };
  if (count_if(instructions(scalar_), is_scattered) > widener::most_scattered) return true;
  constexpr double rounds_of_a_loop = 8, wait_for_last_round = 6, idle_lanes = 1.5;
  double one_by_one = 0, together = 0;
  for (const BasicBlock* block : turns_->order()) {
    const double weight = std::pow(rounds_of_a_loop, turns_->loops().getLoopDepth(block));
    const Loop* loop = turns_->loops().getLoopFor(block);
    const double waste = loop && shapes_->parts_lanes(*loop->getLoopLatch()) ? idle_lanes : 1;
    if (turns_->loops().isLoopHeader(block) &&
        any_of(block->phis(), [](const PHINode& phi) { return phi.getType()->isFloatingPointTy(); }))
      one_by_one += weight * wait_for_last_round * lanes_;
    for (const Instruction& instruction : *block) {
      if (isa<PHINode, GetElementPtrInst, CastInst>(instruction)) continue;
      const auto [scalar, vector] = widener::cost(instruction, *shapes_, lanes_, machine_);
      one_by_one += weight * scalar * lanes_;
      together += weight * waste * vector;
    }
  }
  return together > one_by_one;
}

unsigned vectorizer::strips_to_interleave() const {
  constexpr unsigned long_calculation = 24, short_function = 250, longest_function = 1000;
  const unsigned spare_registers = machine_.has_avx512() ? 8 : 4;
  unsigned steps = 0, carried_words = 0;
  for (const Instruction& instruction : instructions(scalar_)) {
    if ((*shapes_)[&instruction].kind != shape::varying) continue;
    Type* type = instruction.getType();
    if (isa<LoadInst, StoreInst>(instruction) && !widener::is_dense(instruction, *shapes_)) return 1;
    if (builtin_called_by(instruction)) return 1;
    if (isa<PHINode>(instruction) && turns_->loops().isLoopHeader(instruction.getParent()))
      carried_words += divideCeil(scalar_.getDataLayout().getTypeSizeInBits(type), 32);
    if (type->isFloatTy() && !isa<LoadInst>(instruction)) ++steps;
  }
  const unsigned length = scalar_.getInstructionCount();
  if (carried_words > spare_registers || private_size(scalar_) != 0 || length > longest_function) return 1;
  if (carried_words == 0 && steps < long_calculation) return 1;
  return machine_.has_avx512() && scalar_.size() <= 2 && length <= short_function ? 4 : 2;
}

Function& vectorizer::emit(std::optional<unsigned> count) const {
  Function& strip =
      *Function::Create(scalar_.getFunctionType(), Function::InternalLinkage, "strip", scalar_.getParent());
  strip.setAttributes(scalar_.getAttributes());
  widener code(scalar_, strip, *shapes_, lanes_, machine_);
  if (count) code.keep_lanes_below(strip.getArg(*count));
  linearizer(*turns_, *shapes_, code).run();
  if (verifyFunction(strip, &errs())) reportFatalInternalError("the vector code of a kernel is malformed");
  machine_.passes.run(strip, "mem2reg,instsimplify,adce,simplifycfg");
  return strip;
}

}  // namespace sickle::cpu
