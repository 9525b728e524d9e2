// The math functions that take a number apart, most of which store a second result through a pointer.
// They use no libm function that takes a pointer or whose special results differ between vendors.
#pragma once

#include <limits>

#include <sycl/bit_cast.hpp>
#include <sycl/math/real.hpp>

namespace sycl {

namespace detail::real {

template <typename T>
T fract(T x, T& whole) {
  whole = sycl::floor(x);
  if (x == 0 || __builtin_isinf(widened_t<T>(x))) return sycl::copysign(T(0), x);
  const T below_one = 1 - std::numeric_limits<T>::epsilon() / 2;
  const T fraction = x - whole;
  return fraction > below_one ? below_one : fraction;
}

template <typename T>
T modf(T x, T& whole) {
  whole = sycl::trunc(x);
  return sycl::copysign(x == whole ? T(0) : x - whole, x);
}

template <typename T>
T frexp(T x, int& exponent) {
  using limits = std::numeric_limits<T>;
  using bits = bits_t<T>;
  constexpr auto exponent_field = sycl::bit_cast<bits>(limits::infinity());
  constexpr auto one_half = sycl::bit_cast<bits>(T(0.5F));
  exponent = 0;
  if (x == 0 || !__builtin_isfinite(widened_t<T>(x))) return x;
  if (sycl::fabs(x) < limits::min()) {
    x *= T(bits{1} << limits::digits);
    exponent = -limits::digits;
  }
  const auto word = sycl::bit_cast<bits>(x);
  exponent += int((word & exponent_field) >> (limits::digits - 1)) - int(one_half >> (limits::digits - 1));
  return sycl::bit_cast<T>(bits((word & ~exponent_field) | one_half));
}

/// Zero and NaN give the host's FP_ILOGB0 and FP_ILOGBNAN on every device.
template <typename T>
int ilogb(T x) {
  if (!(x < 0 || x > 0)) return std::numeric_limits<int>::min();
  if (__builtin_isinf(widened_t<T>(x))) return std::numeric_limits<int>::max();
  int exponent = 0;
  real::frexp(x, exponent);
  return exponent - 1;
}

/// The sign is zero at the poles.
template <typename T>
T lgamma_r(T x, int& sign) {
  const widened_t<T> whole = sycl::floor(x);
  sign = x > 0 ? 1 : !(x > whole) ? 0 : sycl::floor(whole / 2) == whole / 2 ? 1 : -1;
  return sycl::lgamma(x);
}

template <typename T>
T sincos(T x, T& cosine) {
  widened_t<T> sine, wide_cosine;
  if constexpr (std::is_same_v<T, double>) {
    sine = __sickle_math_sincos_f64(x, &wide_cosine);
  } else {
    sine = __sickle_math_sincos_f32(x, &wide_cosine);
  }
  cosine = wide_cosine;
  return sine;
}

/// SYCL wants seven bits of the quotient, where C promises three.
template <typename T>
T remquo(T x, T y, int& quotient) {
  using wide = widened_t<T>;
  const wide divisor = sycl::fabs(wide(y));
  const wide reduced = sycl::fmod(sycl::fabs(wide(x)), 128 * divisor);
  const wide rest = sycl::remainder(reduced, divisor);
  const int low_bits = __builtin_isnan(rest) ? 0 : int(sycl::rint(reduced / divisor - rest / divisor)) % 128;
  quotient = (x < 0) == (y < 0) ? low_bits : -low_bits;
  return __builtin_signbit(wide(x)) ? -rest : rest;
}

}  // namespace detail::real

namespace detail {

/// Result, if Pointer is a pointer or a multi_ptr through which a Pointee can be written.
template <typename Pointer, typename Pointee, typename Result>
using if_points_to_t = std::enable_if_t<std::is_same_v<decltype(*std::declval<Pointer&>()), Pointee&>, Result>;

}  // namespace detail

SICKLE_SCALAR_1(int, ilogb, half, detail::real::ilogb)
SICKLE_SCALAR_1(int, ilogb, float, detail::real::ilogb)
SICKLE_SCALAR_1(int, ilogb, double, detail::real::ilogb)
SICKLE_LANEWISE(ilogb, sycl::ilogb, detail::rebind_t<detail::alike_t<detail::reals, 1, Arguments...>, int>)

// Second is the element type of the second result, in terms of T, that of the first.
#define SICKLE_SCALAR_PARTS(name, Real, Second)                                \
  template <typename Pointer, typename T = Real>                               \
  detail::if_points_to_t<Pointer, Second, Real> name(Real x, Pointer second) { \
    return detail::real::name(x, *second);                                     \
  }
#define SICKLE_PARTS(name, Second)                                                                                \
  SICKLE_SCALAR_PARTS(name, half, Second)                                                                         \
  SICKLE_SCALAR_PARTS(name, float, Second)                                                                        \
  SICKLE_SCALAR_PARTS(name, double, Second)                                                                       \
  template <typename NonScalar, typename Pointer, typename Result = detail::alike_t<detail::reals, 1, NonScalar>, \
            typename T = detail::element_t<Result>>                                                               \
  detail::if_points_to_t<Pointer, detail::rebind_t<Result, Second>, Result> name(NonScalar x, Pointer second) {   \
    Result result = x;                                                                                            \
    SICKLE_FOR_LANES (i, Result::size()) result[i] = detail::real::name(result[i], (*second)[i]);                 \
    return result;                                                                                                \
  }
SICKLE_PARTS(fract, T)
SICKLE_PARTS(frexp, int)
SICKLE_PARTS(lgamma_r, int)
SICKLE_PARTS(modf, T)
SICKLE_PARTS(sincos, T)
#undef SICKLE_PARTS
#undef SICKLE_SCALAR_PARTS

#define SICKLE_SCALAR_REMQUO(T)                                                \
  template <typename Pointer>                                                  \
  detail::if_points_to_t<Pointer, int, T> remquo(T x, T y, Pointer quotient) { \
    return detail::real::remquo(x, y, *quotient);                              \
  }
SICKLE_SCALAR_REMQUO(half)
SICKLE_SCALAR_REMQUO(float)
SICKLE_SCALAR_REMQUO(double)
#undef SICKLE_SCALAR_REMQUO

template <typename NonScalar1, typename NonScalar2, typename Pointer,
          typename Result = detail::alike_t<detail::reals, 2, NonScalar1, NonScalar2>>
detail::if_points_to_t<Pointer, detail::rebind_t<Result, int>, Result> remquo(NonScalar1 x, NonScalar2 y,
                                                                              Pointer quotient) {
  Result result{};
  SICKLE_FOR_LANES (i, Result::size()) result[i] = detail::real::remquo(x[i], y[i], (*quotient)[i]);
  return result;
}

}  // namespace sycl
