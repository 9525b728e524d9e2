// Divergence analysis: how each value differs from one lane to the next.
#pragma once

#include "schedule.hpp"

#include <optional>

namespace sickle::cpu {

/// A strided value is base + lane * stride, in wrapping arithmetic, in every active lane.
struct shape {
  enum { strided, guessed, varying } kind = strided;  ///< A guess is strided whenever a test at run time passes.
  int64_t stride = 0;                                 ///< In bytes, for a pointer.

  bool is_uniform() const { return kind == strided && stride == 0; }
  bool operator==(const shape&) const = default;
};

inline constexpr shape uniform_shape{}, varying_shape{shape::varying};

class shapes {
 public:
  /// Gives the shape of an argument or an instruction that does not follow from its operands.
  using source = llvm::function_ref<std::optional<shape>(const llvm::Value&, const shapes&)>;

  /// Brings `turns` up to date with the branches that it finds to part lanes.
  shapes(llvm::Function& function, schedule& turns, unsigned lanes, source given);

  shape operator[](const llvm::Value* value) const { return known_.lookup(value); }
  bool parts_lanes(const llvm::BasicBlock& block) const;

  /// The instruction is strided only if its first operand does not wrap around, or cross a multiple of its second.
  bool needs_test(const llvm::Instruction& instruction) const;
  /// For a choice between a strided value and a uniform one, as at the edge of an image: the strided one, which the
  /// result is guessed to be. Else null.
  llvm::Value* usual_choice(const llvm::Instruction& instruction) const;
  /// The value lies so far from the ends of its signed range that no lane of it wraps.
  bool is_small(const llvm::Value& value) const;

 private:
  shape derive(const llvm::Instruction& instruction) const;
  std::optional<int64_t> linear_stride(const llvm::Instruction& instruction) const;
  std::optional<int64_t> piecewise_stride(const llvm::Instruction& instruction) const;

  const llvm::DataLayout& layout_;
  unsigned lanes_;
  llvm::DenseMap<const llvm::Value*, shape> known_;
};

}  // namespace sickle::cpu
