// Runs the built-in functions on half, float and double in kernels, and compares them with references in long double.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <vector>

#include "numerics/lanes_of.hpp"
#include "numerics/on_device.hpp"

namespace {

constexpr exact pi = std::numbers::pi_v<exact>;

/// Keeps each expression's worst result, so that a broken function fails once.
template <typename T>
class error_record {
 public:
  error_record() = default;
  error_record(const error_record&) = delete;
  ~error_record() {
    for (const auto& [expression, worst] : failures_) {
      ADD_FAILURE() << expression << " is off by " << worst.ulps << " ulp: it gave " << worst.result << ", not "
                    << worst.reference << ", for " << testing::PrintToString(worst.inputs);
    }
  }

  /// A limit of zero asks for correct rounding. NaNs and the signs of zeros must always match.
  void check(const char* expression, exact limit, exact result, exact reference, std::array<exact, 4> inputs) {
    const exact ulps = error(result, limit == 0 ? exact(T(reference)) : reference);
    if (ulps > limit && ulps > failures_[expression].ulps) failures_[expression] = {ulps, result, reference, inputs};
  }

 private:
  static exact error(exact result, exact reference) {
    if (std::isnan(result) || std::isnan(reference)) return std::isnan(result) == std::isnan(reference) ? 0 : infinity;
    if (result == 0 && reference == 0) return std::signbit(result) == std::signbit(reference) ? 0 : infinity;
    // Infinity counts as the next power of two after the largest value.
    const exact beyond = std::ldexp(exact{1}, std::numeric_limits<T>::max_exponent);
    reference = std::clamp(reference, -beyond, beyond);
    return std::abs(std::clamp(result, -beyond, beyond) - reference) / ulp<T>(reference);
  }

