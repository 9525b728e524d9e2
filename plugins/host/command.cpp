// Runs the units of a command: work-groups of a launch, blocks of a copy or fill.
#include "host/command.hpp"

#include <algorithm>
#include <cstring>

#include "common/host_copy.hpp"

namespace sickle::plugin {
namespace {

/// Long enough to be worth handing to another core.
constexpr uint64_t block_size = 128 << 10;

uint64_t product(const uint64_t (&counts)[3]) { return counts[0] * counts[1] * counts[2]; }
uint64_t count_blocks(uint64_t bytes) { return (bytes + block_size - 1) / block_size; }

template <typename Element>
void fill_elements(const sickle_fill& fill, uint64_t begin, uint64_t end) {
  auto* first = reinterpret_cast<Element*>(static_cast<std::byte*>(fill.destination) + begin);
  const auto value = static_cast<Element>(fill.value);
  if (value == static_cast<Element>(uint8_t(value) * 0x01010101U)) {
    std::memset(first, uint8_t(value), end - begin);
  } else {
    std::fill_n(first, (end - begin) / sizeof(Element), value);
  }
}

void fill_bytes(const sickle_fill& fill, uint64_t begin, uint64_t end) {
  switch (fill.element_size) {
    case 1: return fill_elements<uint8_t>(fill, begin, end);
    case 2: return fill_elements<uint16_t>(fill, begin, end);
    default: return fill_elements<uint32_t>(fill, begin, end);
  }
}

uint64_t count_bytes(const command& what) {
  if (what.kind == command_kind::copy) return product(static_cast<const copy_command&>(what).copy.extent);
  if (what.kind != command_kind::fill) return 0;
  const sickle_fill& fill = static_cast<const fill_command&>(what).fill;
  return fill.count * fill.element_size;
}

}  // namespace

uint64_t count_units(const command& what) {
  if (what.kind == command_kind::launch) return product(static_cast<const launch_command&>(what).grid.group_count);
  return count_blocks(count_bytes(what));
}

void run_units(const command& what, uint64_t begin, uint64_t end) noexcept {
  if (what.kind == command_kind::launch) {
    const auto& launch = static_cast<const launch_command&>(what);
    return run_groups(launch.kernel->entry, launch.closure, launch.grid, begin, end);
  }
  const uint64_t first = begin * block_size, last = std::min(end * block_size, count_bytes(what));
  if (what.kind == command_kind::copy) copy_on_host(static_cast<const copy_command&>(what).copy, first, last);
  if (what.kind == command_kind::fill) fill_bytes(static_cast<const fill_command&>(what).fill, first, last);
}

}  // namespace sickle::plugin
