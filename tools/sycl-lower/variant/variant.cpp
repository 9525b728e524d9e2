// Puts the steps in order, and simplifies between them.
#include "variant.hpp"

#include "../arithmetic.hpp"
#include "../hints.hpp"
#include "../small_arrays.hpp"
#include "steps.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace sickle::variant {
namespace {

constexpr StringLiteral terms_key = "sickle.variant";

/// A constant may fix an index into the closure, and so uncover another.
constexpr unsigned most_rounds = 3;

/// Drops the tests and the loops that the bounds of the ids decide.
constexpr StringLiteral straightening =
    "sccp,correlated-propagation,loop(indvars,loop-deletion),simplifycfg,instcombine<no-verify-fixpoint>,"
    "early-cse<memssa>,dse,adce,simplifycfg";

/// The work-group compiler makes vectors of these loops, and a constant size must not unroll them first.
void keep_item_loops(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Instruction& instruction : instructions(kernel))
    if (Loop* loop = loops.getLoopFor(instruction.getParent());
        loop && builtin_called_by(instruction) == builtin::independent_iteration)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.disable", 1);
}

std::string specialize_kernel(Function& kernel, facts known, optimizer& passes, processor kind,
                              unsigned sub_group_size) {
  const std::string simplifying = "instcombine<no-verify-fixpoint>,loop(loop-rotate)," + dissolve_small_arrays() +
                                  ",early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
  keep_item_loops(kernel);
  passes.run(kernel, simplifying);
  separate_memories(kernel, known);
  if (sub_group_size != 0) substitute_sub_groups(kernel, sub_group_size);
  substitute_geometry(kernel, known);
  for (unsigned round = 0; round < most_rounds; ++round) {
    if (!substitute_closure(kernel, known, kind != processor::cpu) && round != 0) break;
    passes.run(kernel, simplifying);
  }
  unsigned merged = 1;
  if (kind != processor::cpu) {
    passes.run(kernel, straightening);
    merged = merge_work_items(kernel, known, kind == processor::gpu);
    if (merged > 1) passes.run(kernel, "early-cse,constraint-elimination");
  }
  return utostr(merged) + " " + known.guard();
}

}  // namespace

void keep_only_kernel(Module& module, StringRef symbol) {
  for (Function* kernel : kernels_of(module))
    if (kernel->getName() != symbol) kernel->eraseFromParent();
  if (kernels_of(module).empty()) fail("the input has no kernel \"" + symbol + "\".");
  optimizer(nullptr, no_library(module)).run(module, "globaldce");
}

void settle_and_specialize(Module& module, const request& request, const machine& target, processor kind,
                           target_traits traits) {
  optimizer passes(&target.back_end(), no_library(module));
  passes.run(module, "globaldce");
  bool is_all_settled = true;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const bool can_settle = traits.settle_approximations || is_reproducible(function, traits.divides_exactly);
    if (can_settle) settle_arithmetic(function, passes, traits.has_fma);
    if (traits.settle_approximations) traits.settle_approximations(function);
    is_all_settled &= can_settle;
  }
  if (!request.kernel.empty() && !is_all_settled) {
    kernels_of(module).front()->eraseFromParent();
  } else if (!request.kernel.empty()) {
    Function* kernel = kernels_of(module).front();
    passes.run(module, "always-inline");
    MDString* terms = MDString::get(
        module.getContext(), specialize_kernel(*kernel, facts(request.facts), passes, kind, traits.sub_group_size));
    module.getOrInsertNamedMetadata(terms_key)->addOperand(MDNode::get(module.getContext(), terms));
  }
  inline_hints(module);
}

void withdraw(Module& module) {
  if (NamedMDNode* terms = module.getNamedMetadata(terms_key)) terms->eraseFromParent();
}

std::string terms_of(const Module& module) {
  const NamedMDNode* terms = module.getNamedMetadata(terms_key);
  return terms ? cast<MDString>(terms->getOperand(0)->getOperand(0))->getString().str() : "0";
}

}  // namespace sickle::variant
