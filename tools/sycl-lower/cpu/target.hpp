// What the parts of the work-group compiler share.
#pragma once

#include <portable-ir/format.hpp>
#include <portable-ir/optimizer.hpp>

#include <llvm/IR/IRBuilder.h>

namespace sickle::cpu {

/// The most that is asked for. `vectors` is `automatic` with no regard for whether vectors pay.
enum class technique { fibers, loops, automatic, vectors };

struct target {
  unsigned level;  ///< From 0 for plain x86-64.
  technique wanted;
  optimizer& passes;

  bool has_avx2() const { return level >= 2; }
  bool has_avx512() const { return level >= 3; }
  unsigned register_bits() const { return has_avx512() ? 512 : has_avx2() ? 256 : 128; }
};

/// Loops from 0 while below `end`, which is not 0. `body` may leave early by a branch to the block that it is given.
void repeat(llvm::IRBuilderBase& builder, llvm::Value* end,
            llvm::function_ref<void(llvm::Value* index, llvm::BasicBlock* after)> body);

/// At the end of the builder's function.
llvm::BasicBlock* add_block(llvm::IRBuilderBase& builder);

/// Stands where a barrier was: work-items may reuse memory at another type after it, so no access may cross it.
inline llvm::Value* order_accesses(llvm::IRBuilderBase& builder) {
  return builder.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
}

inline bool marks_hierarchical_loop(const llvm::Instruction& instruction) {
  if (builtin_called_by(instruction) != builtin::independent_iteration) return false;
  const auto* shares_variables = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  return shares_variables && shares_variables->isOne();
}

/// A scalar that a vector can hold.
inline bool fits_lane(const llvm::Type* type) {
  return type->isPointerTy() || type->isHalfTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

}  // namespace sickle::cpu
