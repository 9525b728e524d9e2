// The device built-ins: all that a kernel needs from its target.
// The bodies here serve kernels that the host compiler builds. In a kernel image the compiler drops the body of every
// function named __sickle_*, and sycl-lower maps the name to the target's instructions. Axis 0 varies fastest.
#pragma once

#include <sycl/detail/host_abi.h>
#include <sycl/detail/export.hpp>

namespace sycl::detail {

struct host_work_item {
  sickle_host_group* group;
  uint32_t linear_id;
  uint32_t local_id[3];
  mutable bool has_group_variables = false;
};

/// The work-item that this thread is running.
SICKLE_API extern __thread const host_work_item* current_work_item;

/// Makes a call during which other work-items run on this thread.
template <typename Function, typename... Arguments>
auto suspend_work_item(Function sickle_host_group::* call, Arguments... arguments) {
  struct resumer {
    const host_work_item* self;
    ~resumer() { current_work_item = self; }
  } const resume{current_work_item};
  return (resume.self->group->*call)(resume.self->group, resume.self->linear_id, arguments...);
}

// The values of the `order`, `scope` and `operation` arguments below. Orders and scopes are numbered as
// sycl::memory_order and sycl::memory_scope are. A value that is not constant after inlining counts as the strongest.
enum builtin_order : int { order_relaxed, order_acquire, order_release, order_acq_rel, order_seq_cst };
enum builtin_scope : int { scope_work_item, scope_sub_group, scope_work_group, scope_device, scope_system };
enum builtin_space : int { space_global, space_local, space_private };
/// Always constant after inlining. Floating-point types take add, min and max.
enum builtin_operation : int {
  atomic_op_exchange,
  atomic_op_add,
  atomic_op_and,
  atomic_op_or,
  atomic_op_xor,
  atomic_op_min,
  atomic_op_max,
  atomic_op_signed_min,
  atomic_op_signed_max
};

template <typename T, typename Update>
T host_atomic_update(T* address, Update update) {
  T seen;
  __atomic_load(address, &seen, __ATOMIC_RELAXED);
  for (;;) {
    T wanted = update(seen);
    if (__atomic_compare_exchange(address, &seen, &wanted, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) return seen;
  }
}

template <typename Signed, typename T>
T host_atomic_integer(T* address, int operation, T value) {
  switch (operation) {
    case atomic_op_exchange: return __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST);
    case atomic_op_add: return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);
    case atomic_op_and: return __atomic_fetch_and(address, value, __ATOMIC_SEQ_CST);
    case atomic_op_or: return __atomic_fetch_or(address, value, __ATOMIC_SEQ_CST);
    case atomic_op_xor: return __atomic_fetch_xor(address, value, __ATOMIC_SEQ_CST);
    default:
      return host_atomic_update(address, [=](T seen) {
        const bool below = operation >= atomic_op_signed_min ? Signed(value) < Signed(seen) : value < seen;
        return below == (operation == atomic_op_min || operation == atomic_op_signed_min) ? value : seen;
      });
  }
}

template <typename T>
T host_atomic_floating(T* address, int operation, T value) {
  return host_atomic_update(address, [=](T seen) {
    if (operation == atomic_op_add) return seen + value;
    return __builtin_isnan(seen) || (operation == atomic_op_min ? value < seen : value > seen) ? value : seen;
  });
}

