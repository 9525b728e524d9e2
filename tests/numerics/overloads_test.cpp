// Which calls of the built-in functions compile, what they return, and that containers are treated lane by lane.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <sycl/math.hpp>
#include <sycl/multi_ptr.hpp>

#include "numerics/lanes_of.hpp"

namespace {

using sycl::float2, sycl::half, sycl::int2, sycl::mfloat2;

template <typename T>
struct converts_to {
  operator T() const { return {}; }
};

#define RETURNS(Type, ...) static_assert(std::is_same_v<decltype(__VA_ARGS__), Type>)
RETURNS(half, sycl::sqrt(converts_to<half>()));
RETURNS(float, sycl::sqrt(converts_to<float>()));
RETURNS(float, sycl::pow(2.0F, 2));
RETURNS(float, sycl::native::exp(1.0));
RETURNS(float2, sycl::pow<float2, float2>(float2(), float2()));
RETURNS(float2, sycl::step<float2>(1, float2()));
RETURNS(float2, sycl::fma(float2(), sycl::float4().hi(), sycl::float4().lo()));
RETURNS(float, sycl::fract<float*>(1.0F, nullptr));
RETURNS(sycl::short2, sycl::isnan(sycl::half2()));
RETURNS(sycl::mbool2, sycl::isless(mfloat2(), mfloat2()));
RETURNS(sycl::double2, sycl::nan(sycl::ulong2()));
RETURNS(sycl::mint2, sycl::ilogb(sycl::mdouble2()));
RETURNS(sycl::long2, sycl::upsample(int2(), sycl::uint2()));
RETURNS(char, sycl::clz('a'));
RETURNS(int, sycl::any(int2()));
RETURNS(bool, sycl::all(sycl::mbool2()));

template <typename A, typename B>
concept has_min = requires { sycl::min(A(), B()); };
static_assert(has_min<int2, short> && !has_min<int, long> && !has_min<float2, mfloat2> && !has_min<bool, bool>);

TEST(built_ins, unqualified_calls_are_not_ambiguous_with_the_c_library) {
  using namespace sycl;
  RETURNS(float, sqrt(4.0F));
  EXPECT_EQ(sqrt(4.0) + sqrt(9) + pow(2.0, 3) + fabs(-1.0) + abs(-1) + max(1, 2), 17);
  EXPECT_LANES(sqrt(float2(4, 9)), 2, 3);
}

TEST(built_ins, unqualified_calls_are_not_ambiguous_with_the_standard_library) {
  using namespace std;
  using namespace sycl;
  int exponent = 0;
  EXPECT_EQ(sqrt(4.0F) + pow(2.0F, 3) + frexp(4.0, &exponent) + abs(-0.5F) + exp(half(0)), 12);
  EXPECT_EQ(min(1, 2) + clamp(5, 0, 3) + popcount(7U) + isnan(1.0F), 7);
}

TEST(built_ins, a_scalar_argument_applies_to_every_lane) {
  const float2 v(1, 5);
  EXPECT_LANES(sycl::fmax(v, 2), 2, 5);
  EXPECT_LANES(sycl::min(int2(1, 5).swizzle<1, 0>(), 2), 2, 1);
  EXPECT_LANES(sycl::clamp(mfloat2(1, 5), 2, 3), 2, 3);
  EXPECT_LANES(sycl::mix(v, v * 3, 0.5F), 2, 10);
  EXPECT_LANES(sycl::step(2, v), 0, 1);
  EXPECT_LANES(sycl::smoothstep(0, 2, v), 0.5, 1);
  EXPECT_LANES(sycl::ldexp(v, 2), 4, 20);
}

TEST(built_ins, integer_arguments_go_lane_by_lane) {
  EXPECT_LANES(sycl::ldexp(float2(1, 5), int2(1, -1)), 2, 2.5);
  EXPECT_LANES(sycl::pown(mfloat2(2, 3), sycl::mint2(3, 2)), 8, 9);
}

TEST(built_ins, second_results_go_through_pointers_and_multi_ptrs) {
  float2 whole;
  EXPECT_LANES(sycl::fract(float2(1.25, -1.25), sycl::raw_private_ptr<float2>(&whole)), 0.25, 0.75);
  EXPECT_LANES(whole, 1, -2);
  EXPECT_LANES(sycl::modf(whole + 0.5F, &whole), 0.5, -0.5);
  sycl::mint2 integers;
  EXPECT_LANES(sycl::frexp(mfloat2(8, 0.75), &integers), 0.5, 0.75);
  EXPECT_LANES(integers, 4, 0);
  EXPECT_LANES(sycl::remquo(mfloat2(201, -7), mfloat2(2, 2), &integers), 1, 1);
  EXPECT_LANES(integers, 100, -4);
}

TEST(built_ins, truth_is_the_top_bit_in_a_vec_and_a_bool_elsewhere) {
  EXPECT_LANES(sycl::signbit(float2(-0.0F, 1)), -1, 0);
  EXPECT_LANES(sycl::signbit(mfloat2(-0.0F, 1)), true, false);
  EXPECT_LANES(sycl::select(float2(1), float2(2), sycl::uint2(1, 1U << 31)), 1, 2);
  EXPECT_LANES(sycl::select(mfloat2(1), mfloat2(2), sycl::mbool2(true, false)), 2, 1);
  EXPECT_EQ(sycl::select(1, 2, true), 2);
  EXPECT_EQ(sycl::any(int2(1, 2)), 0);
  EXPECT_EQ(sycl::any(int2(1, -2)), 1);
  EXPECT_EQ(sycl::all(int2(1, -2)), 0);
  EXPECT_TRUE(sycl::all(sycl::mbool2(true)));
  EXPECT_TRUE(sycl::all(-1));
}

}  // namespace
