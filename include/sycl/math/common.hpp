// The common functions, and min, max and clamp for integers too.
#pragma once

#include <sycl/math/real.hpp>

namespace sycl {

namespace detail::common {

template <typename T>
T max(T x, T y) {
  return x < y ? y : x;
}

template <typename T>
T min(T x, T y) {
  return y < x ? y : x;
}

template <typename T>
T clamp(T x, T low, T high) {
  if constexpr (holds<T, reals>) {
    return sycl::fmin(sycl::fmax(x, low), high);
  } else {
    return common::min(common::max(x, low), high);
  }
}

template <typename T>
T degrees(T radians) {
  constexpr auto factor = widened_t<T>(57.295779513082320877);
  return radians * factor;
}

template <typename T>
T radians(T degrees) {
  constexpr auto factor = widened_t<T>(0.017453292519943295769);
  return degrees * factor;
}

template <typename T>
T mix(T x, T y, T share) {
  return x + (y - x) * share;
}

template <typename T>
T step(T edge, T x) {
  return x < edge ? T(0) : T(1);
}

template <typename T>
T smoothstep(T edge0, T edge1, T x) {
  const T t = common::clamp((x - edge0) / (edge1 - edge0), T(0), T(1));
  return t * t * (3 - 2 * t);
}

template <typename T>
T sign(T x) {
  return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0);
}

}  // namespace detail::common

#define SICKLE_COMMON(count, name, Kinds) \
  SICKLE_LANEWISE(name, detail::common::name, detail::alike_t<detail::Kinds | detail::scalars_too, count, Arguments...>)
SICKLE_COMMON(3, clamp, numbers)
SICKLE_COMMON(2, max, numbers)
SICKLE_COMMON(2, min, numbers)
SICKLE_COMMON(1, degrees, reals)
SICKLE_COMMON(3, mix, reals)
SICKLE_COMMON(1, radians, reals)
SICKLE_COMMON(1, sign, reals)
SICKLE_COMMON(3, smoothstep, reals)
SICKLE_COMMON(2, step, reals)
#undef SICKLE_COMMON

SICKLE_WITH_SCALAR_SECOND(max, detail::numbers)
SICKLE_WITH_SCALAR_SECOND(min, detail::numbers)

template <typename NonScalar, typename Result = detail::alike_t<detail::numbers, 1, NonScalar>>
Result clamp(NonScalar x, typename NonScalar::value_type minval, typename NonScalar::value_type maxval) {
  return sycl::clamp(Result(x), Result(minval), Result(maxval));
}

template <typename NonScalar1, typename NonScalar2,
          typename Result = detail::alike_t<detail::reals, 2, NonScalar1, NonScalar2>>
Result mix(NonScalar1 x, NonScalar2 y, typename NonScalar1::value_type a) {
  return sycl::mix(Result(x), Result(y), Result(a));
}

template <typename NonScalar, typename Result = detail::alike_t<detail::reals, 1, NonScalar>>
Result step(typename NonScalar::value_type edge, NonScalar x) {
  return sycl::step(Result(edge), Result(x));
}

template <typename NonScalar, typename Result = detail::alike_t<detail::reals, 1, NonScalar>>
Result smoothstep(typename NonScalar::value_type edge0, typename NonScalar::value_type edge1, NonScalar x) {
  return sycl::smoothstep(Result(edge0), Result(edge1), Result(x));
}

}  // namespace sycl
