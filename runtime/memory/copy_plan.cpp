#include "runtime/memory/copy_plan.hpp"

#include <algorithm>

#include <sycl/handler.hpp>

namespace sycl::detail {
namespace {

bool is_contiguous(const memory_box& box) {
  return (box.extent[1] == 1 || box.pitch[0] == box.extent[0]) &&
         (box.extent[2] == 1 || box.pitch[1] == box.extent[0] * box.extent[1]);
}

/// Contiguous memory, seen in the shape of another box.
memory_box reshaped(const memory_box& contiguous, const std::size_t (&extent)[3]) {
  return {
      contiguous.first, {extent[0], extent[1], extent[2]}, {extent[0], extent[0] * extent[1]}, contiguous.in_buffer};
}

/// The address of a box's byte number `position`, and how many bytes follow it in its row.
std::pair<char*, std::size_t> locate(const memory_box& box, std::size_t position) {
  const std::size_t column = position % box.extent[0], row = position / box.extent[0];
  const std::size_t offset = column + row % box.extent[1] * box.pitch[0] + row / box.extent[1] * box.pitch[1];
  return {static_cast<char*>(const_cast<void*>(box.first)) + offset, box.extent[0] - column};
}

}  // namespace

std::size_t byte_count(const memory_box& box) { return box.extent[0] * box.extent[1] * box.extent[2]; }

copy_action contiguous_copy(void* destination, sickle_memory_kind destination_kind, const void* source,
                            sickle_memory_kind source_kind, std::size_t size) {
  return {{{sizeof(sickle_copy),
            destination,
            source,
            destination_kind,
            source_kind,
            {size, 1, 1},
            {size, size},
            {size, size}}}};
}

copy_action box_copy(const memory_box& destination, sickle_memory_kind destination_kind, const memory_box& source,
                     sickle_memory_kind source_kind) {
  const std::size_t size = byte_count(source);
  copy_action copies =
      contiguous_copy(const_cast<void*>(destination.first), destination_kind, source.first, source_kind, size);
  if (is_contiguous(destination) && is_contiguous(source)) return copies;

  const memory_box to = is_contiguous(destination) ? reshaped(destination, source.extent) : destination;
  const memory_box from = is_contiguous(source) && byte_count(to) == size ? reshaped(source, to.extent) : source;
  if (std::ranges::equal(to.extent, from.extent)) {
    sickle_copy& region = copies.regions.front();
    std::ranges::copy(to.extent, region.extent);
    std::ranges::copy(to.pitch, region.destination_pitch);
    std::ranges::copy(from.pitch, region.source_pitch);
    return copies;
  }

  copies.regions.clear();
  for (std::size_t position = 0; position < size;) {
    const auto [target, target_room] = locate(to, position);
    const auto [origin, origin_room] = locate(from, position);
    const std::size_t run = std::min(target_room, origin_room);
    copies.regions.push_back(contiguous_copy(target, destination_kind, origin, source_kind, run).regions.front());
    position += run;
  }
  return copies;
}

}  // namespace sycl::detail
