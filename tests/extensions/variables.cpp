// The variables that kernels declare: group_local_memory, work_group_static and device_global.
#include "api/common.hpp"
#include "kernels/harness.hpp"
#include "other_file.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace syclex = oneapi::experimental;
using sycl::errc;
using testing::Each;
using testing::ElementsAre;

const sycl::nd_range<1> groups_of_eight(64, 8);

TEST(group_local_memory, each_call_has_its_own_object_beside_the_accessors) {
  const auto sums = after(std::vector<int>(64), [](sycl::handler& h, const auto& out) {
    const sycl::local_accessor<int> hundreds{8, h};
    h.parallel_for(groups_of_eight, [=](sycl::nd_item<1> it) {
      const auto g = it.get_group();
      const auto number = oneapi::group_local_memory_for_overwrite<char>(g);
      using oneapi::group_local_memory_for_overwrite;
      auto &ones = *group_local_memory_for_overwrite<int[8]>(g), &tens = *group_local_memory_for_overwrite<int[8]>(g);
      const int own = it.get_local_id(0), other = 7 - own;
      if (own == 0) *number = char(it.get_group(0));
      ones[own] = own;
      tens[own] = 10 * own;
      hundreds[own] = 100 * own;
      it.barrier();
      out[it.get_global_id()] = 1000 * *number + hundreds[other] + tens[other] + ones[other];
    });
  });
  EXPECT_EQ(sums, table(64, [](int i) { return i / 8 * 1000 + (7 - i % 8) * 111; }));
}

struct counter {
  int count = 5;
};

TEST(group_local_memory, each_group_constructs_its_object_once) {
  expect_in_each_work_item(groups_of_eight, [](sycl::nd_item<1> it, int& failed) {
    const auto g = it.get_group();
    auto& zeros = *oneapi::group_local_memory<int[5][3]>(g);
    auto& given = *oneapi::group_local_memory<std::pair<int, long>>(g, 3, 4L);
    auto& by_default = *oneapi::group_local_memory_for_overwrite<counter>(g);
    for (const auto& row : zeros) KERNEL_CHECK(failed, (row[0] | row[1] | row[2]) == 0);
    it.barrier();
    zeros[it.get_local_id(0) % 5][2] = 9;  // For the next group to find.
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group>{by_default.count} += given.first;
    it.barrier();
    KERNEL_CHECK(failed, by_default.count == 5 + 8 * 3 && given.second == 4);
  });
}

#ifdef __SYCL_SINGLE_SOURCE__

TEST(group_local_memory, more_than_the_device_has_is_refused) {
  const auto greedy = [](sycl::nd_item<1> it) {
    (*oneapi::group_local_memory_for_overwrite<char[1 << 28]>(it.get_group()))[it.get_local_id(0)] = 1;
  };
  EXPECT_THAT([&] { test_queue().parallel_for(groups_of_eight, greedy); },
              fails_with(errc::memory_allocation, "268435456 bytes of local memory"));
}

#endif

syclex::work_group_static<int[8]> at_namespace_scope;

int* in_a_function() {
  syclex::work_group_static<int> automatic;
  return &automatic;
}

TEST(work_group_static, it_is_one_variable_for_a_group_in_any_scope) {
  expect_in_each_work_item(groups_of_eight, [](sycl::nd_item<1> it, int& failed) {
    static syclex::work_group_static<int> in_the_kernel;
    const int own = it.get_local_id(0), group = it.get_group(0);
    at_namespace_scope[own] = own + group;
    if (own == 3) in_the_kernel = group + 20;
    if (own == 5) *in_a_function() = group + 30;
    it.barrier();
    KERNEL_CHECK(failed, at_namespace_scope[7 - own] == 7 - own + group);
    KERNEL_CHECK(failed, in_the_kernel == group + 20);
    KERNEL_CHECK(failed, *in_a_function() == group + 30);
  });
}

