// Memory of every kind comes from the C library, where sanitizers and profilers see it.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "common/driver.hpp"
#include "host/machine.hpp"

namespace sickle::plugin {
namespace {

constexpr uint64_t widest_vector = 64;
constexpr uintptr_t huge_page_size = 2 << 20;

/// The block is not itself aligned to a huge page, or equal indices of all large arrays would share cache sets.
void prefer_huge_pages(void* block, uint64_t size) {
  const uintptr_t begin = (reinterpret_cast<uintptr_t>(block) + huge_page_size - 1) & -huge_page_size;
  const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + size) & -huge_page_size;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

}  // namespace

void* allocate(sickle_context /*context*/, sickle_device /*device*/, sickle_memory_kind /*kind*/, uint64_t size,
               uint64_t alignment) {
  const uint64_t capacity = this_machine().memory_size;
  void* block = nullptr;
  if (size > capacity || posix_memalign(&block, std::max(alignment, widest_vector), size) != 0) {
    fail(SICKLE_OUT_OF_MEMORY, "cannot allocate ", size, " bytes of the host's ", capacity);
  }
  prefer_huge_pages(block, size);
  return block;
}

void deallocate(sickle_context /*context*/, sickle_device /*device*/, sickle_memory_kind /*kind*/, void* pointer) {
  std::free(pointer);
}

}  // namespace sickle::plugin
