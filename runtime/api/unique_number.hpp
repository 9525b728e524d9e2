// Identities for objects that have no address of their own.
#pragma once

#include <atomic>
#include <cstdint>

namespace sycl::detail {

/// Never 0. Each thread takes numbers in blocks, so that threads share no cache line.
inline std::uint64_t unique_number() {
  constexpr std::uint64_t block = 1 << 16;
  static std::atomic<std::uint64_t> next_block{block};
  thread_local std::uint64_t next = 0;
  if (next % block == 0) next = next_block.fetch_add(block, std::memory_order_relaxed);
  return next++;
}

}  // namespace sycl::detail
