// The function objects of reductions and group algorithms, and their identities.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>
#if __has_include(<bits/stl_function.h>)
#include <bits/stl_function.h>  // std::plus and its kin, without the containers that <functional> brings.
#else
#include <functional>
#endif

#include <sycl/detail/lanes.hpp>

namespace sycl {

// The very same templates, so that programs may pass either spelling.
using std::bit_and;
using std::bit_or;
using std::bit_xor;
using std::multiplies;
using std::plus;

namespace detail {

/// The smaller or the larger, element by element; x when neither is.
template <bool Larger, typename T>
constexpr T extreme(const T& x, const T& y) {
  if constexpr (!is_container<T>) {
    return (Larger ? x < y : y < x) ? y : x;
  } else {
    T result = x;
    SICKLE_FOR_LANES (i, lane_count<T>) result[i] = extreme<Larger>(x[i], y[i]);
    return result;
  }
}

}  // namespace detail

#define SICKLE_FUNCTION_OBJECT(name, Deduced, expression)                \
  template <typename T = void>                                           \
  struct name {                                                          \
    constexpr T operator()(const T& x, const T& y) const {               \
      using Result = T;                                                  \
      return static_cast<Result>(expression);                            \
    }                                                                    \
  };                                                                     \
  template <>                                                            \
  struct name<void> {                                                    \
    using is_transparent = void;                                         \
    template <typename T, typename U>                                    \
    constexpr auto operator()(const T& x, const U& y) const -> Deduced { \
      using Result = Deduced;                                            \
      return static_cast<Result>(expression);                            \
    }                                                                    \
  };
SICKLE_FUNCTION_OBJECT(logical_and, decltype(x && y), x&& y)
SICKLE_FUNCTION_OBJECT(logical_or, decltype(x || y), x || y)
SICKLE_FUNCTION_OBJECT(minimum, std::decay_t<decltype(true ? x : y)>, (detail::extreme<false, Result>(x, y)))
SICKLE_FUNCTION_OBJECT(maximum, std::decay_t<decltype(true ? x : y)>, (detail::extreme<true, Result>(x, y)))
#undef SICKLE_FUNCTION_OBJECT

namespace detail {

/// Whether Operation is Family<T> or Family<void>.
template <template <typename> class Family, typename Operation, typename T>
inline constexpr bool is_operation = std::is_same_v<Operation, Family<T>> || std::is_same_v<Operation, Family<void>>;

struct no_identity {};

/// The identity of one element of T, in a type that converts to the element's.
template <typename Operation, typename T>
constexpr auto element_identity() {
  using E = typename shape<T>::element;
  constexpr bool integral = std::is_integral_v<E>, boolean = std::is_same_v<E, bool>;
  constexpr bool number = std::is_arithmetic_v<E> || holds<E, reals>;
  constexpr bool smallest = is_operation<minimum, Operation, T>, largest = is_operation<maximum, Operation, T>;

  if constexpr ((number && is_operation<plus, Operation, T>) ||
                (integral && (is_operation<bit_or, Operation, T> || is_operation<bit_xor, Operation, T>)) ||
                (boolean && (is_operation<logical_or, Operation, T> || is_operation<std::logical_or, Operation, T>))) {
    return 0;
  } else if constexpr ((number && is_operation<multiplies, Operation, T>) ||
                       (boolean &&
                        (is_operation<logical_and, Operation, T> || is_operation<std::logical_and, Operation, T>))) {
    return 1;
  } else if constexpr (integral && is_operation<bit_and, Operation, T>) {
    return -1;
  } else if constexpr (integral && (smallest || largest)) {
    return smallest ? std::numeric_limits<E>::max() : std::numeric_limits<E>::lowest();
  } else if constexpr (number && (smallest || largest)) {
    return smallest ? std::numeric_limits<float>::infinity() : -std::numeric_limits<float>::infinity();
  } else {
    return no_identity{};
  }
}

template <typename Operation, typename T, typename Found = decltype(element_identity<Operation, T>())>
struct standard_identity {
  static constexpr T value = T(static_cast<element_t<T>>(element_identity<Operation, T>()));
};
template <typename Operation, typename T>
struct standard_identity<Operation, T, no_identity> : no_identity {};

}  // namespace detail

template <typename BinaryOperation, typename AccumulatorT>
struct known_identity : detail::standard_identity<std::remove_cv_t<BinaryOperation>, std::remove_cv_t<AccumulatorT>> {};

template <typename BinaryOperation, typename AccumulatorT>
inline constexpr AccumulatorT known_identity_v = known_identity<BinaryOperation, AccumulatorT>::value;

template <typename BinaryOperation, typename AccumulatorT>
struct has_known_identity
    : std::bool_constant<!std::is_base_of_v<detail::no_identity, known_identity<BinaryOperation, AccumulatorT>>> {};

template <typename BinaryOperation, typename AccumulatorT>
inline constexpr bool has_known_identity_v = has_known_identity<BinaryOperation, AccumulatorT>::value;

}  // namespace sycl
