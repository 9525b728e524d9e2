// Takes a sickle_copy apart into rows, and carries out one whose two sides the processor can reach.
#pragma once

#include <sycl/plugin.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace sickle::plugin {

/// Calls `visit(destination, source, length)`. `begin` and `end` count the copied bytes, without the gaps between rows.
template <typename Visit>
void for_each_row(const sickle_copy& copy, uint64_t begin, uint64_t end, Visit visit) {
  const auto [width, rows, slices] = copy.extent;
  uint64_t column = begin % width, row = begin / width % rows, slice = begin / width / rows;
  const auto offset = [&](const uint64_t (&pitch)[2]) { return column + row * pitch[0] + slice * pitch[1]; };
  for (uint64_t left = end - begin; left != 0; column = 0) {
    const uint64_t length = std::min(left, width - column);
    visit(static_cast<std::byte*>(copy.destination) + offset(copy.destination_pitch),
          static_cast<const std::byte*>(copy.source) + offset(copy.source_pitch), length);
    left -= length;
    if (++row == rows) row = 0, ++slice;
  }
}

inline uint64_t copied_bytes(const sickle_copy& copy) { return copy.extent[0] * copy.extent[1] * copy.extent[2]; }

inline void copy_on_host(const sickle_copy& copy, uint64_t begin, uint64_t end) {
  for_each_row(copy, begin, end, [](void* to, const void* from, uint64_t length) { std::memcpy(to, from, length); });
}

}  // namespace sickle::plugin
