// What programs that were written for DPC++ take for granted, though SYCL 2020 does not promise it.
#include <sycl/sycl.hpp>

// These come before any other header.
static_assert(std::is_same_v<decltype(abs(0.5F)), float>);
static_assert(std::is_same_v<decltype(std::sqrt(std::complex<float>(FLT_MAX, INT_MAX))), std::complex<float>>);
static_assert(std::is_class_v<std::map<std::optional<int>, std::set<std::variant<int>>>>);
static_assert(std::is_same_v<decltype(std::cout << std::setw(int(std::strlen("")))), std::ostream&>);
static_assert(sizeof(std::ifstream) + sizeof(std::stringstream) + sizeof(std::mutex) > sizeof(std::atomic<int>));
static_assert(std::is_same_v<cl_ulong, std::uint64_t>);
#ifndef assert
#error "<sycl/sycl.hpp> must bring assert"
#endif

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_platform.h>

#include "../kernels/harness.hpp"

namespace {

using testing::ElementsAre;

static_assert(std::is_same_v<sycl::cl_uint, std::uint32_t>);
static_assert(std::is_same_v<sycl::ulonglong2, sycl::vec<unsigned long long, 2>>);

TEST(dpcpp_habits, a_list_in_braces_can_be_assigned_or_added_to_a_vector) {
  sycl::int2 pair{1, 2};
  pair += {10, 20};
  EXPECT_THAT((std::array{pair[0], pair[1]}), ElementsAre(11, 22));
  pair = {7};
  EXPECT_THAT((std::array{pair[0], pair[1]}), ElementsAre(7, 7));
  sycl::mint2 array{1, 2};
  array *= {3, 4};
  EXPECT_THAT(array, ElementsAre(3, 8));
}

TEST(dpcpp_habits, a_range_in_braces_takes_signed_variables) {
  const auto size_of = [](int rows, unsigned columns) {
    return sycl::range<2>{rows, columns}.size() + sycl::id<1>{rows}[0];
  };
  EXPECT_EQ(size_of(3, 5), 18);
}

TEST(dpcpp_habits, a_lone_dimension_answers_to_any_number) {
  expect_in_each_work_item(sycl::nd_range<1>(32, 16), [](sycl::nd_item<1> item, int& failed) {
    KERNEL_CHECK(failed, item.get_local_range(2) == 16 && item.get_global_id(2) == item.get_global_id(0));
  });
}

TEST(dpcpp_habits, a_sub_group_has_its_own_shuffles) {
  expect_in_each_work_item(sycl::nd_range<1>(64, 64), [](sycl::nd_item<1> item, int& failed) {
    const sycl::sub_group lanes = item.get_sub_group();
    const unsigned lane = lanes.get_local_linear_id(), last = lanes.get_local_linear_range() - 1;
    const unsigned picked = lanes.shuffle(lane, last), later = lanes.shuffle_down(lane, 1);
    const unsigned earlier = lanes.shuffle_up(lane, 1), mirrored = lanes.shuffle_xor(lane, last);
    KERNEL_CHECK(failed, picked == last && mirrored == last - lane);
    KERNEL_CHECK(failed, (lane == last || later == lane + 1) && (lane == 0 || earlier == lane - 1));
  });
}

#ifdef __SYCL_SINGLE_SOURCE__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wsometimes-uninitialized"
TEST(dpcpp_habits, a_variable_that_one_lane_sets_may_be_passed_to_a_shuffle_by_all) {
  const auto results = after(table(1, [](std::size_t) { return 0; }), [](sycl::handler& h, const auto& cells) {
    h.parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> item) {
      const sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> count{cells[0]};
      int ticket;
      if (item.get_local_id(0) == 0) ticket = count += 100;
      count += sycl::select_from_group(item.get_sub_group(), ticket, 0) == 100 ? 1 : 0;
    });
  });
  EXPECT_EQ(results[0], 108);
}
#pragma clang diagnostic pop
#endif

