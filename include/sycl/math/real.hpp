// The math functions on half, float and double that have one result. Those on half compute in float.
#pragma once

#include <limits>

#include <sycl/bit_cast.hpp>
#include <sycl/detail/lanewise_functions.hpp>
#include <sycl/detail/math_hooks.hpp>
#include <sycl/detail/rounding.hpp>

namespace sycl {

namespace detail::real {

/// On the bits, because converting a NaN to float loses its sign on some devices.
inline half copysign_of_halves(half x, half y) {
  const int bits = (__builtin_bit_cast(std::uint16_t, x) & 0x7fff) | (__builtin_bit_cast(std::uint16_t, y) & 0x8000);
  return __builtin_bit_cast(half, std::uint16_t(bits));
}

inline half fabs_of_half(half x) { return copysign_of_halves(x, half()); }

}  // namespace detail::real

#define SICKLE_MATH(count, name, on_half, on_float, on_double)                                         \
  SICKLE_SCALAR_##count(half, name, half, on_half) SICKLE_SCALAR_##count(float, name, float, on_float) \
      SICKLE_SCALAR_##count(double, name, double, on_double)                                           \
          SICKLE_LANEWISE(name, sycl::name, detail::alike_t<detail::reals, count, Arguments...>)
#define SICKLE_FROM_LIBM(count, name) \
  SICKLE_MATH(count, name, __builtin_##name##f, __builtin_##name##f, __builtin_##name)
#define SICKLE_FROM_HOOK(count, name)                                                              \
  SICKLE_MATH(count, name, detail::__sickle_math_##name##_f32, detail::__sickle_math_##name##_f32, \
              detail::__sickle_math_##name##_f64)
#define SICKLE_FROM_TEMPLATE(count, name) \
  SICKLE_MATH(count, name, detail::real::name<half>, detail::real::name<float>, detail::real::name<double>)

SICKLE_FROM_LIBM(1, acos)
SICKLE_FROM_LIBM(1, acosh)
SICKLE_FROM_LIBM(1, asin)
SICKLE_FROM_LIBM(1, asinh)
SICKLE_FROM_LIBM(1, atan)
SICKLE_FROM_LIBM(2, atan2)
SICKLE_FROM_LIBM(1, atanh)
SICKLE_FROM_LIBM(1, ceil)
SICKLE_FROM_LIBM(1, cos)
SICKLE_FROM_LIBM(1, cosh)
SICKLE_FROM_LIBM(1, erf)
SICKLE_FROM_LIBM(1, erfc)
SICKLE_FROM_LIBM(1, exp)
SICKLE_FROM_LIBM(1, exp2)
SICKLE_FROM_LIBM(1, expm1)
SICKLE_FROM_LIBM(2, fdim)
SICKLE_FROM_LIBM(1, floor)
SICKLE_FROM_LIBM(2, fmax)
SICKLE_FROM_LIBM(2, fmin)
SICKLE_FROM_LIBM(2, fmod)
SICKLE_FROM_LIBM(2, hypot)
SICKLE_FROM_LIBM(1, lgamma)
SICKLE_FROM_LIBM(1, log)
SICKLE_FROM_LIBM(1, log10)
SICKLE_FROM_LIBM(1, log1p)
SICKLE_FROM_LIBM(1, log2)
SICKLE_FROM_LIBM(1, logb)
SICKLE_FROM_LIBM(2, pow)
SICKLE_FROM_LIBM(2, remainder)
SICKLE_FROM_LIBM(1, rint)
SICKLE_FROM_LIBM(1, round)
SICKLE_FROM_LIBM(1, sin)
SICKLE_FROM_LIBM(1, sinh)
SICKLE_FROM_LIBM(1, sqrt)
SICKLE_FROM_LIBM(1, tan)
SICKLE_FROM_LIBM(1, tanh)
SICKLE_FROM_LIBM(1, tgamma)
SICKLE_FROM_LIBM(1, trunc)
SICKLE_FROM_HOOK(1, cospi)
SICKLE_FROM_HOOK(1, exp10)
SICKLE_FROM_HOOK(2, powr)
SICKLE_FROM_HOOK(1, rsqrt)
SICKLE_FROM_HOOK(1, sinpi)
SICKLE_FROM_HOOK(1, tanpi)
SICKLE_MATH(1, cbrt, __builtin_cbrtf, __builtin_cbrtf, detail::__sickle_math_cbrt_f64)
SICKLE_MATH(2, copysign, detail::real::copysign_of_halves, __builtin_copysignf, __builtin_copysign)
SICKLE_MATH(1, fabs, detail::real::fabs_of_half, __builtin_fabsf, __builtin_fabs)
SICKLE_WITH_SCALAR_SECOND(fmax, detail::reals)
SICKLE_WITH_SCALAR_SECOND(fmin, detail::reals)

namespace detail::real {

template <typename T>
inline constexpr T pi = T(3.14159265358979323846);

template <typename T, typename Wide = widened_t<T>>
T acospi(T x) {
  return sycl::acos(Wide(x)) / pi<Wide>;
}

template <typename T, typename Wide = widened_t<T>>
T asinpi(T x) {
  return sycl::asin(Wide(x)) / pi<Wide>;
}

template <typename T, typename Wide = widened_t<T>>
T atanpi(T x) {
  return sycl::atan(Wide(x)) / pi<Wide>;
}

template <typename T, typename Wide = widened_t<T>>
T atan2pi(T y, T x) {
  return sycl::atan2(Wide(y), Wide(x)) / pi<Wide>;
}

template <typename T>
T mad(T a, T b, T c) {
  return a * b + c;
}

template <typename T>
T maxmag(T x, T y) {
  return sycl::fabs(x) > sycl::fabs(y) ? x : sycl::fabs(y) > sycl::fabs(x) ? y : sycl::fmax(x, y);
}

template <typename T>
T minmag(T x, T y) {
  return sycl::fabs(x) < sycl::fabs(y) ? x : sycl::fabs(y) < sycl::fabs(x) ? y : sycl::fmin(x, y);
}

template <typename T>
T nextafter(T x, T y) {
  if (x == y) return y;
  if (!(x < y || x > y)) return x + y;
  if (x == 0) return sycl::copysign(std::numeric_limits<T>::denorm_min(), y);
  return detail::neighbour(x, (x < y) == (x > 0));
}

inline half fma_of_halves(half a, half b, half c) {
  return __builtin_bit_cast(half,
                            __sickle_math_fma_f16(__builtin_bit_cast(_Float16, a), __builtin_bit_cast(_Float16, b),
                                                  __builtin_bit_cast(_Float16, c)));
}

/// The real type as wide as the unsigned Code.
template <typename Code>
using nan_t =
    std::enable_if_t<std::is_unsigned_v<Code> && (sizeof(Code) > 1),
                     std::conditional_t<sizeof(Code) == 2, half, std::conditional_t<sizeof(Code) == 4, float, double>>>;

template <typename Code, typename T = nan_t<Code>>
T nan(Code code) {
  constexpr auto quiet = sycl::bit_cast<Code>(std::numeric_limits<T>::quiet_NaN());
  constexpr Code all_but_sign = std::numeric_limits<Code>::max() >> 1;
  return sycl::bit_cast<T>(Code(quiet | (code & all_but_sign)));
}

}  // namespace detail::real

SICKLE_FROM_TEMPLATE(1, acospi)
SICKLE_FROM_TEMPLATE(1, asinpi)
SICKLE_FROM_TEMPLATE(1, atanpi)
SICKLE_FROM_TEMPLATE(2, atan2pi)
SICKLE_FROM_TEMPLATE(3, mad)
SICKLE_FROM_TEMPLATE(2, maxmag)
SICKLE_FROM_TEMPLATE(2, minmag)
SICKLE_FROM_TEMPLATE(2, nextafter)
SICKLE_MATH(3, fma, detail::real::fma_of_halves, __builtin_fmaf, __builtin_fma)

#undef SICKLE_FROM_TEMPLATE
#undef SICKLE_FROM_HOOK
#undef SICKLE_FROM_LIBM
#undef SICKLE_MATH

SICKLE_SCALAR_1(half, nan, unsigned short, detail::real::nan)
SICKLE_SCALAR_1(float, nan, unsigned int, detail::real::nan)
SICKLE_SCALAR_1(double, nan, unsigned long, detail::real::nan)
SICKLE_SCALAR_1(double, nan, unsigned long long, detail::real::nan)

namespace detail {

template <typename Codes>
using nans_t = rebind_t<Codes, real::nan_t<element_t<Codes>>>;

template <typename... Arguments>
struct reals_and_ints {};
template <typename Reals, typename Ints>
struct reals_and_ints<Reals, Ints> : std::conditional_t<std::is_same_v<plain_t<Ints>, rebind_t<Reals, int>>,
                                                        alike<reals, 1, Reals>, reals_and_ints<>> {};

}  // namespace detail

SICKLE_LANEWISE(nan, sycl::nan, detail::nans_t<detail::alike_t<detail::integers, 1, Arguments...>>)

#define SICKLE_REAL_AND_INT(name, T, function) \
  template <int = 0>                           \
  T name(T x, int n) {                         \
    return function(x, n);                     \
  }
#define SICKLE_MATH_WITH_INT(name, on_float, on_double) \
  SICKLE_REAL_AND_INT(name, half, on_float)             \
  SICKLE_REAL_AND_INT(name, float, on_float)            \
  SICKLE_REAL_AND_INT(name, double, on_double)          \
  SICKLE_LANEWISE(name, sycl::name, typename detail::reals_and_ints<Arguments...>::type)
SICKLE_MATH_WITH_INT(ldexp, __builtin_ldexpf, __builtin_ldexp)
SICKLE_MATH_WITH_INT(pown, detail::__sickle_math_pown_f32, detail::__sickle_math_pown_f64)
SICKLE_MATH_WITH_INT(rootn, detail::__sickle_math_rootn_f32, detail::__sickle_math_rootn_f64)
#undef SICKLE_MATH_WITH_INT
#undef SICKLE_REAL_AND_INT

template <typename NonScalar, typename Result = detail::alike_t<detail::reals, 1, NonScalar>>
Result ldexp(NonScalar x, int k) {
  return sycl::ldexp(Result(x), detail::rebind_t<Result, int>(k));
}

}  // namespace sycl
