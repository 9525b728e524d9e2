// Carries out a sickle_copy whose two sides the processor can reach.
#pragma once

#include <sycl/plugin.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace sickle::plugin {

/// `begin` and `end` count the copied bytes, without the gaps between rows.
inline void copy_on_host(const sickle_copy& copy, uint64_t begin, uint64_t end) {
  const auto [width, rows, slices] = copy.extent;
  uint64_t column = begin % width, row = begin / width % rows, slice = begin / width / rows;
  const auto offset = [&](const uint64_t (&pitch)[2]) { return column + row * pitch[0] + slice * pitch[1]; };
  for (uint64_t left = end - begin; left != 0; column = 0) {
    const uint64_t length = std::min(left, width - column);
    std::memcpy(static_cast<std::byte*>(copy.destination) + offset(copy.destination_pitch),
                static_cast<const std::byte*>(copy.source) + offset(copy.source_pitch), length);
    left -= length;
    if (++row == rows) row = 0, ++slice;
  }
}

}  // namespace sickle::plugin
