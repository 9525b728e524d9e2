// Writes the vector form of one instruction at a time.
#pragma once

#include "shapes.hpp"
#include "target.hpp"

namespace sickle::cpu {

class widener {
 public:
  /// What stands for a scalar value. A strided one has a base, a varying one a vector, and a guess all three.
  struct form {
    llvm::Value* base = nullptr;
    llvm::Value* vector = nullptr;
    llvm::Value* holds = nullptr;
  };

  /// Gathers and scatters. The time that LLVM takes to schedule them grows with the square of their number.
  static constexpr int most_scattered = 48;

  /// Starts the body of `strip`.
  widener(llvm::Function& scalar, llvm::Function& strip, const shapes& known, unsigned lanes, const target& machine);

  void keep_lanes_below(llvm::Value* count);
  /// Anything but a phi or a terminator.
  void widen(llvm::Instruction& instruction);
  void define(const llvm::Value& value, form parts) { forms_[&value] = parts; }

  llvm::Value* base(llvm::Value* value) const;
  llvm::Value* holds(llvm::Value* value);
  llvm::Value* vector(llvm::Value* value);
  llvm::VectorType* wide(llvm::Type* type) const { return llvm::FixedVectorType::get(type, lanes_); }

  /// The load or store needs no gather or scatter.
  static bool is_dense(const llvm::Instruction& access, const shapes& known);
  /// Roughly, in simple instructions: for one work-item, and for a strip.
  static std::pair<double, double> cost(const llvm::Instruction& instruction, const shapes& known, unsigned lanes,
                                        const target& machine);

  llvm::IRBuilder<> builder;
  llvm::Value* mask = nullptr;  ///< The active lanes, of which there is at least one. The others may hold poison.

 private:
  using emitter = llvm::function_ref<llvm::Value*()>;

  // widener.cpp
  llvm::Instruction* copy(const llvm::Instruction& original, llvm::function_ref<llvm::Value*(llvm::Value*)> operand);
  void define_strided(llvm::Instruction& instruction, form& parts);
  llvm::Value* test_stride(llvm::Instruction& instruction, form& parts);
  llvm::Value* operation(llvm::Instruction& instruction);
  llvm::Value* divide(llvm::Instruction& instruction);
  llvm::Value* lane_by_lane(llvm::Instruction& instruction);
  llvm::Value* in_lane(llvm::Value* value, llvm::Value* lane);
  llvm::Value* either(llvm::Value* condition, emitter usual, emitter rare);
  llvm::Constant* steps(llvm::Type* type, int64_t stride) const;
  llvm::Value* mask_bits() { return builder.CreateBitCast(mask, builder.getIntNTy(lanes_)); }
  llvm::Value* where_active(llvm::Value* values, llvm::Constant* otherwise);

  // wide_memory.cpp
  llvm::Value* access(llvm::Instruction& access);
  bool has_instruction(const llvm::Instruction& scattered) const;
  llvm::Value* scattered_access(llvm::Instruction& access, llvm::Value* addresses = nullptr);
  llvm::Value* after_wrong_guess(llvm::Instruction& access);
  bool find_record(llvm::Instruction& first);
  llvm::Value* record_access(llvm::Instruction& access);
  llvm::Value* dense_access(llvm::Instruction& access);
  llvm::Value* block_access(llvm::Instruction& access, llvm::Value* address, llvm::Value* values, llvm::Value* active);
  llvm::Value* prefetch(llvm::CallInst& call);
  llvm::Value* atomic_update(llvm::CallInst& call);

  // wide_calls.cpp
  llvm::Value* call(llvm::CallInst& call);
  llvm::Value* library_math(llvm::CallInst& call);
  llvm::Value* shuffle(llvm::Value* value, llvm::Value* source);
  llvm::Value* permute_words(llvm::Value* words, llvm::Value* sources);
  llvm::Value* slice(llvm::Value* values, unsigned first, unsigned count);

  const shapes& shapes_;
  const unsigned lanes_;
  const target& machine_;
  llvm::DenseMap<const llvm::Value*, form> forms_;
  struct record {
    llvm::SmallVector<llvm::Instruction*> fields;
    llvm::Value* loaded = nullptr;
  };
  llvm::DenseMap<const llvm::Instruction*, record> records_;
  int scattered_ = 0;
  llvm::Value* spare_word_ = nullptr;
};

}  // namespace sickle::cpu
