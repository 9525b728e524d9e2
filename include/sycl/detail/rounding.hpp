// Conversions between scalar types in each rounding mode, without touching the floating-point environment.
#pragma once

#include <limits>

#include <sycl/bit_cast.hpp>
#include <sycl/detail/lanes.hpp>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

/// The next value of T away from zero, or towards it.
template <typename T>
T neighbour(T value, bool away_from_zero) {
  return sycl::bit_cast<T>(bits_t<T>(sycl::bit_cast<bits_t<T>>(value) + (away_from_zero ? 1 : -1)));
}

template <rounding_mode Mode>
float round_to_whole(float value) {
  if constexpr (Mode == rounding_mode::rtz) return __builtin_truncf(value);
  if constexpr (Mode == rounding_mode::rtp) return __builtin_ceilf(value);
  if constexpr (Mode == rounding_mode::rtn) return __builtin_floorf(value);
  return __builtin_rintf(value);
}

template <rounding_mode Mode>
double round_to_whole(double value) {
  if constexpr (Mode == rounding_mode::rtz) return __builtin_trunc(value);
  if constexpr (Mode == rounding_mode::rtp) return __builtin_ceil(value);
  if constexpr (Mode == rounding_mode::rtn) return __builtin_floor(value);
  return __builtin_rint(value);
}

/// The sign of `rounded - exact`, or zero for a NaN.
template <typename Rounded, typename Exact>
int rounding_direction(Rounded rounded, Exact exact) {
  if constexpr (std::is_integral_v<Exact>) {
    // Rounding may have left the integer's range.
    using limits = std::numeric_limits<Exact>;
    if (rounded >= Rounded(2) * Rounded(std::uint64_t{1} << (limits::digits - 1))) return 1;
    if (rounded < Rounded(limits::min())) return -1;
  }
  const auto back = static_cast<Exact>(rounded);
  return int(back > exact) - int(back < exact);
}

/// `automatic` rounds to nearest even, also from a floating type to an integer.
template <typename To, rounding_mode Mode, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<From, std::byte>) {
    return detail::convert<To, Mode>(static_cast<unsigned char>(value));
  } else if constexpr (std::is_same_v<To, std::byte>) {
    return static_cast<To>(detail::convert<unsigned char, Mode>(value));
  } else if constexpr (holds<From, reals> && !holds<To, reals>) {
    // The cast itself truncates.
    if constexpr (Mode == rounding_mode::rtz && !holds<To, bools>) return static_cast<To>(widened_t<From>(value));
    return static_cast<To>(detail::round_to_whole<Mode>(widened_t<From>(value)));
  } else if constexpr (!holds<To, reals> || Mode == rounding_mode::automatic || Mode == rounding_mode::rte ||
                       std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits) {
    return static_cast<To>(value);
  } else {
    const auto nearest = static_cast<To>(value);
    const int direction = detail::rounding_direction(widened_t<To>(nearest), value);
    const bool positive = value > 0;
    const bool downwards = Mode == rounding_mode::rtn || (Mode == rounding_mode::rtz && positive);
    return direction == (downwards ? 1 : -1) ? detail::neighbour(nearest, downwards != positive) : nearest;
  }
}

}  // namespace detail

}  // namespace sycl
