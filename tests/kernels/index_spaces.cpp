// Ids, ranges, and the work-items that each kind of kernel gets.
#include "kernels/harness.hpp"

namespace {

using sycl::id;
using sycl::nd_range;
using sycl::range;
using testing::Each;
using testing::ElementsAre;

using counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

TEST(index_arithmetic, works_element_by_element_across_ids_ranges_and_integers) {
  EXPECT_TRUE((id{1, 2} + range{3, 4} == id{4, 6}));
  EXPECT_TRUE((20 / range{2, 5, 10} == range{10, 4, 2}));
  EXPECT_TRUE(((id{1, 5} < 3) == id{1, 0}));
  EXPECT_TRUE((id{1, 2} != id{1, 3}));
  id<2> index{8, 3};
  EXPECT_TRUE((index++ == id{8, 3}));
  EXPECT_TRUE(((index <<= 1) == id{18, 8}));
  static_assert(std::is_same_v<decltype(range{1} + id{1}), id<1>>);
}

TEST(index_arithmetic, an_id_of_one_dimension_serves_as_a_number) {
  const int values[] = {5, 6, 7};
  const id<1> index{2};
  EXPECT_EQ(values[index], 7);
  EXPECT_EQ(index * 0.25, 0.5);
  EXPECT_TRUE(index == 2);
  static_assert(!std::is_convertible_v<id<2>, std::size_t>);
}

TEST(range_kernel, takes_an_item_an_id_an_integer_or_anything) {
  const std::vector<int> zeros(3);
  const auto run = [&](auto kernel_for) {
    return after(zeros, [&](sycl::handler& h, const auto& out) { h.parallel_for(range{3}, kernel_for(out)); });
  };
  const auto counted = ElementsAre(1, 2, 3);
  EXPECT_THAT(run([](const auto& out) { return [=](id<1> i) { out[i] = i + 1; }; }), counted);
  EXPECT_THAT(run([](const auto& out) { return [=](int i) { out[i] = i + 1; }; }), counted);
  EXPECT_THAT(run([](const auto& out) { return [=](sycl::item<1, false> i) { out[i[0]] = i[0] + 1; }; }), counted);
  EXPECT_THAT(run([](const auto& out) { return [=](auto i) { out[i] = i.get_linear_id() + 1; }; }), counted);
}

TEST(range_kernel, visits_each_id_once_and_adds_the_offset) {
  for (const range<3> extent : {range{1, 1, 1}, range{37, 41, 43}, range{5003, 2, 1}, range{2, 1, 7001}}) {
    const auto visits = after(std::vector<int>(extent.size()), [&](sycl::handler& h, const auto& out) {
      h.parallel_for(extent, id{3, 5, 7}, [=](sycl::item<3> it) {
        const id<3> index = it.get_id() - id{3, 5, 7};
        const std::size_t linear = (index[0] * extent[1] + index[1]) * extent[2] + index[2];
        if (linear == it.get_linear_id() && it.get_range() == extent) ++counter(out[linear]);
      });
    });
    EXPECT_THAT(visits, Each(1));
  }
}

// The next two run what a GPU runs, on any device.
TEST(range_kernel, work_items_past_the_range_do_nothing_and_the_origin_shifts_the_rest) {
  const auto visits = after(std::vector<int>(8), [](sycl::handler& h, const auto& out) {
    h.parallel_for(nd_range<2>{{4, 4}, {2, 2}}, [=](sycl::nd_item<2>) {
      const sycl::detail::launch_plan plan{nullptr, 0, {1, 0, 0}};
      sycl::detail::walk_own_id(plan, range{2, 3}, [&](id<2> i) { ++counter(out[i[0] * 4 + i[1]]); });
    });
  });
  EXPECT_THAT(visits, ElementsAre(0, 1, 1, 0, 0, 1, 1, 0));
}

TEST(range_kernel, striding_visits_each_id_once) {
  for (const range<3> extent :
       {range{1, 1, 2}, range{3, 2, 10}, range{7, 11, 13}, range{301, 1, 1}, range{2, 8, 97}, range{4, 3, 32}}) {
    for (const nd_range<1> space : {nd_range<1>{15, 5}, nd_range<1>{96, 24}}) {
      const auto visits = after(std::vector<int>(extent.size()), [&](sycl::handler& h, const auto& out) {
        h.parallel_for(space, [=](sycl::nd_item<1>) {
          sycl::detail::walk_strides(extent, [&](id<3> i) {
            if ((i < extent) == 1) ++counter(out[sycl::detail::linearize(i, extent)]);
          });
        });
      });
      EXPECT_THAT(visits, Each(1));
    }
  }
}

TEST(nd_range_kernel, ids_and_ranges_agree_with_the_launch) {
  const nd_range<3> space{{4, 9, 10}, {2, 3, 5}, {7, 8, 9}};
  expect_in_each_work_item(space, [=](sycl::nd_item<3> it, int& failed) {
    const sycl::group<3> group = it.get_group();
    const id<3> index = it.get_global_id() - id{7, 8, 9}, local = index % range{2, 3, 5};
    KERNEL_CHECK(failed, it.get_nd_range() == space);
    KERNEL_CHECK(failed, it.get_global_linear_id() == (index[0] * 9 + index[1]) * 10 + index[2]);
    KERNEL_CHECK(failed, it.get_local_id() == local && group.get_local_id() == local);
    KERNEL_CHECK(failed, group.get_group_id() == index / range{2, 3, 5});
    KERNEL_CHECK(failed, group.get_group_range() == range{2, 3, 2});
    KERNEL_CHECK(failed, it.get_local_linear_id() == (local[0] * 3 + local[1]) * 5 + local[2]);
    KERNEL_CHECK(failed, group.leader() == (local == 0));

    const sycl::sub_group lanes = it.get_sub_group();
    // Which work-items share a sub-group is the device's choice, but they are consecutive and all are counted.
    const std::size_t size = lanes.get_local_linear_range(), lane = lanes.get_local_linear_id();
    const std::size_t first = sycl::group_broadcast(lanes, it.get_local_linear_id());
    KERNEL_CHECK(failed, first + lane == it.get_local_linear_id());
    KERNEL_CHECK(failed, lane < size && size <= lanes.get_max_local_range()[0]);
    KERNEL_CHECK(failed, sycl::reduce_over_group(group, lane == 0 ? size : 0, sycl::plus<>()) == 30);
    KERNEL_CHECK(failed, sycl::exclusive_scan_over_group(group, std::size_t{lane + 1 == size}, sycl::plus<>()) ==
                             lanes.get_group_linear_id());
    KERNEL_CHECK(failed, sycl::reduce_over_group(group, std::size_t{lane == 0}, sycl::plus<>()) ==
                             lanes.get_group_linear_range());

    const sycl::khr::work_group<3> view = group;
    KERNEL_CHECK(failed, view.id() == group.get_group_id() && view.size() == 30 && view.range() == range{2, 3, 2});
    KERNEL_CHECK(failed, sycl::khr::get_member_item(view).id() == local);
    KERNEL_CHECK(failed, sycl::khr::leader_of(sycl::khr::sub_group(lanes)) == lanes.leader());
  });
}

TEST(hierarchical_kernel, shares_group_variables_and_keeps_private_ones_apart) {
  const auto cells = after(std::vector<int>(4 * 15), [](sycl::handler& h, const auto& out) {
    h.parallel_for_work_group(range{2, 2}, range{3, 5}, [=](sycl::group<2> group) {
      int shared[15];
      sycl::private_memory<int, 2> own{group};
      group.parallel_for_work_item([&](sycl::h_item<2> it) {
        own(it) = it.get_global().get_linear_id();
        shared[it.get_local().get_linear_id()] = it.get_local().get_linear_id();
      });
      group.parallel_for_work_item(
          [&](sycl::h_item<2> it) { out[own(it)] = shared[14 - it.get_local().get_linear_id()]; });
    });
  });
  EXPECT_EQ(cells, table(60, [](int i) { return 14 - (i / 10 % 3 * 5 + i % 5); }));
}

TEST(hierarchical_kernel, a_logical_range_wraps_around_the_physical_one) {
  const auto sums = after(std::vector<int>(6), [](sycl::handler& h, const auto& out) {
    h.parallel_for_work_group(range{2}, range{3}, [=](sycl::group<1> group) {
      group.parallel_for_work_item(range{7},
                                   [&](sycl::h_item<1> it) { out[it.get_global_id()] += it.get_local_id(0); });
    });
  });
  EXPECT_THAT(sums, ElementsAre(0 + 3 + 6, 1 + 4, 2 + 5, 0 + 3 + 6, 1 + 4, 2 + 5));
}

TEST(hierarchical_kernel, a_group_too_large_for_private_memory_is_refused) {
  try {
    test_queue().submit(
        [](sycl::handler& h) { h.parallel_for_work_group(range{1}, range{1025}, [](sycl::group<1>) {}); });
    FAIL() << "no exception";
  } catch (const sycl::exception& error) {
    EXPECT_EQ(error.code(), sycl::errc::nd_range);
  }
}

}  // namespace
