// Runs the integer functions, conversions and vec arithmetic in kernels, and checks the results on the host.
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "numerics/lanes_of.hpp"
#include "numerics/on_device.hpp"

namespace {

using sycl::rounding_mode;

/// Values at the ends, in the middle and around zero, and some with any bits.
template <typename T>
std::vector<T> integer_values(int random_count) {
  constexpr T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
  std::vector<T> values{0, 1, 2, T(-1), T(-2), low, low + 1, high / 2, high / 2 + 1, high - 1, high};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int i = 0; i < random_count; ++i) values.push_back(T(T(random()) >> random() % (8 * sizeof(T))));
  return values;
}

template <typename T, typename Wide>
T saturate(Wide value) {
  return T(std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// In the references x, y and z have 128 bits.
#define INTEGER_FUNCTIONS(X)                                                                            \
  X(0, sycl::abs(x), x > 0 ? x : -x)                                                                    \
  X(0, sycl::abs_diff(x, y), x > y ? x - y : y - x)                                                     \
  X(0, sycl::add_sat(x, y), saturate<T>(x + y))                                                         \
  X(0, sycl::sub_sat(x, y), saturate<T>(__int128(x - y)))                                               \
  X(0, sycl::hadd(x, y), (x + y) >> 1)                                                                  \
  X(0, sycl::rhadd(x, y), (x + y + 1) >> 1)                                                             \
  X(0, sycl::clamp(x, sycl::min(y, z), sycl::max(y, z)), std::clamp(x, std::min(y, z), std::max(y, z))) \
  X(0, sycl::clz(x), std::countl_zero(bits(x)))                                                         \
  X(0, sycl::ctz(x), std::countr_zero(bits(x)))                                                         \
  X(0, sycl::popcount(x), std::popcount(bits(x)))                                                       \
  X(0, sycl::rotate(x, y), std::rotl(bits(x), int(y & 63)))                                             \
  X(0, sycl::mul_hi(x, y), x* y >> 8 * sizeof(T))                                                       \
  X(0, sycl::mad_hi(x, y, z), (x * y >> 8 * sizeof(T)) + z)                                             \
  X(0, sycl::mad_sat(x, y, z), saturate<T>(x * y + z))                                                  \
  X(0, sycl::bitselect(x, y, z), (x & ~z) | (y & z))                                                    \
  X(0, sycl::mul24(int(short(x)), int(short(y))), short(x) * short(y))                                  \
  X(0, sycl::mad24(int(short(x)), int(short(y)), 7), short(x) * short(y) + 7)                           \
  X(0, sycl::upsample(int(x), unsigned(y)) >> 28, (int(x) * (1LL << 32) + unsigned(y)) >> 28)

template <typename T>
void check_integer_functions() {
  using bits = std::make_unsigned_t<T>;
  using wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  std::vector<sycl::vec<T, 3>> inputs;
  const auto values = integer_values<T>(8);
  for (const T x : values) {
    for (const T y : values) {
      for (const T z : values) inputs.emplace_back(x, y, z);
    }
  }
  const auto results = on_device<T>(inputs, INTEGER_FUNCTIONS(COUNT), [](sycl::vec<T, 3> input, T* out) {
    const T x = input.x(), y = input.y(), z = input.z();
    INTEGER_FUNCTIONS(STORE)
  });
  const T* result = results.data();
  for (const auto& input : inputs) {
    const wide x = input.x(), y = input.y(), z = input.z();  // NOLINT(bugprone-signed-char-misuse)
#define PAIR(limit, expression, reference) {#expression, T(reference)},
    const std::pair<const char*, T> references[] = {INTEGER_FUNCTIONS(PAIR)};
#undef PAIR
    for (const auto& [expression, reference] : references) {
      ASSERT_EQ(*result++, reference) << expression << " for " << testing::PrintToString(lanes_of(input));
    }
  }
}

TEST(integer_functions, are_exact_on_signed_types) {
  check_integer_functions<std::int8_t>();
  check_integer_functions<std::int32_t>();
  check_integer_functions<std::int64_t>();
}

TEST(integer_functions, are_exact_on_unsigned_types) {
  check_integer_functions<std::uint16_t>();
  check_integer_functions<std::uint32_t>();
  check_integer_functions<std::uint64_t>();
}

template <typename To>
exact exact_conversion(exact value, rounding_mode mode) {
  if (!std::isfinite(value)) return value;
  const exact step = std::is_integral_v<To> ? 1 : ulp<To>(value);
  const bool up = mode == rounding_mode::rtp || (mode == rounding_mode::rtz && value < 0);
  const bool down = mode == rounding_mode::rtn || (mode == rounding_mode::rtz && value > 0);
  const exact rounded = step * (up     ? std::ceil(value / step)
                                : down ? std::floor(value / step)
                                       : std::rint(value / step));
  const exact largest = std::numeric_limits<To>::max();
  if (rounded > largest) return down ? largest : infinity;
  if (rounded < -largest) return up ? -largest : -infinity;
  return rounded;
}

template <typename To, typename From>
void check_conversions(const std::vector<From>& inputs) {
  using enum rounding_mode;
  const auto results = on_device<To>(inputs, 5, [](From input, To* out) {
    const sycl::vec<From, 1> value = input;
    *out++ = value.template convert<To>();
    *out++ = value.template convert<To, rte>();
    *out++ = value.template convert<To, rtz>();
    *out++ = value.template convert<To, rtp>();
    *out++ = value.template convert<To, rtn>();
  });
  const To* result = results.data();
  for (const From input : inputs) {
    for (const auto mode : {automatic, rte, rtz, rtp, rtn}) {
      ASSERT_EQ(exact(*result++), exact_conversion<To>(input, mode)) << "from " << input << " in mode " << int(mode);
    }
  }
}

/// Ties, near ties, and values beyond both ends of a narrower type's range.
template <typename T>
std::vector<T> real_values(int largest_exponent) {
  std::vector<T> values{T(0)};
  for (int exponent = -largest_exponent; exponent <= largest_exponent; ++exponent) {
    for (const double fraction : {1.0, 1.25, 1.5, 1.7, 1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-24, 2 - 0x1p-30}) {
      values.insert(values.end(), {T(std::ldexp(fraction, exponent)), T(-std::ldexp(fraction, exponent))});
    }
  }
  return values;
}

TEST(convert, rounds_float_and_integers_in_every_mode) {
  check_conversions<int>(real_values<float>(29));
  check_conversions<float>(integer_values<std::int32_t>(200));
  check_conversions<float>(integer_values<std::uint64_t>(200));
}

TEST(convert, rounds_double_in_every_mode) {
  if (!device_has<double>()) GTEST_SKIP() << "the device lacks double";
  check_conversions<std::int64_t>(real_values<double>(61));
  check_conversions<double>(integer_values<std::int64_t>(200));
  check_conversions<float>(real_values<double>(160));
  if (device_has<half>()) check_conversions<half>(real_values<double>(30));
}

TEST(convert, rounds_half_in_every_mode) {
  if (!device_has<half>()) GTEST_SKIP() << "the device lacks half";
  check_conversions<short>(real_values<half>(13));
  check_conversions<half>(integer_values<std::int32_t>(200));
  check_conversions<half>(integer_values<std::uint16_t>(200));
  check_conversions<half>(real_values<float>(30));
}

TEST(vec, swizzles_and_functions_work_in_kernels) {
  const auto results =
      on_device<sycl::float8>(std::vector{sycl::float4(1, 4, 9, 16)}, 2, [](sycl::float4 v, sycl::float8* out) {
        v.swizzle<3, 0>() += sycl::floor(v.swizzle<3, 2, 1, 0>().lo() / 5);
        out[0] = {v, sycl::select(v, -v, v > 4)};
        sycl::int2 exponents;
        const sycl::float2 fractions = sycl::frexp(v.hi(), &exponents);
        out[1] = {sycl::cross(v, sycl::float4(0, 0, 1, 1)), fractions, exponents.convert<float>()};
      });
  EXPECT_LANES(results[0], 2, 4, 9, 19, 2, 4, -9, -19);
  EXPECT_LANES(results[1], 4, -2, 0, 0, 9 / 16.0F, 19 / 32.0F, 4, 5);
}

TEST(marray, of_three_bytes_leaves_its_neighbour_alone) {
  const auto results =
      on_device<sycl::muchar3>(std::vector{sycl::muchar3(1, 2, 200)}, 2, [](sycl::muchar3 v, sycl::muchar3* out) {
        out[1] = v;
        out[0] = sycl::add_sat(v, v);
      });
  EXPECT_LANES(results[0], 2, 4, 255);
  EXPECT_LANES(results[1], 1, 2, 200);
}

TEST(vec, of_half_works_in_kernels) {
  if (!device_has<half>()) GTEST_SKIP() << "the device lacks half";
  const auto results = on_device<half>(std::vector{sycl::half4(1, 2, 3, 2048)}, 4, [](sycl::half4 v, half* out) {
    sycl::fma(v, v.swizzle<1, 1, 0, 0>(), sycl::half4(0.5F)).store(0, out);
  });
  EXPECT_LANES(results, 2.5, 4.5, 3.5, 2048);
}

}  // namespace
