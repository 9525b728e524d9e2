// Reductions in every form, and the identities that they start from.
#include "kernels/harness.hpp"

namespace {

using sycl::nd_range;
using sycl::plus;
using sycl::range;
using sycl::reduction;
using testing::ElementsAre;
using from_identity = sycl::property::reduction::initialize_to_identity;

constexpr long long triangle(long long n) { return n * (n + 1) / 2; }

template <int Dimensions>
long long linear_id(sycl::item<Dimensions> it) {
  return it.get_linear_id();
}
template <int Dimensions>
long long linear_id(sycl::nd_item<Dimensions> it) {
  return it.get_global_linear_id();
}

/// Calls command(handler, pointer to a copy of `cells` in device memory).
template <typename T, typename Command>
std::vector<T> after_on_device(std::vector<T> cells, Command command) {
  sycl::queue& queue = test_queue();
  T* const memory = sycl::malloc_device<T>(cells.size(), queue);
  queue.copy(cells.data(), memory, cells.size()).wait();
  queue.submit([&](sycl::handler& h) { command(h, memory); }).wait();
  queue.copy(memory, cells.data(), cells.size()).wait();
  sycl::free(memory, queue);
  return cells;
}

/// Sums 1 to `count` three ways at once: onto 1000, from the identity, and with no identity onto 1000.
template <typename Space>
void expect_sums(Space space, long long count) {
  const auto sums = after_on_device(std::vector<long long>(3, 1000), [&](sycl::handler& h, long long* cells) {
    h.parallel_for(space, reduction(cells, plus<>()), reduction(cells + 1, plus<>(), from_identity()),
                   reduction(cells + 2, [](long long x, long long y) { return x + y; }),
                   [](auto it, auto&... sum) { (sum.combine(linear_id(it) + 1), ...); });
  });
  EXPECT_THAT(sums, ElementsAre(1000 + triangle(count), triangle(count), 1000 + triangle(count))) << count << " items";
}

TEST(known_identity, exists_for_the_standard_operations_on_types_they_suit) {
  static_assert(sycl::known_identity_v<sycl::bit_and<>, unsigned char> == 255);
  static_assert(sycl::known_identity_v<sycl::maximum<int>, const int> == std::numeric_limits<int>::min());
  static_assert(sycl::known_identity_v<std::multiplies<double>, double> == 1);
  static_assert(sycl::known_identity_v<sycl::logical_and<>, bool>);
  static_assert(!sycl::has_known_identity_v<sycl::bit_or<>, float>);
  static_assert(!sycl::has_known_identity_v<sycl::minimum<int>, long>);
  EXPECT_EQ(float(sycl::known_identity_v<sycl::minimum<>, sycl::half>), std::numeric_limits<float>::infinity());
  EXPECT_EQ((sycl::known_identity_v<sycl::multiplies<>, sycl::float4>.w()), 1);
  EXPECT_EQ((sycl::known_identity_v<sycl::bit_and<>, sycl::mint3>[2]), -1);
}

TEST(reduction, sums_any_range) {
  for (const range<3> extent : {range{0, 3, 3}, range{4, 4, 0}, range{1, 1, 1}, range{3, 5, 7}, range{101, 103, 107}}) {
    expect_sums(extent, extent.size());
  }
}

TEST(reduction, sums_any_nd_range) {
  for (const nd_range<2> space : {nd_range<2>{{0, 4}, {2, 2}}, nd_range<2>{{1, 1}, {1, 1}}, nd_range<2>{{7, 9}, {7, 9}},
                                  nd_range<2>{{21, 45}, {7, 9}}, nd_range<2>{{3, 256}, {1, 128}}}) {
    expect_sums(space, space.get_global_range().size());
  }
}

TEST(reduction, sums_more_groups_than_one_group_combines) {
  for (const std::size_t groups : {4096, 4097, 10007, 140001})
    expect_sums(nd_range<2>{{1, 2 * groups}, {1, 2}}, 2 * groups);
}

TEST(reduction, gives_the_same_floating_point_sum_every_time) {
  const auto sum = [] {
    return after_on_device(std::vector<float>{0}, [](sycl::handler& h, float* cell) {
      h.parallel_for(1 << 20, reduction(cell, plus<>()), [](int i, auto& total) { total += 1 / float(i + 1); });
    })[0];
  };
  const float first = sum();
  EXPECT_NEAR(first, 14.44016F, 0.02F);
  for (int run = 0; run < 10; ++run) EXPECT_EQ(sum(), first);
}

TEST(reduction, floating_point_extremes_pass_over_nans) {
  const auto extremes = after_on_device(std::vector<float>{0, 0}, [](sycl::handler& h, float* cells) {
    h.parallel_for(10000, reduction(cells, sycl::minimum<>()), reduction(cells + 1, sycl::maximum<float>()),
                   [](int i, auto&... extreme) {
                     (extreme.combine(i % 1000 == 999 ? std::numeric_limits<float>::quiet_NaN() : i - 5000.0F), ...);
                   });
  });
  EXPECT_THAT(extremes, ElementsAre(-5000, 4998));
}

TEST(reduction, treats_a_span_as_separate_variables) {
  const auto cells = after_on_device(std::vector<int>(8, 7), [](sycl::handler& h, int* memory) {
    const auto larger = [](int x, int y) { return x < y ? y : x; };
    h.parallel_for(nd_range<1>{1001, 77}, reduction(sycl::span<int, 5>(memory, 5), plus<>(), from_identity()),
                   reduction(sycl::span<int, 3>(memory + 5, 3), larger),
                   [](sycl::nd_item<1> it, auto& histogram, auto& largest) {
                     const int i = it.get_global_id(0);
                     ++histogram[i % 5];
                     largest[i % 2].combine(i);
                   });
  });
  EXPECT_THAT(cells, ElementsAre(201, 200, 200, 200, 200, 1000, 999, 7));
}

TEST(reduction, mixes_buffers_of_different_types_and_a_given_identity) {
  struct alignas(32) best {
    int value, index;
  };
  unsigned char bits = 0x80;
  best lowest{0, 0};
  {
    sycl::buffer<unsigned char> bits_buffer{&bits, 1};
    sycl::buffer<best, 2> lowest_buffer{&lowest, {1, 1}};
    test_queue().submit([&](sycl::handler& h) {
      const auto lower = [](best x, best y) { return y.value < x.value ? y : x; };
      h.parallel_for(5000, reduction(bits_buffer, h, sycl::bit_or<>()),
                     reduction(lowest_buffer, h, best{1 << 30, -1}, lower, from_identity()),
                     [](int i, auto& mask, auto& found) {
                       mask |= 1 << i % 3;
                       found.combine(i % 2 == 0 ? found.identity() : best{(i - 3333) * (i - 3333) + 4, i});
                     });
    });
  }
  EXPECT_EQ(bits, 0x87);
  EXPECT_EQ(lowest.value, 4);
  EXPECT_EQ(lowest.index, 3333);
}

TEST(reduction, refuses_a_longer_buffer_and_an_identity_that_it_cannot_know) {
  const auto invalid = testing::Throws<sycl::exception>(testing::Property(&sycl::exception::code, sycl::errc::invalid));
  sycl::buffer<int> two{2};
  int cell = 0;
  EXPECT_THAT([&] { test_queue().submit([&](sycl::handler& h) { reduction(two, h, plus<>()); }); }, invalid);
  EXPECT_THAT([&] { reduction(&cell, [](int x, int) { return x; }, from_identity()); }, invalid);
}

TEST(reduction, refuses_more_groups_than_it_can_count) {
  int cell = 0;
  const nd_range<3> space{{2048, 2048, 1024}, {1, 1, 1}};
  EXPECT_THAT([&] { test_queue().parallel_for(space, reduction(&cell, plus<>()), [](sycl::nd_item<3>, auto&) {}); },
              testing::Throws<sycl::exception>(testing::Property(&sycl::exception::code, sycl::errc::nd_range)));
}

}  // namespace