syclex::device_global<int> total;
syclex::device_global<const float[4]> weights{0.5, 1.5, 2.5, 3.5};
syclex::device_global<short[2][3], decltype(syclex::properties{syclex::device_image_scope})> grid;
syclex::device_global<counter*> pointer;
syclex::device_global<int> per_device{7};

__attribute__((noinline)) float weight(bool is_heavy, std::size_t index) { return is_heavy ? 10 : weights[index]; }

TEST(device_global, it_starts_with_its_value_and_keeps_what_kernels_write) {
  sycl::queue queue = in_order_queue();
  const auto seen = after(std::vector<float>(4), [](sycl::handler& h, const auto& out) {
    h.parallel_for(4, [=](sycl::id<1> i) { out[i] = weight(i == 2, i) + total; });
  });
  EXPECT_THAT(seen, ElementsAre(0.5, 1.5, 10, 3.5));

  for (int turn = 0; turn < 3; ++turn) queue.single_task([step = char(2)] { total += step; });
  sycl::queue second{queue.get_context(), queue.get_device()};
  int copy = 0;
  second.memcpy(&copy, total, sizeof copy, 0, queue.single_task([] { total = total * 10; })).wait();
  EXPECT_EQ(copy, 60);
}

TEST(device_global, copies_reach_any_part_of_it) {
  sycl::queue queue = in_order_queue();
  const short values[] = {1, 2, 3, 4, 5, 6};
  const auto target = make_usm<counter>(queue, 1);
  counter* const address = target.get();
  queue.copy(values, grid);
  queue.copy(values, grid, 2, 4);
  queue.memcpy(pointer, &address);
  queue.single_task([] { grid[0][0] = short(pointer->count = grid[1][0] * 10 + grid[1][2]); });
  short whole[6] = {}, part = 0;
  queue.copy(grid, whole);
  queue.submit([&](sycl::handler& h) { h.copy(grid, &part, 1, 2); }).wait();
  EXPECT_THAT(whole, ElementsAre(42, 2, 3, 4, 1, 2));
  EXPECT_EQ(part, 3);
  EXPECT_EQ(target[0].count, 42);
  EXPECT_THAT([&] { queue.copy(values, grid, 2, 5); }, fails_with(errc::invalid, "overruns a device_global"));
  static_assert(grid.has_property<syclex::device_image_scope_key>() && !grid.has_property<syclex::host_access_key>());
}

TEST(device_global, each_device_has_its_own) {
  std::vector<int> found;
  // The host device goes first, as it writes to the object that the others start from.
  std::vector<sycl::device> devices = sycl::device::get_devices();
  for (auto each = devices.rbegin(); each != devices.rend(); ++each) {
    sycl::queue queue{*each, sycl::property::queue::in_order{}};
    queue.single_task([] { per_device += 1; });
    queue.memcpy(&found.emplace_back(), per_device).wait();
  }
  EXPECT_THAT(found, Each(8));
}

TEST(variables, a_function_in_another_file_has_its_own_and_shares_the_programs) {
  const int start = 20000;
  test_queue().memcpy(shared_by_files, &start).wait();
  const auto sums = after(std::vector<int>(64), [](sycl::handler& h, const auto& out) {
    const sycl::local_accessor<int> listed{8, h};
    h.parallel_for(groups_of_eight, [=](sycl::nd_item<1> it) {
      auto& declared = *oneapi::group_local_memory_for_overwrite<int[8]>(it.get_group());
      const int own = it.get_local_id(0);
      declared[own] = 10 * own;
      listed[own] = 100 * own;
      const int next = from_next_work_item(it, own);
      out[it.get_global_id()] = next + declared[own ^ 1] + listed[own ^ 1] + shared_by_files + int(2 * weights[0]);
    });
  });
  EXPECT_EQ(sums, table(64, [](int i) { return 41001 + (i + 1) % 8 + 110 * (i % 8 ^ 1); }));
}

}  // namespace
