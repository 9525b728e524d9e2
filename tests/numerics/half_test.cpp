// sycl::half as a value: conversions, mixed arithmetic, limits, hashing and streams.
#include <gtest/gtest.h>

#include <cmath>
#include <sstream>
#include <unordered_set>

#include <sycl/bit_cast.hpp>
#include <sycl/half.hpp>

namespace {

using sycl::half;
using limits = std::numeric_limits<half>;

static_assert(sizeof(half) == 2 && std::is_trivial_v<half> && std::is_standard_layout_v<half>);
static_assert(half(1.5) * 2 + half(1) == 4);
static_assert(std::is_same_v<decltype(half() + half()), half>);
static_assert(std::is_same_v<decltype(2 * half()), half>);
static_assert(std::is_same_v<decltype(half() / 2.0F), float>);
static_assert(std::is_same_v<decltype(2.0 - half()), double>);

TEST(half, every_finite_encoding_has_its_binary16_value) {
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = bits >> 10;
    const int fraction = bits & 0x3ff;
    const double value = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    ASSERT_EQ(double(sycl::bit_cast<half>(bits)), value);
    ASSERT_EQ(sycl::bit_cast<std::uint16_t>(half(-value)), bits | 0x8000);
  }
}

TEST(half, conversion_rounds_once_to_nearest_even) {
  EXPECT_EQ(half(2049), 2048);
  EXPECT_EQ(half(2051.0F), 2052);
  EXPECT_EQ(half(2049.000000001), 2050);
  EXPECT_EQ(half(65519), limits::max());
  EXPECT_EQ(half(65520), limits::infinity());
  EXPECT_EQ(half(-(1LL << 60)), -limits::infinity());
}

TEST(half, the_hosts_instructions_give_the_compilers_bits) {
  for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += 16411) {
    const auto value = sycl::bit_cast<float>(static_cast<std::uint32_t>(bits));
    const auto expected = static_cast<_Float16>(value);
    ASSERT_EQ(sycl::bit_cast<std::uint16_t>(half(value)), sycl::bit_cast<std::uint16_t>(expected)) << value;
    ASSERT_EQ(sycl::bit_cast<std::uint32_t>(float(half(value))), sycl::bit_cast<std::uint32_t>(float(expected)))
        << value;
  }
}

TEST(half, an_integer_operand_is_not_rounded_first) {
  EXPECT_EQ(half(0.5F) * 100000, 49984);
  EXPECT_LT(half(2048), 2049);
}

TEST(half, compound_operators_take_any_arithmetic_type) {
  half value = 1;
  value += 2;
  value *= 1.5F;
  value -= 0.5;
  value /= half(2);
  EXPECT_EQ(value++, 2);
  EXPECT_EQ(--value, 2);
  float sum = 1;
  sum += value;
  EXPECT_EQ(sum, 3);
}

TEST(half, limits_describe_binary16) {
  EXPECT_EQ(limits::max(), 65504);
  EXPECT_EQ(limits::lowest(), -65504);
  EXPECT_EQ(limits::min(), std::ldexp(1, limits::min_exponent - 1));
  EXPECT_EQ(limits::epsilon(), std::ldexp(1, 1 - limits::digits));
  EXPECT_EQ(limits::denorm_min(), std::ldexp(1, -24));
  EXPECT_TRUE(std::isinf(limits::infinity()));
  EXPECT_NE(limits::quiet_NaN(), limits::quiet_NaN());
  EXPECT_TRUE(std::isnan(limits::signaling_NaN()));
}

TEST(half, equal_values_hash_alike) { EXPECT_EQ((std::unordered_set<half>{0.0F, -0.0F, 1.0F, 1, 2}).size(), 3U); }

TEST(half, streams_as_a_number) {
  std::stringstream text;
  text << half(-2.5F);
  EXPECT_EQ(text.str(), "-2.5");
  half read = 0;
  text >> read;
  EXPECT_EQ(read, -2.5);
}

}  // namespace
