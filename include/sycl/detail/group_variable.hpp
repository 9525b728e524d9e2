// Local memory that a kernel declares for itself.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/builtins.hpp>

namespace sycl::detail {

/// For kernels that the host compiler builds. It tells the places of a line apart by its own return address.
SICKLE_API void* host_group_variable(const void* key, int line, std::size_t size);
/// Whether the object lies in the image of a program or library.
SICKLE_API bool is_static(const void* object);

/// A work-group's storage for the variable that `key` names. A null key stands for the place of the call, in the first
/// caller that is not always_inline. sycl++ turns it into an offset from __sickle_local_memory().
extern "C" __attribute__((always_inline)) inline void* __sickle_group_variable(const void* key, std::size_t size,
                                                                               std::size_t /*alignment*/, int line) {
  return host_group_variable(key, line, size);
}

inline constexpr std::size_t max_group_variable_alignment = 128;

/// No number converts to it, so a constructor that has one as a default argument converts from none.
enum class source_line : int {};

template <typename T>
__attribute__((always_inline)) inline T* group_variable(const void* key, int line) {
  static_assert(std::is_trivially_destructible_v<T>, "nothing destroys an object in local memory");
  static_assert(alignof(T) <= max_group_variable_alignment, "local memory cannot be aligned to more than 128 bytes");
  return static_cast<T*>(__sickle_group_variable(key, sizeof(T), alignof(T), line));
}

}  // namespace sycl::detail
