// The integer functions. None uses a type wider than 64 bits, which devices lack.
#pragma once

#include <limits>

#include <sycl/math/common.hpp>

namespace sycl {

namespace detail::integer {

template <typename T>
inline constexpr int width = 8 * sizeof(T);

/// The type in which arithmetic on T wraps around. A narrower one would be promoted to int, which overflows.
template <typename T>
using wrapping_t = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// The integer with T's signedness and twice its width.
template <typename T, typename Signed = signed_of_size_t<2 * sizeof(T)>>
using doubled_t = std::conditional_t<std::is_signed_v<T>, Signed, std::make_unsigned_t<Signed>>;

template <typename T>
bool is_negative(T x) {
  if constexpr (std::is_signed_v<T>) return x < 0;
  return false;
}

template <typename T>
T saturated(bool downwards) {
  return downwards ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

/// Takes reals too, as programs written for other implementations expect.
template <typename T>
T abs(T x) {
  if constexpr (holds<T, reals>) {
    return sycl::fabs(x);
  } else {
    return integer::is_negative(x) ? T(-wrapping_t<T>(x)) : x;
  }
}

template <typename T>
T abs_diff(T x, T y) {
  return T(wrapping_t<T>(common::max(x, y)) - wrapping_t<T>(common::min(x, y)));
}

template <typename T>
T add_sat(T x, T y) {
  const auto sum = T(wrapping_t<T>(x) + wrapping_t<T>(y));
  return (sum < x) == integer::is_negative(y) ? sum : saturated<T>(integer::is_negative(y));
}

template <typename T>
T sub_sat(T x, T y) {
  const auto difference = T(wrapping_t<T>(x) - wrapping_t<T>(y));
  return (difference > x) == integer::is_negative(y) ? difference : saturated<T>(!integer::is_negative(y));
}

template <typename T>
T hadd(T x, T y) {
  return T((x & y) + ((x ^ y) >> 1));
}

template <typename T>
T rhadd(T x, T y) {
  return T((x | y) - ((x ^ y) >> 1));
}

template <typename T>
T clz(T x) {
  if constexpr (sizeof(T) == 8) return x == 0 ? 64 : __builtin_clzll(x);
  return T(x == 0 ? width<T> : __builtin_clz(bits_t<T>(x)) - (32 - width<T>));
}

template <typename T>
T ctz(T x) {
  if constexpr (sizeof(T) == 8) return x == 0 ? 64 : __builtin_ctzll(x);
  return T(x == 0 ? width<T> : __builtin_ctz(bits_t<T>(x)));
}

template <typename T>
T popcount(T x) {
  if constexpr (sizeof(T) == 8) return __builtin_popcountll(x);
  return T(__builtin_popcount(bits_t<T>(x)));
}

template <typename T>
T rotate(T x, T count) {
  const wrapping_t<T> bits = bits_t<T>(x);
  const unsigned left = bits_t<T>(count);
  return T(bits << left % width<T> | bits >> -left % width<T>);
}

template <typename T>
T mul_hi(T x, T y) {
  if constexpr (sizeof(T) == 8) {
    // Read as unsigned, a negative factor is 2^64 too large.
    const std::uint64_t a = x, b = y;
    return T(__sickle_math_mul_hi_u64(a, b) - (integer::is_negative(x) ? b : 0) - (integer::is_negative(y) ? a : 0));
  } else {
    return T(doubled_t<T>(x) * doubled_t<T>(y) >> width<T>);
  }
}

template <typename T>
T mad_hi(T a, T b, T c) {
  return T(wrapping_t<T>(integer::mul_hi(a, b)) + wrapping_t<T>(c));
}

template <typename T>
T mul24(T x, T y) {
  return T(wrapping_t<T>(x) * wrapping_t<T>(y));
}

template <typename T>
T mad24(T x, T y, T z) {
  return T(wrapping_t<T>(x) * wrapping_t<T>(y) + wrapping_t<T>(z));
}

/// Adds in two words. The sum fits if its high word only extends the sign of the low one.
template <typename T>
T mad_sat(T a, T b, T c) {
  const T low = integer::mad24(a, b, c);
  const bool carry = bits_t<T>(low) < bits_t<T>(c);
  const T high = integer::mad_hi(a, b, T(int(carry) - int(integer::is_negative(c))));
  return high == T(-int(integer::is_negative(low))) ? low : saturated<T>(integer::is_negative(high));
}

template <typename High, typename Low>
doubled_t<High> upsample(High high, Low low) {
  return doubled_t<High>(wrapping_t<doubled_t<High>>(bits_t<High>(high)) << width<High> | low);
}

template <typename... Arguments>
struct upsampled {};
template <typename High, typename Low>
struct upsampled<High, Low> : std::enable_if<holds<High, integers> && sizeof(element_t<High>) < 8 &&
                                                 std::is_same_v<plain_t<Low>, rebind_t<High, bits_t<element_t<High>>>>,
                                             rebind_t<High, doubled_t<element_t<High>>>> {};

}  // namespace detail::integer

#define SICKLE_INTEGER(count, name, Kinds)     \
  SICKLE_LANEWISE(name, detail::integer::name, \
                  detail::alike_t<detail::Kinds | detail::scalars_too, count, Arguments...>)
SICKLE_INTEGER(1, abs, numbers)
SICKLE_INTEGER(2, abs_diff, integers)
SICKLE_INTEGER(2, add_sat, integers)
SICKLE_INTEGER(1, clz, integers)
SICKLE_INTEGER(1, ctz, integers)
SICKLE_INTEGER(2, hadd, integers)
SICKLE_INTEGER(3, mad24, integers_32)
SICKLE_INTEGER(3, mad_hi, integers)
SICKLE_INTEGER(3, mad_sat, integers)
SICKLE_INTEGER(2, mul24, integers_32)
SICKLE_INTEGER(2, mul_hi, integers)
SICKLE_INTEGER(1, popcount, integers)
SICKLE_INTEGER(2, rhadd, integers)
SICKLE_INTEGER(2, rotate, integers)
SICKLE_INTEGER(2, sub_sat, integers)
#undef SICKLE_INTEGER

SICKLE_LANEWISE(upsample, detail::integer::upsample, typename detail::integer::upsampled<Arguments...>::type)

}  // namespace sycl
