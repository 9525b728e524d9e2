// The algorithms that a work-group or a sub-group runs together: votes, shuffles, reductions and scans.
#pragma once

#include <sycl/functional.hpp>
#include <sycl/group_functions.hpp>

namespace sycl {
namespace detail {

template <typename Group, typename T>
using if_sub_group_moves = std::enable_if_t<std::is_same_v<std::decay_t<Group>, sub_group>, if_group_moves<Group, T>>;

template <typename Pointer>
using pointee = std::remove_cv_t<std::remove_reference_t<decltype(*std::declval<Pointer>())>>;

template <typename Operation, typename T>
constexpr T scan_identity() {
  static_assert(has_known_identity_v<Operation, T>,
                "this operation has no known identity for this type: give the exclusive scan an initial value");
  return known_identity_v<Operation, T>;
}

// The joint algorithms open with a barrier, since a work-item reads elements that another may just have written.

template <typename Team, bool Wanted, typename Pointer, typename Predicate>
bool joint_find(Pointer first, Pointer last, Predicate& predicate) {
  Team::barrier();
  bool found = false;
  for (std::ptrdiff_t i = Team::rank(); i < last - first && !found; i += Team::size()) {
    found = static_cast<bool>(predicate(first[i])) == Wanted;
  }
  return Team::any(found);
}

template <typename Team, typename T, typename Pointer, typename Operation>
maybe<T> joint_reduce(Pointer first, Pointer last, const combiner<T, Operation>& combine) {
  Team::barrier();
  maybe<T> own;
  if (std::ptrdiff_t i = Team::rank(); i < last - first) {
    T total = static_cast<T>(first[i]);
    while ((i += Team::size()) < last - first) total = combine(total, static_cast<T>(first[i]));
    own = total;
  }
  return Team::reduce(own, combine);
}

template <typename Team, bool Inclusive, typename T, typename In, typename Out, typename Operation>
Out joint_scan(In first, In last, Out result, maybe<T> carry, const Operation& operation) {
  const combiner<T, Operation> combine{operation};
  const std::ptrdiff_t count = last - first;
  Team::barrier();
  for (std::ptrdiff_t tile = 0; tile < count; tile += Team::size()) {
    // Work-items past the end come last in the scan, so what they offer reaches no result.
    const std::ptrdiff_t i = tile + Team::rank();
    T value = static_cast<T>(first[smaller(i, count - 1)]);
    if constexpr (has_known_identity_v<Operation, T>) {
      if (i >= count) value = known_identity_v<Operation, T>;
    }
    value = Team::template scan<Inclusive, true>(value, carry, combine);
    if (i < count) result[i] = static_cast<pointee<Out>>(value);
  }
  Team::barrier();
  return result + count;
}

template <typename Team, bool Inclusive, typename T, typename Operation>
T scan_over(const T& value, maybe<T> carry, const Operation& operation) {
  return Team::template scan<Inclusive, false>(value, carry, combiner<T, Operation>{operation});
}

}  // namespace detail

// A vote looks for a work-item or an element whose predicate is `wanted`, and answers `if_found` when there is one.
#define SICKLE_VOTE(name, wanted, if_found)                                                                        \
  template <typename Group>                                                                                        \
  detail::if_group<Group, bool> name##_of_group(Group /*g*/, bool predicate) {                                     \
    return detail::collectives<Group>::any(predicate == wanted) == if_found;                                       \
  }                                                                                                                \
  template <typename Group, typename T, typename Predicate>                                                        \
  detail::if_group<Group, bool> name##_of_group(Group g, T x, Predicate predicate) {                               \
    return sycl::name##_of_group(g, static_cast<bool>(predicate(x)));                                              \
  }                                                                                                                \
  template <typename Group, typename Pointer, typename Predicate>                                                  \
  detail::if_group<Group, bool> joint_##name##_of(Group /*g*/, Pointer first, Pointer last, Predicate predicate) { \
    return detail::joint_find<detail::collectives<Group>, wanted>(first, last, predicate) == if_found;             \
  }
SICKLE_VOTE(any, true, true)
SICKLE_VOTE(all, false, false)
SICKLE_VOTE(none, true, false)
#undef SICKLE_VOTE

template <typename Group, typename T>
detail::if_sub_group_moves<Group, T> shift_group_left(Group g, T x, sub_group::linear_id_type delta = 1) {
  // Past the end the value is unspecified. Programs ported from CUDA expect the work-item's own.
  const std::uint32_t lane = g.get_local_linear_id();
  return detail::shuffle(x, delta < detail::__sickle_sub_group_max_size() - lane ? lane + delta : lane);
}

template <typename Group, typename T>
detail::if_sub_group_moves<Group, T> shift_group_right(Group g, T x, sub_group::linear_id_type delta = 1) {
  const std::uint32_t lane = g.get_local_linear_id();
  return detail::shuffle(x, delta <= lane ? lane - delta : lane);
}

