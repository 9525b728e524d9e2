// How many work-items of a short kernel to merge, and which.
#pragma once

#include "facts.hpp"
#include "short_kernel.hpp"

namespace sickle::variant {

struct merged_layout {
  unsigned factor = 1;
  /// The merged work-items are neighbours, whose accesses become vectors. Otherwise they have the same place in
  /// neighbouring groups, which leaves each access as well coalesced as it was.
  bool are_neighbours = false;
};

/// `width` is the local size on axis 0.
merged_layout choose_layout(const short_kernel& kernel, uint64_t width, const facts& known, unsigned largest_factor);

}  // namespace sickle::variant
