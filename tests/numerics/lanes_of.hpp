// Compares the elements of a vec, a swizzle or an marray with a list.
#pragma once

#include <vector>

template <typename Container>
std::vector<typename Container::value_type> lanes_of(const Container& container) {
  std::vector<typename Container::value_type> lanes;
  lanes.reserve(container.size());
  for (int i = 0; i < int(container.size()); ++i) lanes.push_back(container[i]);
  return lanes;
}

#define EXPECT_LANES(container, ...) EXPECT_EQ(lanes_of(container), (decltype(lanes_of(container)){__VA_ARGS__}))