  struct failure {
    exact ulps, result, reference;
    std::array<exact, 4> inputs;
  };
  std::map<std::string, failure> failures_;
};

template <typename T>
struct arguments {
  T x, y, z;
  int n;
};

/// Every pair of special values, then random values of moderate size, of size near one, and of any bits.
template <typename T>
std::vector<arguments<T>> real_arguments() {
  using limits = std::numeric_limits<T>;
  std::vector<T> special;
  for (const T value : {T(0), T(0.25), T(0.5), T(1), T(1.5), T(2), T(2.5), T(3), T(201), T(1 - limits::epsilon() / 2),
                        T(1 / limits::epsilon() + 1), limits::denorm_min(), limits::min(), limits::max(),
                        limits::infinity(), limits::quiet_NaN()}) {
    special.insert(special.end(), {value, T(-value)});
  }
  constexpr int counts[] = {0, 1, -1, 2, -2, 3, -3, 7, 100, -1001, (1 << 29) + 31, INT32_MAX, INT32_MIN};
  std::vector<arguments<T>> all;
  for (const T x : special) {
    for (const T y : special) all.push_back({x, y, special[all.size() / 5 % special.size()], counts[all.size() % 13]});
  }
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto any = [&](int kind) {
    if (kind < 2) return T(std::uniform_real_distribution(-1.0, 1.0)(random) * (kind == 0 ? 2 : 40));
    const auto value = sycl::bit_cast<T>(sycl::detail::bits_t<T>(random()));
    return std::isnan(value) ? T(1) : value;
  };
  for (int i = 0; i < 3000; ++i) all.push_back({any(i % 3), any(i % 3), any(i % 3), int(random() % 41) - 20});
  return all;
}

exact exact_sinpi(exact x) {
  if (!std::isfinite(x)) return not_a_number;
  const exact whole = std::round(x);
  return x == whole ? std::copysign(0, x) : std::sin(pi * (x - whole)) * (std::fmod(whole, 2) == 0 ? 1 : -1);
}

exact exact_cospi(exact x) { return exact_sinpi(0.5 - std::abs(std::remainder(x, 2))) + 0; }

exact exact_powr(exact x, exact y) {
  const exact logarithm = y * std::log(x);
  return std::isnan(logarithm) ? logarithm : std::pow(std::abs(x), y);
}

exact exact_rootn(exact x, int n) {
  if (n % 2 != 0) return std::copysign(std::pow(std::abs(x), exact{1} / n), x);
  return n == 0 || x < 0 ? not_a_number : std::pow(std::abs(x), exact{1} / n);
}

template <typename T>
exact exact_nextafter(exact x, exact y) {
  if (std::isunordered(x, y) || x == y) return std::isnan(x) ? x : y;
  if (std::isinf(x)) return std::copysign(exact(std::numeric_limits<T>::max()), x);
  const exact next = x + std::copysign(ulp<T>(std::nextafter(x, y)), y - x);
  return next == 0 ? std::copysign(0, x) : next;
}

template <typename T>
exact exact_fract(exact x) {
  if (x == 0 || std::isinf(x)) return std::copysign(0, x);
  return std::min(x - std::floor(x), exact_nextafter<T>(1, 0));
}

int exact_quotient(exact x, exact y) {
  const exact reduced = std::fmod(x, 128 * y);
  const exact quotient = std::rint((reduced - std::remainder(reduced, y)) / y);
  return std::isnan(quotient) ? 0 : int(quotient) % 128;
}

int exact_gamma_sign(exact x) {
  const exact side = x > 0 ? 1 : exact_sinpi(x);
  return int(side > 0) - int(side < 0);
}

/// The first element of (x, y) scaled to unit length.
exact exact_direction(exact x, exact y) {
  if (std::isunordered(x, y)) return not_a_number;
  if (std::isinf(x) || std::isinf(y))
    return std::copysign(int(std::isinf(x)), x) / (std::abs(x) == std::abs(y) ? std::sqrt(exact{2}) : 1);
  return x == 0 ? x : x / std::hypot(x, y);
}

// The limit in ulp, the expression, and its reference. `+ 0` hides the sign of a zero where it is unspecified.
// tgamma is zero only by underflow. lgamma has no limit, and is checked away from its zeros.
#define REAL_FUNCTIONS(X)                                                                                            \
  X(0, x + y, wide(x) + wide(y))                                                                                     \
  X(0, x* y, wide(x) * wide(y))                                                                                      \
  X(2.5, x / y, x / y)                                                                                               \
  X(4, sycl::acos(x), std::acos(x))                                                                                  \
  X(4, sycl::acosh(x), std::acosh(x))                                                                                \
  X(4, sycl::asin(x), std::asin(x))                                                                                  \
  X(4, sycl::asinh(x), std::asinh(x))                                                                                \
  X(5, sycl::atan(x), std::atan(x))                                                                                  \
  X(5, sycl::atanh(x), std::atanh(x))                                                                                \
  X(2, sycl::cbrt(x), std::cbrt(x))                                                                                  \
  X(0, sycl::ceil(x), std::ceil(x))                                                                                  \
  X(4, sycl::cos(x), std::cos(x))                                                                                    \
  X(4, sycl::cosh(x), std::cosh(x))                                                                                  \
  X(16, sycl::erf(x), std::erf(x))                                                                                   \
  X(16, sycl::erfc(x), std::erfc(x))                                                                                 \
  X(3, sycl::exp(x), std::exp(x))                                                                                    \
  X(3, sycl::exp2(x), std::exp2(x))                                                                                  \
  X(3, sycl::expm1(x), std::expm1(x))                                                                                \
  X(0, sycl::fabs(x), std::fabs(x))                                                                                  \
  X(0, sycl::floor(x), std::floor(x))                                                                                \
  X(3, sycl::log(x), std::log(x))                                                                                    \
  X(3, sycl::log10(x), std::log10(x))                                                                                \
  X(2, sycl::log1p(x), std::log1p(x))                                                                                \
  X(3, sycl::log2(x), std::log2(x))                                                                                  \
  X(0, sycl::logb(x), std::logb(x))                                                                                  \
  X(0, sycl::rint(x), std::rint(x))                                                                                  \
  X(0, sycl::round(x), std::round(x))                                                                                \
  X(4, sycl::sin(x), std::sin(x))                                                                                    \
  X(4, sycl::sinh(x), std::sinh(x))                                                                                  \
  X(3, sycl::sqrt(x), std::sqrt(x))                                                                                  \
  X(5, sycl::tan(x), std::tan(x))                                                                                    \
  X(5, sycl::tanh(x), std::tanh(x))                                                                                  \
  X(16, sycl::tgamma(x) + 0, std::tgamma(x) + 0)                                                                     \
  X(0, sycl::trunc(x), std::trunc(x))                                                                                \
  X(6, sycl::atan2(x, y), std::atan2(x, y))                                                                          \
  X(0, sycl::copysign(x, y), std::copysign(x, y))                                                                    \
  X(0, sycl::fmod(x, y), std::fmod(x, y))                                                                            \
  X(4, sycl::hypot(x, y), std::hypot(x, y))                                                                          \
  X(16, sycl::pow(x, y), std::pow(x, y))                                                                             \
  X(0, sycl::remainder(x, y), std::remainder(x, y))                                                                  \
  X(5, sycl::acospi(x), std::acos(x) / pi)                                                                           \
  X(5, sycl::asinpi(x), std::asin(x) / pi)                                                                           \
  X(5, sycl::atanpi(x), std::atan(x) / pi)                                                                           \
  X(6, sycl::atan2pi(x, y), std::atan2(x, y) / pi)                                                                   \
  X(4, sycl::sinpi(x), exact_sinpi(x))                                                                               \
  X(4, sycl::cospi(x), exact_cospi(x))                                                                               \
  X(6, sycl::tanpi(x), exact_sinpi(x) / exact_cospi(x))                                                              \
  X(3, sycl::exp10(x), std::pow(10, x))                                                                              \
  X(2, sycl::rsqrt(x), 1 / std::sqrt(x))                                                                             \
  X(16, sycl::lgamma(sycl::fmin(sycl::fabs(x), T(999)) + 4), std::lgamma(exact(T(std::fmin(std::abs(x), 999) + 4)))) \
  X(0, sycl::fdim(x, y), std::fdim(wide(x), wide(y)))                                                                \
  X(0, sycl::fma(x, y, z), (sizeof(T) == 2 ? x * y + z : std::fma(wide(x), wide(y), wide(z))))                       \
  X(0, sycl::fmax(x, y) + 0, std::fmax(x, y) + 0)                                                                    \
  X(0, sycl::fmin(x, y) + 0, std::fmin(x, y) + 0)                                                                    \
  X(0, sycl::fabs(sycl::maxmag(x, y)), std::fmax(std::abs(x), std::abs(y)))                                          \
  X(0, sycl::fabs(sycl::minmag(x, y)), std::fmin(std::abs(x), std::abs(y)))                                          \
  X(0, sycl::nan(sycl::detail::bits_t<T>(n)), not_a_number)                                                          \
  X(0, sycl::nextafter(x, y), exact_nextafter<T>(x, y))                                                              \
  X(0, sycl::ldexp(x, n), std::ldexp(x, n))                                                                          \
  X(16, sycl::pown(x, n), std::pow(x, n))                                                                            \
  X(16, sycl::powr(x, y), exact_powr(x, y))                                                                          \
  X(16, sycl::rootn(x, n), exact_rootn(x, n))                                                                        \
  X(0, sycl::ilogb(x), std::ilogb(x))                                                                                \
  X(0, sycl::fract(x, &part), exact_fract<T>(x))                                                                     \
  X(0, part, std::floor(x))                                                                                          \
  X(0, sycl::modf(x, &part), std::modf(x, &part))                                                                    \
  X(0, part, part)                                                                                                   \
  X(4, sycl::sincos(x, &part), std::sin(x))                                                                          \
  X(4, part, std::cos(x))                                                                                            \
  X(0, sycl::frexp(x, &count), std::frexp(x, &count))                                                                \
  X(0, count, count)                                                                                                 \
  X(0, sycl::remquo(x, y, &count), std::remainder(x, y))                                                             \
  X(0, count, exact_quotient(x, y))                                                                                  \
  X(0, (sycl::lgamma_r(x, &count), count), exact_gamma_sign(x))                                                      \
  X(2, sycl::degrees(x), x * 180 / pi)                                                                               \
  X(2, sycl::radians(x), x* pi / 180)                                                                                \
  X(0, sycl::sign(x), (std::isnan(x) ? 0 : x == 0 ? x : std::copysign(1, x)))                                        \
  X(0, sycl::step(x, y), !(y < x))                                                                                   \
  X(0, sycl::clamp(x, T(1), T(3)), std::fmin(std::fmax(x, 1), 3))                                                    \
  X(0, sycl::isequal(x, y), x == y)                                                                                  \
  X(0, sycl::isnotequal(x, y), x != y)                                                                               \
  X(0, sycl::isgreater(x, y), std::isgreater(x, y))                                                                  \
  X(0, sycl::isgreaterequal(x, y), std::isgreaterequal(x, y))                                                        \
  X(0, sycl::isless(x, y), std::isless(x, y))                                                                        \
  X(0, sycl::islessequal(x, y), std::islessequal(x, y))                                                              \
  X(0, sycl::islessgreater(x, y), std::islessgreater(x, y))                                                          \
  X(0, sycl::isunordered(x, y), std::isunordered(x, y))                                                              \
  X(0, sycl::isordered(x, y), !std::isunordered(x, y))                                                               \
  X(0, sycl::isfinite(x), std::isfinite(x))                                                                          \
  X(0, sycl::isinf(x), std::isinf(x))                                                                                \
  X(0, sycl::isnan(x), std::isnan(x))                                                                                \
  X(0, sycl::signbit(x), std::signbit(x))                                                                            \
  X(0, sycl::isnormal(x), std::isfinite(x) && std::abs(x) >= std::numeric_limits<T>::min())                          \
  X(0, sycl::bitselect(x, y, T(-0.0F)), std::copysign(x, y))                                                         \
  X(5, sycl::length(sycl::vec(x, y)), (std::isunordered(x, y) ? not_a_number : std::hypot(x, y)))                    \
  X(4, sycl::normalize(sycl::marray(x, y))[0], exact_direction(x, y))

template <typename T>
void check_real_functions() {
  if (!device_has<T>()) GTEST_SKIP() << "the device lacks this type";
  using wide = sycl::detail::widened_t<T>;
  const auto inputs = real_arguments<T>();
  const auto results = on_device<T>(inputs, REAL_FUNCTIONS(COUNT), [](arguments<T> input, T* out) {
    const auto [x, y, z, n] = input;
    T part;
    int count;
    REAL_FUNCTIONS(STORE)
  });
  error_record<T> record;
  const T* result = results.data();
  for (const auto& input : inputs) {
    const exact x = input.x, y = input.y, z = input.z;
    const int n = input.n;
    exact part = 0;
    int count = 0;
    // Functions on half compute in float, so none has an excuse for more than one ulp.
#define CHECK(limit, expression, reference) \
  record.check(#expression, sizeof(T) == 2 && limit > 1 ? 1 : limit, *result++, reference, {x, y, z, exact(n)});
    REAL_FUNCTIONS(CHECK)
#undef CHECK
  }
}

TEST(real_functions, on_half_are_within_their_limits) { check_real_functions<half>(); }
TEST(real_functions, on_float_are_within_their_limits) { check_real_functions<float>(); }
TEST(real_functions, on_double_are_within_their_limits) { check_real_functions<double>(); }

TEST(real_functions, fma_on_half_rounds_once) {
  if (!device_has<half>()) GTEST_SKIP() << "the device lacks half";
  // The product lies halfway between two halves, and the addend is too small for float to keep.
  const half tiny = std::numeric_limits<half>::denorm_min();
  const auto results = on_device<half>(std::vector{tiny, -tiny}, 1,
                                       [](half addend, half* out) { *out = sycl::fma(half(3), half(683), addend); });
  EXPECT_LANES(results, 2050, 2048);
}

// Functions whose accuracy holds only for well-behaved arguments.
#define TAME_FUNCTIONS(X)                                                                    \
  X(8192, sycl::native::cos(x), std::cos(x))                                                 \
  X(8192, sycl::native::sin(x), std::sin(x))                                                 \
  X(8192, sycl::native::tan(x), std::tan(x))                                                 \
  X(8192, sycl::native::exp(x), std::exp(x))                                                 \
  X(8192, sycl::native::exp2(x), std::exp2(x))                                               \
  X(8192, sycl::native::log(x), std::log(x))                                                 \
  X(8192, sycl::native::log2(x), std::log2(x))                                               \
  X(8192, sycl::native::log10(x), std::log10(x))                                             \
  X(8192, sycl::native::sqrt(x), std::sqrt(x))                                               \
  X(8192, sycl::native::exp10(x), std::pow(10, x))                                           \
  X(8192, sycl::native::rsqrt(x), 1 / std::sqrt(x))                                          \
  X(8192, sycl::native::recip(x), 1 / x)                                                     \
  X(8192, sycl::native::divide(x, y), x / y)                                                 \
  X(8192, sycl::native::powr(x, y), std::pow(x, y))                                          \
  X(8192, sycl::half_precision::divide(sycl::vec(y, x), sycl::vec(x, y))[1], x / y)          \
  X(8192, sycl::half_precision::recip(x), 1 / x)                                             \
  X(8192, sycl::half_precision::sin(x), std::sin(x))                                         \
  X(8192, sycl::fast_length(sycl::vec(x, y)), std::hypot(x, y))                              \
  X(8192, sycl::fast_distance(sycl::vec(x, y), sycl::vec(-y, -x)), std::hypot(x + y, x + y)) \
  X(8192, sycl::fast_normalize(sycl::vec(x, y))[0], exact_direction(x, y))                   \
  X(4, sycl::distance(sycl::vec(x, y), sycl::vec(-x, -y)), 2 * std::hypot(x, y))             \
  X(4, sycl::dot(sycl::vec(x, y, x), sycl::vec(y, y, x)), x* y + y * y + x * x)              \
  X(4, sycl::cross(sycl::vec(x, y, x), sycl::vec(x, -x, y))[0], y* y + x * x)                \
  X(2, sycl::mad(x, y, x), x* y + x)                                                         \
  X(2, sycl::mix(x, 2.0F, y), x + (2 - x) * y)                                               \
  X(4, sycl::smoothstep(0.0F, 1.0F, x), x * x * (3 - 2 * x))

TEST(real_functions, of_constants_round_a_tie_to_even) {
  const auto results =
      on_device<float>(std::vector{0}, 1, [](int, float* out) { *out = sycl::fdim(0.8995362876F, 0.1667736401F); });
  EXPECT_EQ(results[0], 0x1.772cacp-1F);
}

TEST(real_functions, that_are_approximate_are_close_between_zero_and_one) {
  std::vector<sycl::float2> inputs;
  for (int i = 10; i < 90; ++i) inputs.emplace_back(i / 100.0F, (100 - i) / 101.0F);
  const auto results = on_device<float>(inputs, TAME_FUNCTIONS(COUNT), [](sycl::float2 input, float* out) {
    const float x = input.x(), y = input.y();
    TAME_FUNCTIONS(STORE)
  });
  error_record<float> record;
  const float* result = results.data();
  for (const auto& input : inputs) {
    const exact x = input.x(), y = input.y();
#define CHECK(limit, expression, reference) record.check(#expression, limit, *result++, reference, {x, y});
    TAME_FUNCTIONS(CHECK)
#undef CHECK
  }
}

}  // namespace
