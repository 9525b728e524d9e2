// sycl_ext_oneapi_bfloat16: a float with the low 16 bits of its significand cut off.
#pragma once

#include <sycl/half.hpp>

namespace sycl::detail {

/// Rounding a NaN could carry into infinity, so it is made quiet instead. sycl-lower may use an instruction for this.
extern "C" constexpr std::uint16_t __sickle_math_round_bf16(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return std::uint16_t((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi {

/// Operators compute in float and round once, to nearest even. Unlike half, it wins over float and double.
class bfloat16 {
  template <typename T>
  using if_number = std::enable_if_t<std::is_convertible_v<const T&, float> && !std::is_same_v<T, bfloat16>, int>;

 public:
  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : bits_(sycl::detail::__sickle_math_round_bf16(value)) {}
  template <typename T, std::enable_if_t<std::is_same_v<T, half>, int> = 0>
  constexpr bfloat16(T value) noexcept : bfloat16(float(value)) {}

  constexpr operator float() const noexcept { return __builtin_bit_cast(float, std::uint32_t{bits_} << 16); }

  constexpr bfloat16 operator+() const noexcept { return *this; }
  constexpr bfloat16 operator-() const noexcept {
    bfloat16 negated = *this;
    negated.bits_ ^= 0x8000;
    return negated;
  }

#define SICKLE_BFLOAT16_OPERATOR(op, Result)                                                            \
  friend constexpr Result operator op(bfloat16 a, bfloat16 b) noexcept { return float(a) op float(b); } \
  template <typename T, if_number<T> = 0>                                                               \
  friend constexpr Result operator op(bfloat16 a, const T& b) noexcept {                                \
    return float(a) op static_cast<float>(b);                                                           \
  }                                                                                                     \
  template <typename T, if_number<T> = 0>                                                               \
  friend constexpr Result operator op(const T& a, bfloat16 b) noexcept {                                \
    return static_cast<float>(a) op float(b);                                                           \
  }
#define SICKLE_BFLOAT16_ARITHMETIC(op)   \
  SICKLE_BFLOAT16_OPERATOR(op, bfloat16) \
  constexpr bfloat16& operator op## = (bfloat16 other) noexcept { return *this = *this op other; }
  SICKLE_BFLOAT16_ARITHMETIC(+)
  SICKLE_BFLOAT16_ARITHMETIC(-)
  SICKLE_BFLOAT16_ARITHMETIC(*)
  SICKLE_BFLOAT16_ARITHMETIC(/)
  SICKLE_BFLOAT16_OPERATOR(==, bool)
  SICKLE_BFLOAT16_OPERATOR(!=, bool)
  SICKLE_BFLOAT16_OPERATOR(<, bool)
  SICKLE_BFLOAT16_OPERATOR(>, bool)
  SICKLE_BFLOAT16_OPERATOR(<=, bool)
  SICKLE_BFLOAT16_OPERATOR(>=, bool)
#undef SICKLE_BFLOAT16_ARITHMETIC
#undef SICKLE_BFLOAT16_OPERATOR

#define SICKLE_BFLOAT16_STEP(op)                                                       \
  constexpr bfloat16& operator op##op() noexcept { return *this = float(*this) op 1; } \
  constexpr bfloat16 operator op##op(int) noexcept {                                   \
    const bfloat16 before = *this;                                                     \
    op##op* this;                                                                      \
    return before;                                                                     \
  }
  SICKLE_BFLOAT16_STEP(+)
  SICKLE_BFLOAT16_STEP(-)
#undef SICKLE_BFLOAT16_STEP

  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& stream, bfloat16& value) {
    float read = value;
    stream >> read;
    value = read;
    return stream;
  }

 private:
  std::uint16_t bits_;
};

}  // namespace sycl::ext::oneapi

template <>
struct std::hash<sycl::ext::oneapi::bfloat16> {
  std::size_t operator()(sycl::ext::oneapi::bfloat16 value) const noexcept {
    return float(value) == 0 ? 0 : __builtin_bit_cast(std::uint16_t, value);
  }
};

template <>
class std::numeric_limits<sycl::ext::oneapi::bfloat16> : public std::numeric_limits<float> {
  using type = sycl::ext::oneapi::bfloat16;
  static constexpr type from_bits(std::uint16_t bits) noexcept { return __builtin_bit_cast(type, bits); }

 public:
  static constexpr bool is_iec559 = false;
  static constexpr int digits = 8;
  static constexpr int digits10 = 2;
  static constexpr int max_digits10 = 4;

  static constexpr type min() noexcept { return from_bits(0x0080); }
  static constexpr type max() noexcept { return from_bits(0x7f7f); }
  static constexpr type lowest() noexcept { return -max(); }
  static constexpr type epsilon() noexcept { return 0x1p-7F; }
  static constexpr type round_error() noexcept { return 0.5F; }
  static constexpr type infinity() noexcept { return from_bits(0x7f80); }
  static constexpr type quiet_NaN() noexcept { return from_bits(0x7fc0); }
  static constexpr type signaling_NaN() noexcept { return from_bits(0x7fa0); }
  static constexpr type denorm_min() noexcept { return from_bits(0x0001); }
};
