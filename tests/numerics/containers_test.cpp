// vec, its swizzles and marray: construction, layout, operators, loads and stores.
#include <gtest/gtest.h>

#include <complex>

#define SYCL_SIMPLE_SWIZZLES
#include <sycl/marray.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/vec.hpp>

#include "numerics/lanes_of.hpp"

namespace {

using sycl::float2, sycl::float4, sycl::int2, sycl::int3, sycl::int4, sycl::marray, sycl::mint3, sycl::vec;

static_assert(std::is_trivial_v<float4> && std::is_standard_layout_v<float4>);
static_assert(sizeof(sycl::char3) == 4 && alignof(sycl::char3) == 4 && alignof(sycl::half8) == 16);
static_assert(sizeof(sycl::double16) == 128 && alignof(sycl::double16) == 64);
static_assert(std::is_trivially_copyable_v<mint3> && sizeof(mint3) == 12 && alignof(mint3) == 4);
static_assert((int4(int2(1, 2), 3, 4) * 2).w() == 8 && (mint3(1, 2, 3) + 1)[2] == 4);
static_assert(std::is_same_v<decltype(vec(1.0F, 2.0F)), float2> && std::is_same_v<decltype(vec(int4().xy())), int2>);

static_assert(!std::is_constructible_v<int4, int, int> && !std::is_constructible_v<int4, float2, int2>);
static_assert(!std::is_convertible_v<int, int4> && !std::is_convertible_v<int4, int>);
static_assert(!std::is_invocable_v<std::modulus<>, float4, float4> && !std::is_invocable_v<std::plus<>, int4, float4>);
static_assert(!std::is_invocable_v<std::plus<>, int3, mint3> && !std::is_invocable_v<std::plus<>, int4, int2>);

template <typename T>
concept has_z = requires(T value) { value.z(); };
static_assert(has_z<int3> && !has_z<int2> && !has_z<sycl::int8>);

template <typename T>
concept writable = requires(T value) { value = 1; } || requires(T value) { value += 1; } ||
                   requires(T value) { ++value; } || requires(T value) { value = value; };
static_assert(writable<decltype(int4().zx())> && writable<decltype(int4().xxy().yz())>);
static_assert(!writable<decltype(int4().xx())> && !writable<decltype(int4().xxy().xy())>);
static_assert(!writable<decltype(std::declval<const int4&>().xy())> && !writable<const int4>);

TEST(vec, is_built_from_any_mix_of_scalars_vectors_and_swizzles) {
  const float4 listed = {1, 2.0, 3.0F, sycl::half(4)};
  EXPECT_LANES(listed, 1, 2, 3, 4);
  EXPECT_LANES(float4(7), 7, 7, 7, 7);
  EXPECT_LANES(float4{}, 0, 0, 0, 0);
  EXPECT_LANES(sycl::float8(listed.wz(), 9, float4(listed), vec<int, 1>(5)), 4, 3, 9, 1, 2, 3, 4, 5);
}

TEST(vec, of_one_element_converts_to_and_from_a_scalar) {
  vec<int, 1> one = 3;
  const long widened = one;
  EXPECT_EQ(widened, 3);
  EXPECT_EQ(static_cast<std::byte>(one), std::byte{3});
  EXPECT_LANES(one * int2(1, 2), 3, 6);
  one = int2(8, 9).hi();
  EXPECT_TRUE(one == 9);
}

TEST(vec, names_its_elements) {
  int4 v(0);
  v.x() = 1, v.g() = 2, v.s2() = 3, v[3] = 4;
  EXPECT_LANES(v, 1, 2, 3, 4);
  EXPECT_EQ(sycl::int16(v, v, v, v + 10).sE(), 13);
}

TEST(vec, operators_take_a_scalar_on_either_side) {
  int4 v(1, 2, 3, 4);
  EXPECT_LANES(10 - v * v % 5, 9, 6, 6, 9);
  EXPECT_LANES((1 << v | 1) ^ ~-v, 3, 4, 11, 18);
  EXPECT_LANES(v++, 1, 2, 3, 4);
  EXPECT_LANES(--v, 1, 2, 3, 4);
  EXPECT_LANES(sycl::half2(1, 2) / 4, 0.25, 0.5);
  EXPECT_LANES(sycl::uchar2(200, 1) + 100, 44, 101);
  EXPECT_LANES((vec<std::byte, 2>(std::byte{6}) & std::byte{3}), std::byte{2}, std::byte{2});
  EXPECT_LANES((vec<bool, 2>(true, false) * true), true, false);
}

TEST(vec, a_compound_operator_reads_its_operand_before_writing) {
  int3 v(2, 3, 4);
  v *= v.x();
  EXPECT_LANES(v, 4, 6, 8);
}

TEST(vec, comparisons_give_all_bits_set_in_an_integer_of_the_same_width) {
  static_assert(std::is_same_v<decltype(sycl::double2() < 1), sycl::long2>);
  static_assert(std::is_same_v<decltype(!sycl::half2()), sycl::short2>);
  const float2 v(1, std::numeric_limits<float>::quiet_NaN());
  EXPECT_LANES(v == 1, -1, 0);
  EXPECT_LANES(v != 1, 0, -1);
  EXPECT_LANES(int2(0, 5) && 1, 0, -1);
  EXPECT_LANES(!int2(0, 5), -1, 0);
}

TEST(vec, lends_its_operators_to_derived_and_convertible_classes) {
  struct colour : float2 {};
  struct proxy {
    operator float2() const { return {10, 20}; }
  };
  colour c{{1, 2}};
  c += c * c + proxy();
  EXPECT_LANES(c, 12, 26);
}

TEST(vec, as_keeps_the_bits) {
  EXPECT_LANES(float2(1, -2).as<sycl::uint2>(), 0x3f800000, 0xc0000000);
  EXPECT_LANES((sycl::uchar2(1, 2).yx().as<vec<short, 1>>()), 0x102);
}

TEST(vec, loads_and_stores_count_offsets_in_whole_vectors_without_padding) {
  int memory[] = {0, 1, 2, 3, 4, 5, 6};
  const sycl::raw_private_ptr<int> pointer(memory);
  int3 v;
  v.load(1, memory);
  EXPECT_LANES(v, 3, 4, 5);
  v.zx().load(0, pointer);
  v.zyx().store(1, pointer);
  EXPECT_EQ(std::vector(memory, memory + 7), (std::vector{0, 1, 2, 0, 4, 1, 6}));
}

TEST(swizzle, selects_and_composes) {
  const int4 v(1, 2, 3, 4);
  EXPECT_LANES(v.wwxy(), 4, 4, 1, 2);
  EXPECT_LANES(v.abgr().odd(), 3, 1);
  EXPECT_LANES((v.swizzle<0, 1, 2, 3, 3, 2, 1, 0>().hi().even()), 4, 2);
  EXPECT_LANES(v.lo() + v.hi() * v.xx(), 4, 6);
  EXPECT_EQ(&v.zw().y(), &v.w());
}

TEST(swizzle, assignment_writes_through_and_may_overlap) {
  int4 v(1, 2, 3, 4);
  v.xy() = v.yx();
  EXPECT_LANES(v, 2, 1, 3, 4);
  v.wzy() += v.yzw();
  EXPECT_LANES(v, 2, 5, 6, 5);
  v.even() = v.y();
  v.odd() = {0, 1};
  EXPECT_LANES(v.hi()++, 5, 1);
  EXPECT_LANES(v, 5, 0, 6, 2);
}

TEST(marray, is_built_from_scalars_and_smaller_arrays) {
  EXPECT_LANES(mint3(), 0, 0, 0);
  EXPECT_LANES((marray<int, 5>(1, mint3(7), 2.0)), 1, 7, 7, 7, 2);
  const marray one(4);
  EXPECT_EQ(int(one), 4);
}

TEST(marray, comparisons_give_bools) {
  static_assert(std::is_same_v<decltype(mint3() < 1), sycl::mbool3>);
  EXPECT_LANES(2 <= mint3(1, 2, 3), false, true, true);
}

TEST(marray, holds_any_numeric_type_at_any_size) {
  marray<std::complex<float>, 33> values({0, 1});
  values *= values;
  EXPECT_EQ(std::vector(values.begin(), values.end()), std::vector<std::complex<float>>(33, -1));
}

}  // namespace
