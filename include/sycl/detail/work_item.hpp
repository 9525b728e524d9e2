// Where the running work-item is, in SYCL's terms. The built-ins count axes from SYCL's last dimension.
#pragma once

#include <cstdint>

#include <sycl/detail/builtins.hpp>
#include <sycl/id.hpp>

// For a loop of few turns. Unrolled, it would set the whole kernel's register count, and so how many groups a GPU runs
// at once.
#ifdef __clang__
#define SICKLE_SHORT_LOOP _Pragma("nounroll")
#else
#define SICKLE_SHORT_LOOP
#endif

namespace sycl::detail {

// A macro, since a kernel image holds direct calls of built-ins only.
#define SICKLE_BY_DIMENSION(Index, name, builtin)  \
  template <int Dimensions>                        \
  Index<Dimensions> name() {                       \
    if constexpr (Dimensions == 1)                 \
      return {builtin(0)};                         \
    else if constexpr (Dimensions == 2)            \
      return {builtin(1), builtin(0)};             \
    else                                           \
      return {builtin(2), builtin(1), builtin(0)}; \
  }
SICKLE_BY_DIMENSION(id, local_id, __sickle_local_id)
SICKLE_BY_DIMENSION(range, local_size, __sickle_local_size)
SICKLE_BY_DIMENSION(id, group_id, __sickle_group_id)
SICKLE_BY_DIMENSION(range, group_count, __sickle_group_count)
#undef SICKLE_BY_DIMENSION

/// Lets sycl-lower leave out the loops over the axes that a kernel lacks. It looks for this at the kernel's very start.
template <int Dimensions>
void assume_dimensions() {
#ifdef __SYCL_SINGLE_SOURCE__
  if (!__sickle_on_device() || !__sickle_runs_in_chunks()) return;
  const std::uint32_t height = __sickle_local_size(1), depth = __sickle_local_size(2);
  if constexpr (Dimensions < 2) __builtin_assume(height == 1);
  if constexpr (Dimensions < 3) __builtin_assume(depth == 1);
#endif
}

inline std::uint32_t local_linear_id() {
  return (__sickle_local_id(2) * __sickle_local_size(1) + __sickle_local_id(1)) * __sickle_local_size(0) +
         __sickle_local_id(0);
}
inline std::uint32_t local_linear_size() {
  return __sickle_local_size(2) * __sickle_local_size(1) * __sickle_local_size(0);
}

inline std::size_t group_linear_id() {
  return (__sickle_group_id(2) * __sickle_group_count(1) + __sickle_group_id(1)) * __sickle_group_count(0) +
         __sickle_group_id(0);
}
inline std::size_t group_linear_count() {
  return __sickle_group_count(2) * __sickle_group_count(1) * __sickle_group_count(0);
}

template <typename T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

}  // namespace sycl::detail
