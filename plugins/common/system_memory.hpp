// Memory for devices that are the host's processor. It comes from the C library, where sanitizers and profilers see it.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "common/error.hpp"

namespace sickle::plugin {

/// To be given back with std::free. `capacity` is how much memory the host has.
inline void* allocate_system_memory(uint64_t size, uint64_t alignment, uint64_t capacity) {
  constexpr uint64_t widest_vector = 64;
  void* block = nullptr;
  if (size > capacity || posix_memalign(&block, std::max(alignment, widest_vector), size) != 0) {
    fail(SICKLE_OUT_OF_MEMORY, "cannot allocate ", size, " bytes of the host's ", capacity);
  }
  // The block is not itself aligned to a huge page, or equal indices of all large arrays would share cache sets.
  constexpr uintptr_t huge_page_size = 2 << 20;
  const uintptr_t begin = (reinterpret_cast<uintptr_t>(block) + huge_page_size - 1) & -huge_page_size;
  const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + size) & -huge_page_size;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
  return block;
}

}  // namespace sickle::plugin
