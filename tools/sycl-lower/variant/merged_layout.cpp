// Weighs what a work-item has in flight against how long its code would become.
#include "merged_layout.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace sickle::variant {
namespace {

/// In bytes: the widest access, and what a work-item should have in flight to keep memory busy.
constexpr uint64_t vector_size = 16, enough_in_flight = 32;
/// In instructions, of the merged work-items together.
constexpr unsigned longest_body = 800;

/// How an address moves from a work-item to the next. It only guides the choice of layout, so wrapping is ignored.
struct progression {
  int64_t stride;
  unsigned zeros;  ///< Low bits, where the local id is 0.

  progression plus(progression other) const { return {stride + other.stride, std::min(zeros, other.zeros)}; }
  progression times(int64_t factor) const { return {stride * factor, zeros + countr_zero(uint64_t(factor))}; }
};

class progressions {
 public:
  explicit progressions(const short_kernel& kernel) {
    for (const short_kernel::step& step : kernel.steps)
      if (step.instruction) known_[step.instruction] = derive(*step.instruction);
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

}  // namespace

merged_layout choose_layout(const short_kernel& kernel, uint64_t width, const facts& known, unsigned largest_factor) {
  const progressions addresses(kernel);
  uint64_t loaded = 0, narrowest = vector_size, widest = 0;
  bool are_vectors = !kernel.cooperates && !kernel.has_other_accesses;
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
  while (factor > 1 && (factor > largest_factor || factor * kernel.cost > longest_body ||
                        known.peek(launch_words::merging, uint64_t{1} << factor).value_or(0) == 0))
    factor /= 2;
  return {std::max(factor, 1U), are_vectors && factor > 1 && width % factor == 0};
}

}  // namespace sickle::variant
