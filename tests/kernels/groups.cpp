// Group functions and algorithms, over work-groups and sub-groups that are whole, partial and single.
#include "kernels/harness.hpp"

namespace {

using sycl::nd_item;
using sycl::nd_range;
using sycl::plus;

constexpr std::size_t group_sizes[] = {1, 3, 32, 37, 131};

/// Runs checks(group, rank, size, failed) for the work-group and the sub-group of every work-item.
template <typename Checks>
void expect_in_each_group(Checks checks) {
  for (const std::size_t size : group_sizes) {
    expect_in_each_work_item(nd_range<1>{2 * size, size}, [=](nd_item<1> it, int& failed) {
      const auto run = [&](auto group) {
        checks(group, int(group.get_local_linear_id()), int(group.get_local_linear_range()), failed);
      };
      run(it.get_group());
      run(it.get_sub_group());
    });
  }
}

constexpr int triangle(int n) { return n * (n + 1) / 2; }

/// A type with no default constructor and no identity. Only neighbours join, so the order of a reduction shows.
template <int Padding>
struct interval {
  explicit interval(int point) : first(point), last(point), tail(point) {}
  bool is(int from, int to) const { return first == from && last == to && tail == to; }

  short first, last;
  char padding[Padding] = {};
  short tail;
};

struct join {
  template <typename T>
  T operator()(T x, const T& y) const {
    x.last = x.last + 1 == y.first ? y.last : -2;
    x.tail = y.tail;
    return x;
  }
};

TEST(group_broadcast, gives_all_the_value_of_one) {
  expect_in_each_group([](auto group, int rank, int size, int& failed) {
    KERNEL_CHECK(failed, sycl::group_broadcast(group, rank + 5) == 5);
    KERNEL_CHECK(failed, sycl::group_broadcast(group, (1LL << 40) + rank, size - 1) == (1LL << 40) + size - 1);
    KERNEL_CHECK(failed, sycl::group_broadcast(group, char(rank), sycl::id<1>(size / 2)) == char(size / 2));
  });
  expect_in_each_work_item(nd_range<2>{{6, 10}, {3, 5}}, [](nd_item<2> it, int& failed) {
    KERNEL_CHECK(failed, sycl::group_broadcast(it.get_group(), it.get_local_id(), sycl::id{2, 1}) == sycl::id{2, 1});
  });
}

TEST(group_votes, count_every_work_item_and_no_other) {
  expect_in_each_group([](auto group, int rank, int size, int& failed) {
    const auto is_last = [=](int x) { return x == size - 1; };
    KERNEL_CHECK(failed, sycl::any_of_group(group, rank, is_last));
    KERNEL_CHECK(failed, !sycl::any_of_group(group, false));
    KERNEL_CHECK(failed, sycl::all_of_group(group, true));
    KERNEL_CHECK(failed, !sycl::all_of_group(group, rank != size / 2));
    KERNEL_CHECK(failed, sycl::none_of_group(group, false));
    KERNEL_CHECK(failed, !sycl::none_of_group(group, rank, is_last));
  });
}

TEST(sub_group_shuffles, take_the_value_of_the_named_lane) {
  expect_in_each_work_item(nd_range<1>{37, 37}, [](nd_item<1> it, int& failed) {
    const sycl::sub_group lanes = it.get_sub_group();
    const int lane = lanes.get_local_linear_id(), size = lanes.get_local_linear_range();
    const sycl::int3 own{lane, 2 * lane, 3 * lane};
    const int left = sycl::shift_group_left(lanes, own, 2).z(), right = sycl::shift_group_right(lanes, own).y();
    const int partner = sycl::permute_group_by_xor(lanes, lane, 3);
    KERNEL_CHECK(failed, lane + 2 >= size || left == 3 * (lane + 2));
    KERNEL_CHECK(failed, lane == 0 || right == 2 * (lane - 1));
    KERNEL_CHECK(failed, (lane ^ 3) >= size || partner == (lane ^ 3));
    KERNEL_CHECK(failed, sycl::select_from_group(lanes, float(lane), size - 1 - lane) == float(size - 1 - lane));
  });
}

TEST(group_reduce_and_scan, combine_the_right_work_items) {
  expect_in_each_group([](auto group, int rank, int size, int& failed) {
    const int x = rank + 1;
    KERNEL_CHECK(failed, sycl::reduce_over_group(group, x, plus<>()) == triangle(size));
    KERNEL_CHECK(failed, sycl::reduce_over_group(group, x, 0.5F, plus<float>()) == triangle(size) + 0.5F);
    KERNEL_CHECK(failed, sycl::inclusive_scan_over_group(group, x, plus<>()) == triangle(x));
    KERNEL_CHECK(failed, sycl::inclusive_scan_over_group(group, x, plus<>(), 7) == 7 + triangle(x));
    KERNEL_CHECK(failed, sycl::exclusive_scan_over_group(group, x, 7, plus<>()) == 7 + triangle(rank));
    KERNEL_CHECK(failed, sycl::exclusive_scan_over_group(group, -x, sycl::minimum<>()) ==
                             (rank == 0 ? std::numeric_limits<int>::max() : -rank));
    const sycl::int2 extremes = sycl::reduce_over_group(group, sycl::int2{x, -x}, sycl::maximum<>());
    KERNEL_CHECK(failed, extremes.x() == size && extremes.y() == -1);
  });
}

template <typename T>
void expect_order_is_kept() {
  expect_in_each_work_item(nd_range<1>{101, 101}, [](nd_item<1> it, int& failed) {
    const int rank = it.get_local_id(0);
    KERNEL_CHECK(failed, sycl::reduce_over_group(it.get_group(), T(rank), join()).is(0, 100));
    KERNEL_CHECK(failed, sycl::exclusive_scan_over_group(it.get_group(), T(rank), T(-1), join()).is(-1, rank - 1));
  });
}

TEST(group_reduce_and_scan, keep_the_order_for_types_of_any_size) {
  expect_order_is_kept<interval<7>>();
  expect_order_is_kept<interval<SICKLE_GROUP_SCRATCH_SIZE / 3>>();
  expect_order_is_kept<interval<SICKLE_GROUP_SCRATCH_SIZE + 1>>();
}

TEST(joint_algorithms, cover_ranges_shorter_and_longer_than_the_group) {
  for (const int size : {1, 37}) {
    for (const int count : {0, 1, 20, 74, 100}) {
      auto cells = table(4 * count + 4, [=](int i) { return i < 2 * count ? i % count + 1 : -1; });
      cells = after(cells, [=](sycl::handler& h, const auto& all) {
        h.parallel_for(nd_range<1>(size, size), [=](nd_item<1> it) {
          const auto group = it.get_group();
          int *const in = &all[0], *const end = in + count, *const answers = in + 4 * count;
          const int sum = sycl::joint_reduce(group, in, end, plus<>());
          const int largest = sycl::joint_reduce(it.get_sub_group(), in, end, -5, sycl::maximum<>());
          const bool found = sycl::joint_any_of(group, in, end, [=](int x) { return x == count; });
          const bool all_small = sycl::joint_all_of(group, in, end, [](int x) { return x <= 20; });
          sycl::joint_exclusive_scan(group, end, end + count, end, 3, plus<>());
          int* next = sycl::joint_inclusive_scan(group, in, end, end + count, plus<>());
          if (it.get_sub_group().get_group_linear_id() == it.get_sub_group().get_group_linear_range() - 1) {
            sycl::joint_exclusive_scan(it.get_sub_group(), in, end, next, plus<>());
          }
          if (int(it.get_local_id(0)) != size - 1) return;
          answers[0] = sum;
          answers[1] = largest;
          answers[2] = found;
          answers[3] = all_small;
        });
      });
      auto expected = table(4 * count, [=](int i) {
        const int k = i % count, by_quarter[] = {k + 1, 3 + triangle(k), triangle(k + 1), triangle(k)};
        return by_quarter[i / count];
      });
      expected.insert(expected.end(), {triangle(count), count == 0 ? -5 : count, count != 0, count <= 20});
      EXPECT_EQ(cells, expected) << count << " elements in a group of " << size;
    }
  }
}

TEST(async_work_group_copy, gathers_and_scatters_with_strides) {
  const auto cells = after(table(60, [](int i) { return i; }), [](sycl::handler& h, const auto& all) {
    const sycl::local_accessor<int> tile{10, h};
    h.parallel_for(nd_range<2>{{2, 2}, {2, 2}}, [=](nd_item<2> it) {
      const sycl::decorated_global_ptr<int> global = all;
      const sycl::decorated_local_ptr<int> local = tile;
      it.async_work_group_copy(local, sycl::decorated_global_ptr<const int>(global), 10, 3).wait();
      it.get_group().wait_for(it.get_group().async_work_group_copy(global + 40, local, 10, 2));
    });
  });
  EXPECT_EQ(cells, table(60, [](int i) { return i >= 40 && i % 2 == 0 ? (i - 40) / 2 * 3 : i; }));
}

}  // namespace
