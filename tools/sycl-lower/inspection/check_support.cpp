// What checked kernels call. It is compiled to bitcode, and inlined where its arguments are constants.
#include "check_abi.hpp"

using namespace sickle::check;
using std::uint32_t;
using std::uint64_t;

namespace {

/// A refused read finds zeros, and a refused write is lost.
alignas(256) char nowhere[2][4096];

}  // namespace

extern "C" {

uint32_t __sickle_local_id(int axis);
uint32_t __sickle_local_size(int axis);
uint32_t __sickle_sub_group_id();
char* __sickle_local_memory();
char* __sickle_group_scratch();

const launch* sickle_check_start(work_item* item, const char* closure, const launch* const* slot, const char* frame_top,
                                 bool has_group) {
  *item = {};
  item->running = *slot;
  item->closure = closure;
  item->frame_top = frame_top;
  if (has_group) {
    item->local_memory = __sickle_local_memory();
    item->group_scratch = __sickle_group_scratch();
    item->linear_id = __sickle_local_id(0) +
                      __sickle_local_size(0) * (__sickle_local_id(1) + __sickle_local_size(1) * __sickle_local_id(2));
    item->sub_group = __sickle_sub_group_id();
    item->running->begin(item);
  }
  return *slot;
}

void sickle_check_finish(work_item* item) { item->running->finish(item); }
void sickle_check_barrier(work_item* item, site* where) { item->running->barrier(item, where); }
void sickle_check_exchange(work_item* item) { ++item->exchanges; }
void sickle_check_order(work_item* item, int order) { item->may_have_acquired |= order != 0; }

// These give null for an access that must not happen.

void* sickle_check_any(work_item* item, site* where, const void* base, void* address, uint64_t size) {
  return item->running->access(item, where, no_word, base, address, size);
}

void* sickle_check_captured(work_item* item, site* where, const void* base, void* address, uint64_t size,
                            const launch* running, uint32_t word, bool writes, bool is_atomic) {
  const reach& within = running->reaches[word];
  const uint64_t offset = reinterpret_cast<std::uintptr_t>(address) - within.first;
  if (offset < within.size && size <= within.size - offset) [[likely]] {
    __builtin_assume(within.storage != nullptr);
    char* const found = within.storage + offset;
    if (within.stamps == nullptr || is_atomic) return found;
    stamp_pair* const stamps = within.stamps + offset / 4;
    if (__builtin_constant_p(size) && size <= 4 && offset % 4 + size <= 4) {
      add_stamp(stamps->by_access[writes], running->stamp, ((1U << size) - 1) << offset % 4);
      return found;
    }
    if (__builtin_constant_p(size) && (size == 8 || size == 16) && offset % 4 == 0) {
      for (uint64_t index = 0; index < size / 4; ++index)
        add_stamp(stamps[index].by_access[writes], running->stamp, 15);
      return found;
    }
  }
  return running->access(item, where, word, base, address, size);
}

void* sickle_check_variable(work_item* item, site* where, const char* base, char* address, uint64_t size,
                            uint64_t extent) {
  const uint64_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base);
  if (offset <= extent && size <= extent - offset) [[likely]]
    return address;
  item->running->overran_variable(item, where, static_cast<std::int64_t>(offset), size, extent);
  return nullptr;
}

void* sickle_check_or_nowhere(void* found, bool writes) { return found != nullptr ? found : nowhere[writes]; }

}  // extern "C"
