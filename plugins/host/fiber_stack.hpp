// The stack of one suspended work-item.
#pragma once

#include <cstddef>

namespace sickle::plugin {

/// Address space above a guard page; only the pages that get touched take memory.
class fiber_stack {
 public:
  static constexpr std::size_t usable_size = 256 << 10;

  fiber_stack();
  ~fiber_stack();
  fiber_stack(const fiber_stack&) = delete;
  fiber_stack& operator=(const fiber_stack&) = delete;

  std::byte* top() const { return top_; }

 private:
  std::byte* mapping_;
  std::byte* top_;
  bool splits_mapping_ = false;
};

}  // namespace sickle::plugin
