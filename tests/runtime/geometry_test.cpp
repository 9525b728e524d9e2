// The work-groups of a launch.
#include "runtime/kernels/geometry.hpp"

#include "errors.hpp"

namespace {

using namespace sycl::detail;
using testing::ElementsAre;

constexpr launch_limits gpu{false, 132, 1024, {1024, 1024, 64}, {0x7fffffff, 65535, 65535}, UINT64_MAX, {}, 0};
constexpr launch_limits cpu{true, 4, 1024, {1024, 1024, 1024}, {UINT64_MAX, UINT64_MAX, UINT64_MAX}, UINT64_MAX, {}, 0};

launch_geometry range(const launch_limits& limits, std::size_t x, std::size_t y = 1, std::size_t z = 1) {
  return plan_geometry({launch_kind::range, 3, {x, y, z}, {1, 1, 1}, 0, {}}, limits, "k");
}

launch_geometry nd_range(const launch_limits& limits, std::array<std::size_t, 2> global,
                         std::array<std::size_t, 2> local) {
  return plan_geometry({launch_kind::nd_range, 2, {global[0], global[1], 1}, {local[0], local[1], 1}, 0, {}}, limits,
                       "k");
}

TEST(geometry, prime_and_thin_ranges_get_full_groups) {
  EXPECT_THAT(range(gpu, 1000003).local_size, ElementsAre(256, 1, 1));
  EXPECT_THAT(range(gpu, 1, 1000003).local_size, ElementsAre(1, 256, 1));
  EXPECT_THAT(range(gpu, 1, 1, 1000003).local_size, ElementsAre(1, 1, 64));
  EXPECT_THAT(range(gpu, 1031, 1031).local_size, ElementsAre(32, 8, 1));
  EXPECT_THAT(range(gpu, 1000003, 2).local_size, ElementsAre(128, 2, 1));
}

TEST(geometry, a_cpus_driver_gets_long_rows_and_short_strides) {
  launch_limits driver{false, 2, 8192, {8192, 8192, 8192}, {0x7fffffff, 0x7fffffff, 0x7fffffff}, UINT64_MAX,
                       {},    0, true};
  EXPECT_THAT(range(driver, 1000003).local_size, ElementsAre(4096, 1, 1));
  EXPECT_THAT(range(driver, 1000, 1000).local_size, ElementsAre(1024, 4, 1));
  EXPECT_THAT(range(driver, 1000).group_count, ElementsAre(4, 1, 1));
  const launch_request sum{launch_kind::strided_range, 1, {1 << 26, 1, 1}, {1, 1, 1}, 4, {}};
  EXPECT_THAT(plan_geometry(sum, driver, "k").local_size, ElementsAre(240, 1, 1));
  EXPECT_THAT(plan_geometry(sum, driver, "k").group_count, ElementsAre(4369, 1, 1));
}

TEST(geometry, slices_cover_every_group_once_within_the_limits) {
  launch_limits limits = gpu;
  limits.max_global_size = 0xffffffff;
  for (const launch_geometry& geometry : {range(limits, 1, 100'000'000), range(limits, (1ULL << 33) + 5)}) {
    std::uint64_t covered = 0, slices = 0;
    for_each_slice(geometry, limits, [&](const group_slice& slice) {
      EXPECT_EQ(slice.first[0] + slice.first[1], covered);
      EXPECT_LE(slice.count[1], 65535U);
      EXPECT_LE(slice.count[0] * geometry.local_size[0], limits.max_global_size);
      covered += slice.count[0] * slice.count[1];
      ++slices;
    });
    EXPECT_EQ(covered, geometry.group_count[0] * geometry.group_count[1]);
    EXPECT_GT(slices, 1U);
  }
}

TEST(geometry, chunks_cover_the_range_and_reach_every_core) {
  for (const std::size_t count : {4, 100, 4097, 1000003}) {
    const launch_geometry geometry = range(cpu, count);
    EXPECT_GE(geometry.group_count[0], 4U);
    EXPECT_GE(geometry.chunk * geometry.group_count[0], count);
    EXPECT_LT(geometry.chunk * (geometry.group_count[0] - 1), count);
  }
}

TEST(geometry, a_hierarchical_group_is_one_work_item_unless_the_code_spreads_it) {
  const launch_request request{launch_kind::hierarchical, 2, {5, 3, 1}, {48, 1, 1}, 0, {16, 3, 1}};
  launch_limits spreading = gpu;
  spreading.spreads_hierarchy = true;
  EXPECT_THAT(plan_geometry(request, spreading, "k").local_size, ElementsAre(48, 1, 1));
  EXPECT_THAT(plan_geometry(request, spreading, "k").group_count, ElementsAre(5, 3, 1));
  EXPECT_THAT(plan_geometry(request, gpu, "k").local_size, ElementsAre(1, 1, 1));
}

TEST(geometry, an_empty_range_launches_nothing) { EXPECT_TRUE(range(gpu, 8, 0).is_empty()); }

TEST(geometry, an_invalid_launch_names_its_sizes_as_the_program_wrote_them) {
  const auto invalid = [](const char* text) { return fails_with(sycl::errc::nd_range, text); };
  EXPECT_THAT([] { nd_range(gpu, {20, 6}, {8, 2}); },
              invalid("global size {6, 20} and local size {2, 8}: the local size must divide"));
  EXPECT_THAT([] { nd_range(gpu, {8, 8}, {0, 8}); }, invalid("cannot be empty"));
  EXPECT_THAT([] { nd_range(gpu, {64, 64}, {64, 64}); }, invalid("at most 1024 work-items"));
  EXPECT_THAT([] { nd_range(gpu, {1, 65536}, {1, 1}); }, invalid("at most {65535, 2147483647} work-groups"));
  EXPECT_THAT([] { range(gpu, 1ULL << 32, 1ULL << 32); }, invalid("more work-items than size_t"));

  launch_limits fixed = gpu;
  fixed.required_local_size = {4, 2, 1};
  fixed.required_dimensions = 2;
  EXPECT_THAT([&] { nd_range(fixed, {8, 8}, {2, 4}); }, invalid("requires work-groups of {2, 4}, not of {4, 2}"));
}

}  // namespace
