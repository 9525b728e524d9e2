// What kernels that were lowered with the option `check` share with the checker of sycl-inspect.
#pragma once

#include <cstdint>

namespace sickle::check {

/// Where the pointer of an access came from, as far as the code shows.
enum class pointer_origin : std::uint8_t { unknown, closure, memory, local_memory };

/// One access or barrier in a kernel's code.
struct site {
  const char* file;
  std::uint32_t line;
  bool writes;
  bool is_atomic;
  pointer_origin origin;
  bool is_reported;
};

/// Which command last read, and which last wrote, four bytes of USM: its number, then a bit for each byte.
struct stamp_pair {
  std::uint32_t by_access[2];  ///< Indexed by site::writes.
};
inline constexpr unsigned stamp_bits = 4;

/// What may be accessed, with no further question, through the pointer in one word of a closure.
struct reach {
  std::uintptr_t first;
  std::uint64_t size;
  char* storage;       ///< Where the byte at `first` really is.
  stamp_pair* stamps;  ///< Null for a buffer. Otherwise `first` is a multiple of 4.
};
/// Later words have no reach.
inline constexpr std::uint32_t max_closure_words = 512;
inline constexpr std::uint32_t no_word = -1;

struct launch;

struct work_item {
  const launch* running;
  const char* closure;
  const char* frame_top;  ///< Its variables lie on the stack below this.
  const char* local_memory;
  const char* group_scratch;
  std::uint32_t linear_id;
  std::uint32_t sub_group;
  std::uint32_t exchanges;  ///< The barriers, shuffles and votes of its sub-group that it has passed.
  /// Since its last barrier it has used an atomic or a fence that may order it behind another work-item.
  bool may_have_acquired;

  // For the checker's own use.
  std::uint32_t phase;
  void* group;
};

struct launch {
  /// Returns where the bytes really are, or null after reporting a fault. A `size` of 0 is never a fault.
  void* (*access)(work_item* item, site* where, std::uint32_t word, const void* base, void* address,
                  std::uint64_t size);
  void (*overran_variable)(work_item* item, site* where, std::int64_t offset, std::uint64_t size, std::uint64_t extent);
  /// These three are called only by kernels with local memory or barriers. A group's work-items start in order.
  void (*begin)(work_item* item);
  void (*barrier)(work_item* item, site* where);
  void (*finish)(work_item* item);

  std::uint32_t stamp;
  const reach* reaches;
};

/// The closure is followed by a pointer to the launch.
constexpr std::uint64_t launch_offset(std::uint64_t closure_size) { return (closure_size + 7) / 8 * 8; }

/// Records an access of some of the four bytes. Not writing what is there keeps a shared line in every core's cache.
inline void add_stamp(std::uint32_t& cell, std::uint32_t stamp, std::uint32_t bytes) {
  const std::uint32_t old = __atomic_load_n(&cell, __ATOMIC_RELAXED);
  const std::uint32_t wanted = ((old ^ stamp) >> stamp_bits == 0 ? old : stamp) | bytes;
  if (wanted != old) __atomic_store_n(&cell, wanted, __ATOMIC_RELAXED);
}

}  // namespace sickle::check