TEST(dpcpp_habits, a_sub_group_loads_and_stores_an_element_for_each_lane) {
  const auto results = after(table(64, [](std::size_t i) { return int(i); }), [](sycl::handler& h, const auto& cells) {
    h.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
      const sycl::sub_group lanes = item.get_sub_group();
      int* const first = &cells[item.get_global_id(0) - lanes.get_local_linear_id()];
      const int sum = lanes.load(first) + *first;
      lanes.barrier();
      lanes.store(first, 2 * (sum - int(first - &cells[0])));
    });
  });
  EXPECT_EQ(results, table(64, [](std::size_t i) { return int(2 * i); }));
}

TEST(dpcpp_habits, a_sub_group_loads_and_stores_vectors_with_their_elements_a_sub_group_apart) {
  const auto results = after(table(256, [](std::size_t i) { return int(i); }), [](sycl::handler& h, const auto& cells) {
    h.parallel_for(sycl::nd_range<1>(128, 128), [=](sycl::nd_item<1> item) {
      const sycl::sub_group lanes = item.get_sub_group();
      const auto first = cells.template get_multi_ptr<sycl::access::decorated::yes>() +
                         2 * (item.get_global_id(0) - lanes.get_local_linear_id());
      const sycl::int2 pair = lanes.load<2>(first);
      lanes.store<2>(first, pair * (pair[1] - pair[0] == int(lanes.get_max_local_range()[0]) ? 3 : 0));
    });
  });
  EXPECT_EQ(results, table(256, [](std::size_t i) { return int(3 * i); }));
}

TEST(dpcpp_habits, a_range_kernel_may_take_its_item_by_reference) {
  const auto results = after(std::vector<int>(3), [](sycl::handler& h, const auto& cells) {
    h.parallel_for(3, [=](auto& index) { cells[index] = int(index.get_range(0) + index[0]); });
  });
  EXPECT_THAT(results, ElementsAre(3, 4, 5));
}

/// Keeps more values alive than a GPU has registers for each work-item of its largest group.
unsigned stirred(unsigned seed, unsigned rounds) {
  constexpr int count = 128;
  std::array<unsigned, count> values{};
#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif
  UNROLLED for (int i = 0; i < count; ++i) values[i] = seed * (i + 1);
  for (unsigned round = 0; round < rounds; ++round) {
    UNROLLED for (int i = 0; i < count; ++i) values[i] = values[i] * 5 + (values[(i + 1) % count] >> 3U);
  }
  return values[0];
}

class crowded;

TEST(dpcpp_habits, a_kernel_with_many_live_values_runs_in_groups_as_large_as_the_device_takes) {
  const std::size_t size =
      std::min<std::size_t>(test_queue().get_device().get_info<sycl::info::device::max_work_group_size>(), 1024);
  const auto results = after(std::vector<unsigned>(size, 200), [=](sycl::handler& h, const auto& cells) {
    h.parallel_for<crowded>(sycl::nd_range<1>(size, size), [=](sycl::nd_item<1> item) {
      cells[item.get_global_id()] = stirred(item.get_local_id(0), cells[item.get_global_id()]);
    });
  });
  EXPECT_EQ(results, table(size, [](std::size_t i) { return stirred(i, 200); }));

  using resident_groups = sycl::ext::oneapi::experimental::info::kernel_queue_specific::max_num_work_groups;
  const auto bundle = sycl::get_kernel_bundle<crowded, sycl::bundle_state::executable>(test_queue().get_context());
  EXPECT_GT(bundle.get_kernel<crowded>().ext_oneapi_get_info<resident_groups>(test_queue(), size, 0), 0);
}

TEST(dpcpp_habits, a_backend_prints_its_name_and_usm_has_descriptors) {
  const sycl::device device = test_queue().get_device();
  std::ostringstream text;
  text << device.get_backend();
  EXPECT_EQ(sycl::ext::sickle::backend_named(text.str().c_str()), device.get_backend());
  EXPECT_EQ(device.get_info<sycl::info::device::usm_system_allocations>(),
            device.has(sycl::aspect::usm_system_allocations));
}

}  // namespace
