#include "arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <system_error>

namespace sickle::inspect {
namespace {

constexpr uint64_t widest_margin = 1 << 30;
constexpr uint64_t huge_page_size = 2 << 20;
/// Each protected block splits a mapping, and Linux allows a process about 65,000.
constexpr std::size_t max_protected = 8192;

void* reserve(uint64_t size) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    throw std::system_error{errno, std::generic_category(),
                            "checking needs 16 TiB of addresses (see ulimit -v and vm.overcommit_memory)"};
  madvise(start, size, MADV_DONTDUMP);
  madvise(start, size, MADV_NOHUGEPAGE);
  return start;
}

}  // namespace

arena::arena()
    : base_(reinterpret_cast<std::uintptr_t>(reserve(4 * capacity))),
      blocks_(static_cast<block**>(reserve(capacity / granule * sizeof(void*)))) {
  mprotect(reinterpret_cast<void*>(base_), capacity, PROT_NONE);
}

block* arena::allocate(sickle_memory_kind kind, uint64_t size) {
  if (size > capacity / 4) return nullptr;
  const uint64_t margin = (std::min(size, widest_margin) / granule + 1) * granule;
  const uint64_t length = 2 * margin + (size + granule - 1) / granule * granule;

  const std::scoped_lock lock{mutex_};
  address_range slot{used_, used_ + length};
  if (slot.end <= capacity) {
    used_ = slot.end;
  } else {
    const auto reused = released_.lower_bound(length);
    if (reused == released_.end()) return nullptr;
    block* const old = released_.extract(reused).mapped();
    if (std::erase(protected_, old) != 0) protect(*old, PROT_READ | PROT_WRITE);
    slot = old->slot;
  }

  block& made = all_.emplace_back();
  // Equal indices of all blocks would otherwise share cache sets.
  const uint64_t offset = slot.begin + margin + all_.size() % 15 * 256;
  made.first = base_ + offset + (kind == SICKLE_MEMORY_DEVICE ? 0 : capacity);
  made.size = size;
  made.kind = kind;
  made.slot = slot;
  std::fill(blocks_ + slot.begin / granule, blocks_ + slot.end / granule, &made);
  if (size >= 2 * huge_page_size) {
    madvise(storage_at(slot.begin), length, MADV_HUGEPAGE);
    madvise(stamps_of(base_ + slot.begin), 2 * length, MADV_HUGEPAGE);
  }
  return &made;
}

void arena::protect(const block& freed, int protection) const {
  mprotect(storage_at(freed.slot.begin), freed.slot.end - freed.slot.begin, protection);
}

void arena::release(block& freed) {
  const uint64_t length = freed.slot.end - freed.slot.begin;
  for (const int advice : {MADV_DONTNEED, MADV_NOHUGEPAGE}) {
    madvise(storage_at(freed.slot.begin), length, advice);
    madvise(stamps_of(base_ + freed.slot.begin), 2 * length, advice);
  }
  const std::scoped_lock lock{mutex_};
  released_.emplace(length, &freed);
  if (freed.kind == SICKLE_MEMORY_DEVICE) return;
  protect(*protected_.emplace_back(&freed), PROT_NONE);
  if (protected_.size() <= max_protected) return;
  protect(*protected_.front(), PROT_READ | PROT_WRITE);
  protected_.pop_front();
}

}  // namespace sickle::inspect
