// sycl::half, the IEEE 754 binary16 type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <typeindex>  // The lightest header that declares std::hash.

#include <sycl/detail/half_conversion.hpp>

namespace sycl {

class half;
namespace ext::oneapi {
class bfloat16;
}

namespace detail {

/// The type of an arithmetic expression on a half and a T. As with float, a wider floating type wins and integers lose.
template <typename T>
using half_and_t = std::enable_if_t<std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>),
                                    std::conditional_t<std::is_floating_point_v<T>, T, half>>;

/// The type in which to compute on a T.
template <typename T>
using widened_t = std::conditional_t<std::is_floating_point_v<T>, T, float>;

}  // namespace detail

/// Operators compute in float and round once. That equals binary16 arithmetic, because float has more than twice the
/// digits, and the optimiser narrows it to the device's own fp16 instructions.
class half {
 public:
  half() = default;
  constexpr half(float value) noexcept : value_(detail::to_binary16(value)) {}

  template <typename T, typename = detail::half_and_t<T>>
  constexpr half(T value) noexcept : value_(detail::to_binary16(static_cast<detail::widened_t<T>>(value))) {}

  template <typename T, std::enable_if_t<std::is_same_v<T, ext::oneapi::bfloat16>, int> = 0>
  constexpr half(T value) noexcept : half(float(value)) {}

  constexpr operator float() const noexcept { return detail::from_binary16(value_); }

  constexpr half operator+() const noexcept { return *this; }
  constexpr half operator-() const noexcept {
    return __builtin_bit_cast(half, std::uint16_t(__builtin_bit_cast(std::uint16_t, *this) ^ 0x8000));
  }

#define SICKLE_HALF_OPERATOR(op, Same, Mixed)                                                 \
  friend constexpr Same operator op(half a, half b) noexcept { return float(a) op float(b); } \
  template <typename T, typename Result = detail::half_and_t<T>>                              \
  friend constexpr Mixed operator op(half a, T b) noexcept {                                  \
    return detail::widened_t<T>(a) op detail::widened_t<T>(b);                                \
  }                                                                                           \
  template <typename T, typename Result = detail::half_and_t<T>>                              \
  friend constexpr Mixed operator op(T a, half b) noexcept {                                  \
    return detail::widened_t<T>(a) op detail::widened_t<T>(b);                                \
  }
#define SICKLE_HALF_ARITHMETIC(op)                                                         \
  SICKLE_HALF_OPERATOR(op, half, Result)                                                   \
  constexpr half& operator op## = (half other) noexcept { return *this = *this op other; } \
  template <typename T, typename = detail::half_and_t<T>>                                  \
  constexpr half& operator op## = (T other) noexcept {                                     \
    return *this = *this op other;                                                         \
  }
  SICKLE_HALF_ARITHMETIC(+)
  SICKLE_HALF_ARITHMETIC(-)
  SICKLE_HALF_ARITHMETIC(*)
  SICKLE_HALF_ARITHMETIC(/)
  SICKLE_HALF_OPERATOR(==, bool, bool)
  SICKLE_HALF_OPERATOR(!=, bool, bool)
  SICKLE_HALF_OPERATOR(<, bool, bool)
  SICKLE_HALF_OPERATOR(>, bool, bool)
  SICKLE_HALF_OPERATOR(<=, bool, bool)
  SICKLE_HALF_OPERATOR(>=, bool, bool)
#undef SICKLE_HALF_ARITHMETIC
#undef SICKLE_HALF_OPERATOR

  constexpr half& operator++() noexcept { return *this = float(*this) + 1; }
  constexpr half& operator--() noexcept { return *this = float(*this) - 1; }
  constexpr half operator++(int) noexcept {
    const half before = *this;
    ++*this;
    return before;
  }
  constexpr half operator--(int) noexcept {
    const half before = *this;
    --*this;
    return before;
  }

  template <typename Char, typename Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& stream, half value) {
    return stream << float(value);
  }

  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& stream, half& value) {
    double read = value;
    stream >> read;
    value = half(read);
    return stream;
  }

 private:
  _Float16 value_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::half> {
  /// The two zeros are equal, so they hash alike.
  std::size_t operator()(sycl::half value) const noexcept {
    return float(value) == 0 ? 0 : __builtin_bit_cast(std::uint16_t, value);
  }
};

template <>
class std::numeric_limits<sycl::half> : public std::numeric_limits<float> {
  static constexpr sycl::half from_bits(std::uint16_t bits) noexcept { return __builtin_bit_cast(sycl::half, bits); }

 public:
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  static constexpr sycl::half min() noexcept { return from_bits(0x0400); }
  static constexpr sycl::half max() noexcept { return from_bits(0x7bff); }
  static constexpr sycl::half lowest() noexcept { return from_bits(0xfbff); }
  static constexpr sycl::half epsilon() noexcept { return from_bits(0x1400); }
  static constexpr sycl::half round_error() noexcept { return from_bits(0x3800); }
  static constexpr sycl::half infinity() noexcept { return from_bits(0x7c00); }
  static constexpr sycl::half quiet_NaN() noexcept { return from_bits(0x7e00); }
  static constexpr sycl::half signaling_NaN() noexcept { return from_bits(0x7d00); }
  static constexpr sycl::half denorm_min() noexcept { return from_bits(0x0001); }
};