template <typename Group, typename T>
detail::if_sub_group_moves<Group, T> permute_group_by_xor(Group g, T x, sub_group::linear_id_type mask) {
  return detail::shuffle(x, g.get_local_linear_id() ^ mask);
}

template <typename Group, typename T>
detail::if_sub_group_moves<Group, T> select_from_group(Group /*g*/, T x, sub_group::id_type remote_local_id) {
  return detail::shuffle(x, static_cast<std::uint32_t>(remote_local_id[0]));
}

template <typename Group, typename T, typename Operation>
detail::if_group<Group, T> reduce_over_group(Group /*g*/, T x, Operation operation) {
  if constexpr (std::is_same_v<detail::collectives<Group>, detail::work_group_collectives> && std::is_arithmetic_v<T> &&
                (sizeof(T) == 4 || sizeof(T) == 8) &&
                (std::is_same_v<Operation, plus<>> || std::is_same_v<Operation, plus<T>>)) {
    if (T sum = x; detail::__sickle_group_sum(&sum, sizeof(T), std::is_floating_point_v<T>)) return sum;
  }
  return detail::collectives<Group>::reduce(x, detail::combiner<T, Operation>{operation});
}

template <typename Group, typename V, typename T, typename Operation>
detail::if_group<Group, T> reduce_over_group(Group g, V x, T init, Operation operation) {
  return static_cast<T>(operation(init, sycl::reduce_over_group(g, static_cast<T>(x), operation)));
}

template <typename Group, typename Pointer, typename T, typename Operation>
detail::if_group<Group, T> joint_reduce(Group /*g*/, Pointer first, Pointer last, T init, Operation operation) {
  const detail::combiner<T, Operation> combine{operation};
  return combine(detail::maybe<T>(init), detail::joint_reduce<detail::collectives<Group>>(first, last, combine)).value;
}

/// An empty range gives the identity where that is known, and else an unspecified value.
template <typename Group, typename Pointer, typename Operation>
detail::if_group<Group, detail::pointee<Pointer>> joint_reduce(Group /*g*/, Pointer first, Pointer last,
                                                               Operation operation) {
  using T = detail::pointee<Pointer>;
  const auto total =
      detail::joint_reduce<detail::collectives<Group>>(first, last, detail::combiner<T, Operation>{operation});
  if constexpr (has_known_identity_v<Operation, T>) {
    if (!total.present) return known_identity_v<Operation, T>;
  }
  return total.value;
}

template <typename Group, typename V, typename T, typename Operation>
detail::if_group<Group, T> exclusive_scan_over_group(Group /*g*/, V x, T init, Operation operation) {
  return detail::scan_over<detail::collectives<Group>, false, T>(static_cast<T>(x), init, operation);
}

template <typename Group, typename T, typename Operation>
detail::if_group<Group, T> exclusive_scan_over_group(Group g, T x, Operation operation) {
  return sycl::exclusive_scan_over_group(g, x, detail::scan_identity<Operation, T>(), operation);
}

template <typename Group, typename V, typename T, typename Operation>
detail::if_group<Group, T> inclusive_scan_over_group(Group /*g*/, V x, Operation operation, T init) {
  return detail::scan_over<detail::collectives<Group>, true, T>(static_cast<T>(x), init, operation);
}

template <typename Group, typename T, typename Operation>
detail::if_group<Group, T> inclusive_scan_over_group(Group /*g*/, T x, Operation operation) {
  return detail::scan_over<detail::collectives<Group>, true>(x, detail::maybe<T>(), operation);
}

template <typename Group, typename In, typename Out, typename T, typename Operation>
detail::if_group<Group, Out> joint_exclusive_scan(Group /*g*/, In first, In last, Out result, T init,
                                                  Operation operation) {
  return detail::joint_scan<detail::collectives<Group>, false, T>(first, last, result, init, operation);
}

template <typename Group, typename In, typename Out, typename Operation>
detail::if_group<Group, Out> joint_exclusive_scan(Group g, In first, In last, Out result, Operation operation) {
  return sycl::joint_exclusive_scan(g, first, last, result, detail::scan_identity<Operation, detail::pointee<Out>>(),
                                    operation);
}

template <typename Group, typename In, typename Out, typename T, typename Operation>
detail::if_group<Group, Out> joint_inclusive_scan(Group /*g*/, In first, In last, Out result, Operation operation,
                                                  T init) {
  return detail::joint_scan<detail::collectives<Group>, true, T>(first, last, result, init, operation);
}

template <typename Group, typename In, typename Out, typename Operation>
detail::if_group<Group, Out> joint_inclusive_scan(Group /*g*/, In first, In last, Out result, Operation operation) {
  return detail::joint_scan<detail::collectives<Group>, true>(first, last, result,
                                                              detail::maybe<detail::pointee<Out>>(), operation);
}

}  // namespace sycl
