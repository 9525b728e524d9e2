// The operators of vec, its swizzles and marray.
// They are free templates that only argument-dependent lookup finds. That acts like hidden friends, but naming a
// container type does not declare a hundred functions.
#pragma once

#include <sycl/detail/lanes.hpp>

namespace sycl::detail {

/// Whether a T can be the other operand of a Container.
template <typename Container, typename T>
constexpr bool goes_with() {
  if constexpr (!is_container<Container>) {
    return false;
  } else if constexpr (std::is_same_v<Container, plain_t<T>>) {
    return true;
  } else {
    return std::is_convertible_v<const T&, element_t<Container>> || std::is_convertible_v<const T&, Container>;
  }
}

template <typename A, typename B, typename Left = plain_t<A>, typename Right = plain_t<B>>
struct common_container : std::enable_if<goes_with<Left, B>() || goes_with<Right, A>(),
                                         std::conditional_t<goes_with<Left, B>(), Left, Right>> {};

template <unsigned Kinds, typename A, typename B = A, typename Container = typename common_container<A, B>::type>
using operands_t = std::enable_if_t<holds<Container, Kinds | user_types>, Container>;

/// The reference through which an operator assigns a Result to the forwarded operand A.
template <typename A, typename Result, typename Reference = typename std::remove_reference_t<A>::sickle_target_type>
using target_t =
    std::enable_if_t<std::is_convertible_v<A, Reference> && std::is_same_v<plain_t<std::decay_t<A>>, Result>,
                     Reference>;

/// A copy, because reading a whole vec tells the optimiser its alignment, and so allows one wide load.
template <typename Container, typename T>
constexpr Container as_container(const T& operand) {
  if constexpr (std::is_convertible_v<const T&, element_t<Container>>) {
    return Container(static_cast<element_t<Container>>(operand));
  } else {
    return operand;
  }
}

/// Arithmetic on bool is meant here, but compilers warn about it.
template <typename T>
using promoted_t = std::conditional_t<std::is_same_v<T, bool>, int, const T&>;

namespace lanewise {

/// The base class that brings the operators. Plain is the type of their results, and Target is what they assign
/// through.
template <typename Plain, typename Target>
struct operand {
  using sickle_plain_type = Plain;
  using sickle_target_type = Target;
};

#define SICKLE_BINARY(op, Kinds, Result)                                                              \
  template <typename A, typename B, typename Container = operands_t<Kinds, A, B>>                     \
  constexpr Result operator op(const A& a, const B& b) {                                              \
    using lane = promoted_t<element_t<Container>>;                                                    \
    const Container left = detail::as_container<Container>(a);                                        \
    const Container right = detail::as_container<Container>(b);                                       \
    Result result{};                                                                                  \
    SICKLE_FOR_LANES (i, lane_count<Container>)                                                       \
      result[i] = detail::to_lane<Result>(static_cast<lane>(left[i]) op static_cast<lane>(right[i])); \
    return result;                                                                                    \
  }

// The whole result exists before any lane is assigned, because `b` may be a part of `a`. A list in braces takes
// the type of `a`.
#define SICKLE_BINARY_AND_COMPOUND(op, Kinds)                                                         \
  SICKLE_BINARY(op, Kinds, Container)                                                                 \
  template <typename A, typename B = plain_t<std::decay_t<A>>>                                        \
  constexpr target_t<A, operands_t<Kinds, std::decay_t<A>, B>> operator op## = (A && a, const B& b) { \
    typename std::decay_t<A>::sickle_target_type target = a;                                          \
    return target = lanewise::operator op(target, b);                                                 \
  }

#define SICKLE_UNARY(op, Kinds, Result)                                                                              \
  template <typename A, typename Container = operands_t<Kinds, A>>                                                   \
  constexpr Result operator op(const A& a) {                                                                         \
    using lane = promoted_t<element_t<Container>>;                                                                   \
    const Container lanes = a;                                                                                       \
    Result result{};                                                                                                 \
    SICKLE_FOR_LANES (i, lane_count<Container>) result[i] = detail::to_lane<Result>(op static_cast<lane>(lanes[i])); \
    return result;                                                                                                   \
  }

#define SICKLE_STEP(op)                                                                                               \
  template <typename A, typename Container = operands_t<numbers, std::decay_t<A>>>                                    \
  constexpr target_t<A, Container> operator op(A&& a) {                                                               \
    target_t<A, Container> target = a;                                                                                \
    SICKLE_FOR_LANES (i, lane_count<Container>) op target[i];                                                         \
    return target;                                                                                                    \
  }                                                                                                                   \
  template <typename A, typename Container = operands_t<numbers, std::decay_t<A>>, typename = target_t<A, Container>> \
  constexpr Container operator op(A&& a, int) {                                                                       \
    const Container before = a;                                                                                       \
    lanewise::operator op(a);                                                                                         \
    return before;                                                                                                    \
  }

SICKLE_BINARY_AND_COMPOUND(+, numbers | bools)
SICKLE_BINARY_AND_COMPOUND(-, numbers | bools)
SICKLE_BINARY_AND_COMPOUND(*, numbers | bools)
SICKLE_BINARY_AND_COMPOUND(/, numbers | bools)
SICKLE_BINARY_AND_COMPOUND(%, integers | bools)
SICKLE_BINARY_AND_COMPOUND(<<, integers | bools)
SICKLE_BINARY_AND_COMPOUND(>>, integers | bools)
SICKLE_BINARY_AND_COMPOUND(&, integers | bools | bytes)
SICKLE_BINARY_AND_COMPOUND(|, integers | bools | bytes)
SICKLE_BINARY_AND_COMPOUND(^, integers | bools | bytes)
SICKLE_BINARY(&&, numbers | bools, mask_t<Container>)
SICKLE_BINARY(||, numbers | bools, mask_t<Container>)
SICKLE_BINARY(==, numbers | bools | bytes, mask_t<Container>)
SICKLE_BINARY(!=, numbers | bools | bytes, mask_t<Container>)
SICKLE_BINARY(<, numbers | bools | bytes, mask_t<Container>)
SICKLE_BINARY(>, numbers | bools | bytes, mask_t<Container>)
SICKLE_BINARY(<=, numbers | bools | bytes, mask_t<Container>)
SICKLE_BINARY(>=, numbers | bools | bytes, mask_t<Container>)
SICKLE_UNARY(+, numbers | bools, Container)
SICKLE_UNARY(-, numbers | bools, Container)
SICKLE_UNARY(~, integers | bools | bytes, Container)
SICKLE_UNARY(!, numbers | bools, mask_t<Container>)
SICKLE_STEP(++)
SICKLE_STEP(--)

#undef SICKLE_STEP
#undef SICKLE_UNARY
#undef SICKLE_BINARY_AND_COMPOUND
#undef SICKLE_BINARY

}  // namespace lanewise

}  // namespace sycl::detail
