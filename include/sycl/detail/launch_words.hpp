// A launch as numbered 64-bit words, of which libsycl and sycl-lower tell each other the bits that they know.
// In text, a fact is WORD:MASK:VALUE in hexadecimal, and commas join facts.
#pragma once

#include <cstddef>

namespace sycl::detail {

struct launch_words {
  static constexpr unsigned local_size = 0;   ///< Three, from axis 0.
  static constexpr unsigned group_count = 3;  ///< The same.
  /// Bit N: enough groups remain if each stands for N of those on axis 0. Bit 0: groups beyond the count do nothing.
  static constexpr unsigned merging = 6;
  /// Of the table of specialization constants: its size in bytes, and the word of the closure that points to it.
  static constexpr unsigned table_size = 7, table_pointer = 8;
  static constexpr unsigned closure = 9;

  constexpr explicit launch_words(std::size_t closure_size)
      : exclusive(closure + unsigned(closure_size + 7) / 8),
        local_memory(exclusive + (exclusive - closure + 63) / 64),
        table(local_memory + 1) {}

  /// A bit for each word of the closure, known only for pointers: no other points into the same allocation.
  unsigned exclusive;
  unsigned local_memory;  ///< In bytes.
  unsigned table;
};

}  // namespace sycl::detail
