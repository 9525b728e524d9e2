// The checked device's memory. Every block has wide unused margins and, until addresses run out, addresses of its own.
// The program knows device memory by addresses that nothing may touch; kernels and copies translate them.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "../call_sites.hpp"
#include "tools/sycl-lower/inspection/check_abi.hpp"

namespace sickle::inspect {

struct block {
  /// As the program knows it. For USM, these two come to be exactly what it asked for.
  std::uintptr_t first = 0;
  uint64_t size = 0;
  sickle_memory_kind kind = SICKLE_MEMORY_DEVICE;
  bool is_usm = false;
  site_id made_at = 0;
  site_id freed_at = 0;
  uint64_t freed_when = 0;  ///< By ordering::tick.
  /// Commands after this one may not use it.
  std::atomic<command_number> last_allowed = UINT64_MAX;

  /// The latest commands that may have used it, of which none is ordered behind another. The checker guards it.
  std::vector<command_number> users;
  std::atomic<command_number> latest_user = 0;

  address_range slot;  ///< Offsets in the arena, with the margins.

  bool holds(std::uintptr_t address, uint64_t length) const {
    return address - first < size && length <= size - (address - first);
  }
  bool is_freed() const { return last_allowed != UINT64_MAX; }
};

class arena {
 public:
  /// Throws std::system_error.
  arena();

  /// Null if there is no room.
  block* allocate(sickle_memory_kind kind, uint64_t size);
  /// The block stays known, so that a later use of it can be named.
  void release(block& freed);

  /// The block whose slot holds the address, or null.
  block* find(std::uintptr_t address) const {
    return address - base_ < 2 * capacity ? blocks_[offset_of(address) / granule] : nullptr;
  }
  block* find(const void* address) const { return find(reinterpret_cast<std::uintptr_t>(address)); }
  bool is_device_address(std::uintptr_t address) const { return address - base_ < capacity; }

  /// Where the byte really is. Any address but one of device memory is that already.
  template <typename T>
  T* storage_of(T* address) const {
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    return reinterpret_cast<T*>(is_device_address(number) ? number + capacity : number);
  }
  check::stamp_pair* stamps_of(std::uintptr_t address) const {
    return reinterpret_cast<check::stamp_pair*>(base_ + 2 * capacity) + offset_of(address) / 4;
  }

 private:
  /// From base_ on lie the addresses of device memory, as many bytes of storage, and twice as many of stamps.
  static constexpr uint64_t capacity = uint64_t{1} << 42;
  static constexpr uint64_t granule = 64 << 10;

  uint64_t offset_of(std::uintptr_t address) const { return (address - base_) % capacity; }
  char* storage_at(uint64_t offset) const { return reinterpret_cast<char*>(base_ + capacity + offset); }
  void protect(const block& freed, int protection) const;

  std::uintptr_t base_;
  block** blocks_;

  std::mutex mutex_;
  uint64_t used_ = 0;
  std::deque<block> all_;
  std::multimap<uint64_t, block*> released_;  ///< By the size of their slots.
  std::deque<block*> protected_;
};

}  // namespace sickle::inspect
