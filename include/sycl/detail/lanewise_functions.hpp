// The signatures of built-in functions, and how one on scalars extends to containers.
#pragma once

#include <sycl/detail/lanes.hpp>
#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

namespace sycl::detail {

template <unsigned Kinds, std::size_t Count, typename... Arguments>
struct alike {};
template <unsigned Kinds, std::size_t Count, typename First, typename... Rest>
struct alike<Kinds, Count, First, Rest...> : std::enable_if<1 + sizeof...(Rest) == Count && holds<First, Kinds> &&
                                                                (is_container<First> || (Kinds & scalars_too) != 0) &&
                                                                (std::is_same_v<plain_t<First>, plain_t<Rest>> && ...),
                                                            plain_t<First>> {};

/// The one type that the Arguments stand for, if there are Count of them and its elements are of the Kinds.
template <unsigned Kinds, std::size_t Count, typename... Arguments>
using alike_t = typename alike<Kinds, Count, Arguments...>::type;

/// Result, if Argument stands for Wanted.
template <typename Argument, typename Wanted, typename Result>
using if_same_t = std::enable_if_t<std::is_same_v<plain_t<Argument>, Wanted>, Result>;

}  // namespace sycl::detail

/// Defines `name` as `function` applied to each lane. The rest is the result type, in terms of the pack `Arguments`.
/// Being variadic, it gives way to any other template of that name, such as std::min under `using namespace std`.
#define SICKLE_LANEWISE(name, function, ...)                                                               \
  template <typename... Arguments, typename Result = __VA_ARGS__>                                          \
  Result name(Arguments... arguments) {                                                                    \
    if constexpr (detail::is_container<Result>) {                                                          \
      Result result{};                                                                                     \
      SICKLE_FOR_LANES (i, Result::size()) result[i] = detail::to_lane<Result>(function(arguments[i]...)); \
      return result;                                                                                       \
    } else {                                                                                               \
      return function(arguments...);                                                                       \
    }                                                                                                      \
  }

// A scalar overload. It is a template so that under `using namespace sycl` a tie with <cmath> goes to <cmath>.
#define SICKLE_SCALAR_1(Result, name, T, function) \
  template <int = 0>                               \
  Result name(T x) {                               \
    return function(x);                            \
  }
#define SICKLE_SCALAR_2(Result, name, T, function) \
  template <int = 0>                               \
  Result name(T x, T y) {                          \
    return function(x, y);                         \
  }
#define SICKLE_SCALAR_3(Result, name, T, function) \
  template <int = 0>                               \
  Result name(T x, T y, T z) {                     \
    return function(x, y, z);                      \
  }

/// The overload of a binary function whose second argument is one scalar for all lanes.
#define SICKLE_WITH_SCALAR_SECOND(name, Kinds)                                          \
  template <typename NonScalar, typename Result = detail::alike_t<Kinds, 1, NonScalar>> \
  Result name(NonScalar x, typename NonScalar::value_type y) {                          \
    return sycl::name(Result(x), Result(y));                                            \
  }
