// What is known of a set of launches, bit by bit. Pure functions; <sycl/detail/launch_words.hpp> numbers the words.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sycl/detail/launch_words.hpp>

#include "runtime/kernels/geometry.hpp"

namespace sycl::detail {

/// An allocation or a buffer. Its end belongs to it, as a pointer there may reach back.
struct address_range {
  std::uintptr_t first;
  std::uintptr_t last;

  bool holds(std::uintptr_t address) const { return address >= first && address <= last; }
};

/// One launch, once its closure is captured.
struct launch_view {
  const launch_geometry& geometry;
  std::string_view closure;
  std::span<const std::uint32_t> pointer_offsets;
  std::span<const address_range> buffers;
  std::optional<address_range> (*find_allocation)(std::uintptr_t address);
  std::string_view table;  ///< Of specialization constants; often empty.
  const void* table_address;
  std::uint64_t merging;
  std::uint64_t local_memory_size = 0;

  /// Bits outside `mask` may be anything.
  std::uint64_t word(unsigned index, std::uint64_t mask) const;

 private:
  std::uintptr_t pointer_at(std::size_t offset) const;
  bool is_exclusive(std::size_t offset) const;
};

/// The word launch_words::merging. Merged work-items must still fill `compute_units`, unless that is 0.
std::uint64_t merging_word(const launch_geometry& geometry, launch_kind kind, std::uint64_t compute_units);

class launch_facts {
 public:
  launch_facts() = default;
  /// All that another launch, in any run of the program, might have in common with this one.
  explicit launch_facts(const launch_view& launch);
  /// Nothing for a text that to_text() did not write.
  static std::optional<launch_facts> from_text(std::string_view list);
  std::string to_text() const;

  bool hold_for(const launch_view& launch) const;
  bool follow_from(const launch_facts& others) const;

  /// Each forgets the bits that its argument contradicts.
  void include(const launch_view& launch);
  void include(const launch_facts& others);

 private:
  struct fact {
    unsigned word;
    std::uint64_t mask;
    std::uint64_t value;

    void forget(std::uint64_t bits) {
      mask &= ~bits;
      value &= mask;
    }
  };

  fact find(unsigned word) const;

  std::vector<fact> facts_;  ///< By word, so the costly ones, on aliasing, come late.
};

}  // namespace sycl::detail
