// is_group, group_barrier and group_broadcast.
#pragma once

#include <sycl/detail/collectives.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

template <typename T>
struct is_group : std::false_type {};
template <int Dimensions>
struct is_group<group<Dimensions>> : std::true_type {};
template <>
struct is_group<sub_group> : std::true_type {};

template <typename T>
inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <typename Group, typename Result>
using if_group = std::enable_if_t<is_group_v<std::decay_t<Group>>, Result>;

template <typename Group, typename T>
using if_group_moves = std::enable_if_t<std::is_trivially_copyable_v<T>, if_group<Group, T>>;

template <typename Group>
struct collectives_of
    : std::conditional<Group::fence_scope == memory_scope::sub_group, sub_group_collectives, work_group_collectives> {};
template <typename Group>
using collectives = typename collectives_of<std::decay_t<Group>>::type;

}  // namespace detail

template <typename Group>
detail::if_group<Group, void> group_barrier(Group /*g*/, memory_scope scope = std::decay_t<Group>::fence_scope) {
  const bool wider = scope > std::decay_t<Group>::fence_scope;
  if (wider) detail::__sickle_fence(detail::order_release, static_cast<int>(scope));
  detail::collectives<Group>::barrier();
  if (wider) detail::__sickle_fence(detail::order_acquire, static_cast<int>(scope));
}

template <typename Group, typename T>
detail::if_group_moves<Group, T> group_broadcast(Group /*g*/, T x,
                                                 typename std::decay_t<Group>::linear_id_type local_linear_id = 0) {
  return detail::collectives<Group>::broadcast(x, static_cast<std::uint32_t>(local_linear_id));
}

template <typename Group, typename T>
detail::if_group_moves<Group, T> group_broadcast(Group g, T x, typename std::decay_t<Group>::id_type local_id) {
  return detail::collectives<Group>::broadcast(
      x, static_cast<std::uint32_t>(detail::linearize(local_id, g.get_local_range())));
}

}  // namespace sycl