extern "C" {

/// True in a kernel image. Folded before reachability is decided, so a branch on it may hide host-only code.
inline bool __sickle_on_device() { return false; }
/// True where one thread runs a whole work-group, so that a work-item should take a contiguous chunk of a range.
inline bool __sickle_runs_in_chunks() { return true; }
/// Says that the iterations of the innermost loop around the call are distinct work-items. With a
/// `shares_variables` of 1 the variables from outside the loop are their local memory; with 0 they may take turns with
/// them.
inline void __sickle_independent_iteration(int /*shares_variables*/) {}
[[noreturn]] inline void __sickle_trap() { __builtin_trap(); }

inline uint32_t __sickle_local_id(int axis) { return current_work_item->local_id[axis]; }
inline uint32_t __sickle_local_size(int axis) { return current_work_item->group->local_size[axis]; }
inline uint64_t __sickle_group_id(int axis) { return current_work_item->group->group_id[axis]; }
inline uint64_t __sickle_group_count(int axis) { return current_work_item->group->group_count[axis]; }

/// The size of a full sub-group. Sub-groups hold consecutive linear ids, and any of them may be smaller.
inline uint32_t __sickle_sub_group_max_size() { return current_work_item->group->sub_group_size; }
inline uint32_t __sickle_sub_group_id() { return current_work_item->linear_id / __sickle_sub_group_max_size(); }
inline uint32_t __sickle_sub_group_lane() { return current_work_item->linear_id % __sickle_sub_group_max_size(); }
inline uint32_t __sickle_sub_group_count() {
  return (current_work_item->group->item_count - 1) / __sickle_sub_group_max_size() + 1;
}
inline uint32_t __sickle_sub_group_size() {
  const uint32_t full = __sickle_sub_group_max_size();
  const uint32_t left = current_work_item->group->item_count - __sickle_sub_group_id() * full;
  return left < full ? left : full;
}

/// False only if the pointer is known to point elsewhere. GPUs always know; other targets do where its origin shows.
inline bool __sickle_may_point_to(const void* /*pointer*/, int /*builtin_space*/) { return true; }

/// The launch's local memory, aligned to 128 bytes.
inline void* __sickle_local_memory() { return current_work_item->group->local_memory; }
/// SICKLE_GROUP_SCRATCH_SIZE more bytes of it, which cost nothing in a kernel that does not ask.
inline void* __sickle_group_scratch() { return current_work_item->group->group_scratch; }

/// Barriers order local and global memory among the work-items that meet.
inline void __sickle_group_barrier() { suspend_work_item(&sickle_host_group::group_barrier); }
inline void __sickle_sub_group_barrier() { suspend_work_item(&sickle_host_group::sub_group_barrier); }

/// The whole work-group calls this together. A target that has a sum of its own replaces each number of 4 or 8 bytes
/// with the group's total; the others answer false.
inline bool __sickle_group_sum(void* /*number*/, int /*size*/, bool /*is_floating*/) { return false; }

/// The whole sub-group calls these together. A source lane that does not exist gives an unspecified value.
inline uint32_t __sickle_shuffle_u32(uint32_t value, uint32_t source_lane) {
  return uint32_t(suspend_work_item(&sickle_host_group::shuffle, uint64_t{value}, source_lane));
}
inline uint64_t __sickle_shuffle_u64(uint64_t value, uint32_t source_lane) {
  return suspend_work_item(&sickle_host_group::shuffle, value, source_lane);
}
inline uint64_t __sickle_ballot(uint32_t predicate) { return suspend_work_item(&sickle_host_group::ballot, predicate); }

inline void __sickle_fence(int order, int /*scope*/) {
  if (order != order_relaxed) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

// Compare-and-swap and read-modify-write return the value that they found.
#define SICKLE_INTEGER_ATOMICS(suffix, T, Signed)                                                           \
  inline T __sickle_atomic_load_##suffix(const T* address, int /*order*/, int /*scope*/) {                  \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                         \
  inline void __sickle_atomic_store_##suffix(T* address, T value, int /*order*/, int /*scope*/) {           \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                     \
  }                                                                                                         \
  inline T __sickle_atomic_cas_##suffix(T* address, T expected, T desired, int /*order*/, int /*scope*/) {  \
    __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);    \
    return expected;                                                                                        \
  }                                                                                                         \
  inline T __sickle_atomic_rmw_##suffix(T* address, int operation, T value, int /*order*/, int /*scope*/) { \
    return host_atomic_integer<Signed>(address, operation, value);                                          \
  }
SICKLE_INTEGER_ATOMICS(u32, uint32_t, int32_t)
SICKLE_INTEGER_ATOMICS(u64, uint64_t, int64_t)
#undef SICKLE_INTEGER_ATOMICS

inline float __sickle_atomic_rmw_f32(float* address, int operation, float value, int /*order*/, int /*scope*/) {
  return host_atomic_floating(address, operation, value);
}
inline double __sickle_atomic_rmw_f64(double* address, int operation, double value, int /*order*/, int /*scope*/) {
  return host_atomic_floating(address, operation, value);
}

}  // extern "C"

}  // namespace sycl::detail

namespace sycl::ext::sickle {

/// True in code that sycl++ compiled for a device. A branch on it may hide code that kernels cannot hold.
__attribute__((always_inline)) inline bool on_device() { return detail::__sickle_on_device(); }

}  // namespace sycl::ext::sickle
