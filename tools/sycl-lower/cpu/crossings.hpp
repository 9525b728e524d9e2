// Cuts a strip's function at its barriers, and carries the values that cross them.
#pragma once

#include "shapes.hpp"
#include "target.hpp"

namespace sickle::cpu {

/// Where a strip stops, and where it goes on. The first pair is the return and the start. A stop holds nothing else.
struct pause {
  llvm::BasicBlock* stop;
  llvm::BasicBlock* resume;
};

/// Lays out the storage that each strip has.
class strip_record {
 public:
  /// In bytes: the stack that a work-item has on a fiber.
  static constexpr uint64_t limit = 256 << 10;

  uint64_t add(uint64_t size, llvm::Align alignment);
  uint64_t size() const { return llvm::alignTo(size_, alignment_); }
  llvm::Align alignment() const { return alignment_; }

 private:
  uint64_t size_ = 0;
  llvm::Align alignment_;
};

/// A value that all strips agree on. Each one writes `next`, and reads what that was when the loop began.
struct shared_value {
  llvm::AllocaInst* current;
  llvm::AllocaInst* next;
};

/// Afterwards no register lives across a pause: its value is computed again, shared if `may_share` and the strips agree
/// on it, or kept in the record. It passes through a variable of `owner`.
std::vector<shared_value> carry_across(llvm::ArrayRef<pause> pauses, const shapes& among_strips, bool may_share,
                                       strip_record& record, llvm::Function& owner);

/// It reads the closure, which nothing changes.
bool reads_closure(const llvm::Instruction& instruction);

}  // namespace sickle::cpu
