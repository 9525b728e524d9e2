// Maps and guards fiber stacks.
#include "host/fiber_stack.hpp"

#include <sys/mman.h>

#include <atomic>

#include "common/error.hpp"

namespace sickle::plugin {
namespace {

constexpr std::size_t page_size = 4096;
constexpr std::size_t mapping_size = page_size + fiber_stack::usable_size + 2 * page_size;

/// MADV_GUARD_INSTALL, from Linux 6.13, which guards a page without splitting its mapping.
constexpr int install_guard = 102;
/// Before that, each guard takes two of the 65,530 mappings that a process may have. Leave half for the program.
constexpr int max_split_mappings = 16'000;
std::atomic<int> split_mappings;

}  // namespace

fiber_stack::fiber_stack() {
  void* mapping = mmap(nullptr, mapping_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) {
    fail(SICKLE_OUT_OF_MEMORY, "no address space is left for a work-item's stack; use smaller work-groups");
  }
  mapping_ = static_cast<std::byte*>(mapping);
  madvise(mapping, mapping_size, MADV_NOHUGEPAGE);
  if (madvise(mapping, page_size, install_guard) != 0 && split_mappings < max_split_mappings) {
    splits_mapping_ = mprotect(mapping, page_size, PROT_NONE) == 0;
    split_mappings += splits_mapping_;
  }
  // Work-items suspend at equal depths; staggered tops keep their frames in different cache sets.
  static std::atomic<std::size_t> stacks;
  top_ = mapping_ + mapping_size - stacks++ * 320 % page_size;
}

fiber_stack::~fiber_stack() {
  munmap(mapping_, mapping_size);
  split_mappings -= splits_mapping_;
}

}  // namespace sickle::plugin
