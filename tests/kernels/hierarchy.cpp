// Hierarchical kernels, in the forms that a GPU must take care over: group scope runs once, though on many work-items.
#include "harness.hpp"

namespace {

using testing::Each;
constexpr std::size_t groups = 5, size = 200;

/// Calls kernel(group, pointer to the group's `size` cells).
template <typename Kernel>
std::vector<int> from_groups(Kernel kernel) {
  return after(std::vector<int>(groups * size), [&](sycl::handler& h, const auto& out) {
    h.parallel_for_work_group(sycl::range{groups}, sycl::range{size},
                              [=](sycl::group<1> group) { kernel(group, &out[group[0] * size]); });
  });
}

TEST(group_scope, writes_happen_once_and_in_order) {
  EXPECT_THAT(from_groups([](sycl::group<1> group, int* own) {
                for (int round = 0; round < 3; ++round) {
                  own[0] += 2;
                  const int seen = own[0];
                  group.parallel_for_work_item([&](sycl::h_item<1> item) { own[item.get_local_id(0)] = seen + 1; });
                }
              }),
              Each(9));
}

TEST(group_scope, every_work_item_sees_the_result_of_an_atomic) {
  EXPECT_THAT(from_groups([](sycl::group<1> group, int* own) {
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> counter{own[0]};
                counter += 4;
                const int ticket = counter.fetch_add(3);
                group.parallel_for_work_item([&](sycl::h_item<1> item) { own[item.get_local_id(0)] += ticket; });
                own[0] -= 7;
              }),
              Each(4));
}

TEST(group_scope, a_scalar_that_one_work_item_sets_reaches_all) {
  EXPECT_THAT(
      from_groups([](sycl::group<1> group, int* own) {
        double first;
        bool found = false;
        int turns = 0;
        for (; !found; ++turns) {
          group.parallel_for_work_item([&](sycl::h_item<1> item) {
            if (item.get_local_id(0) == 70) first = 10.5 + turns + own[70];
            if (item.get_local_id(0) > 150 && turns == 2) found = true;
          });
        }
        group.parallel_for_work_item([&](sycl::h_item<1> item) { own[item.get_local_id(0)] = int(2 * first) + turns; });
      }),
      Each(28));
}

TEST(group_scope, an_array_is_shared_and_a_work_items_array_is_not) {
  EXPECT_THAT(from_groups([](sycl::group<1> group, int* own) {
                int sums[size];
                group.parallel_for_work_item([&](sycl::h_item<1> item) {
                  int parts[8] = {};
                  const std::size_t id = item.get_local_id(0);
                  parts[(id + own[id]) % 8] = int(id);
                  sums[id] = parts[id % 8];
                });
                for (std::size_t live = size; live > 1; live = (live + 1) / 2)
                  group.parallel_for_work_item(sycl::range{live / 2}, [&](sycl::h_item<1> item) {
                    sums[item.get_local_id(0)] += sums[live - 1 - item.get_local_id(0)];
                  });
                group.parallel_for_work_item([&](sycl::h_item<1> item) { own[item.get_local_id(0)] = sums[0]; });
              }),
              Each(int(size * (size - 1) / 2)));
}

TEST(group_scope, variables_too_large_for_local_memory_still_work) {
  EXPECT_THAT(from_groups([](sycl::group<1> group, int* own) {
                int wide[size][60];
                ++own[0];
                group.parallel_for_work_item([&](sycl::h_item<1> item) { wide[item.get_local_id(0)][own[0]] = 6; });
                const int column = own[0];
                group.parallel_for_work_item([&](sycl::h_item<1> item) {
                  own[item.get_local_id(0)] = wide[size - 1 - item.get_local_id(0)][column] + column;
                });
              }),
              Each(7));
}

TEST(private_memory, is_constructed_for_each_work_item) {
  struct counter {
    int values[3] = {1, 2, 3};
  };
  EXPECT_THAT(from_groups([](sycl::group<1> group, int* own) {
                sycl::private_memory<counter> kept{group};
                group.parallel_for_work_item(sycl::range{3 * size}, [&](sycl::h_item<1> item) {
                  kept(item).values[item.get_local_id(0) / size] *= 2;
                });
                group.parallel_for_work_item([&](sycl::h_item<1> item) {
                  for (const int value : kept(item).values) own[item.get_local_id(0)] += value;
                });
              }),
              Each(12));
}

TEST(logical_range, is_covered_once_with_no_work_group_size_given) {
  EXPECT_THAT(after(std::vector<int>(groups * 13 * 23),
                    [](sycl::handler& h, const auto& out) {
                      h.parallel_for_work_group(sycl::range{groups, 1}, [=](sycl::group<2> group) {
                        group.parallel_for_work_item(sycl::range{13, 23}, [&](sycl::h_item<2> item) {
                          ++out[group[0] * 13 * 23 + item.get_logical_local().get_linear_id()];
                        });
                      });
                    }),
              Each(1));
}

}  // namespace
