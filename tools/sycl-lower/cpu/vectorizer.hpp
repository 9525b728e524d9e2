// Turns a function that runs one work-item into one that runs a strip of them, one in each lane of a vector.
#pragma once

#include "shapes.hpp"
#include "target.hpp"

namespace sickle::cpu {

/// The work-item's place in its strip, as an i32. It is all that tells the lanes apart: arguments are uniform.
llvm::Value* lane_index(llvm::IRBuilderBase& builder, unsigned lanes);
bool is_lane_index(const llvm::Value& value);

/// Where the function exchanges values within a sub-group, a strip is one sub-group. Work-group barriers stay, one for
/// the whole strip.
class vectorizer {
 public:
  /// Uses up `scalar`, and erases it in the end.
  vectorizer(llvm::Function& scalar, unsigned lanes, const target& machine);
  ~vectorizer();

  /// What rules vectors out, if anything does. Nothing else may be asked then.
  llvm::StringRef obstacle() const { return obstacle_; }
  /// Vectors would take longer than the work-items would one by one.
  bool is_wasteful() const;
  /// 1, 2 or 4. More than one where each step would wait for the one before, and other strips can fill the gaps.
  unsigned strips_to_interleave() const;

  /// A new function of the same type. The lanes that run are those below the argument numbered `count`, which is not 0;
  /// or else all.
  llvm::Function& emit(std::optional<unsigned> count) const;

 private:
  llvm::StringRef find_obstacle() const;
  bool may_spin(const llvm::Loop& loop) const;

  llvm::Function& scalar_;
  unsigned lanes_;
  const target& machine_;
  std::unique_ptr<schedule> turns_;
  std::unique_ptr<shapes> shapes_;
  llvm::StringRef obstacle_;
};

}  // namespace sickle::cpu
