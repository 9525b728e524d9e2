// The opportunistic_group of sycl_ext_oneapi_non_uniform_groups. It may hold any of the work-items that happen to run
// together, and here it holds only the caller.
#pragma once

#include <sycl/group_functions.hpp>

namespace sycl {
namespace ext::oneapi::experimental {

class opportunistic_group {
 public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

#define SICKLE_GROUP_QUERIES(level)                                     \
  id_type get_##level##_id() const noexcept { return 0; }               \
  range_type get_##level##_range() const noexcept { return 1; }         \
  linear_id_type get_##level##_linear_id() const noexcept { return 0; } \
  linear_id_type get_##level##_linear_range() const noexcept { return 1; }
  SICKLE_GROUP_QUERIES(group)
  SICKLE_GROUP_QUERIES(local)
#undef SICKLE_GROUP_QUERIES
  bool leader() const noexcept { return true; }
};

namespace this_kernel {
inline opportunistic_group get_opportunistic_group() { return {}; }
}  // namespace this_kernel

}  // namespace ext::oneapi::experimental

template <>
struct is_group<ext::oneapi::experimental::opportunistic_group> : std::true_type {};

template <>
struct detail::collectives_of<ext::oneapi::experimental::opportunistic_group> {
  using type = collectives_of;

  static std::uint32_t rank() { return 0; }
  static std::uint32_t size() { return 1; }
  static void barrier() {}
  static bool any(bool vote) { return vote; }

  template <typename T>
  static T broadcast(const T& value, std::uint32_t /*source*/) {
    return value;
  }
  template <typename T, typename Combine>
  static T reduce(const T& value, const Combine& /*combine*/) {
    return value;
  }
  template <bool Inclusive, bool Chained, typename T, typename Combine>
  static T scan(const T& value, maybe<T>& carry, const Combine& combine) {
    const maybe<T> before = carry, after = combine(carry, maybe<T>(value));
    if constexpr (Chained) carry = after;
    return Inclusive ? after.value : before.value;
  }
};

}  // namespace sycl
