// Buffers and accessors: what they start from, what they cover, and where their data ends up.
#include <list>
#include <sstream>

#include "common.hpp"

namespace {

using testing::Each;
using testing::ElementsAre;

TEST(buffer, its_destructor_waits_and_writes_back) {
  sycl::queue queue;
  for (int round = 0; round < 200; ++round) {
    int value = round;
    append_digit(queue, sycl::buffer<int>{&value, 1}, 7);
    ASSERT_EQ(value, round * 10 + 7);
  }
}

TEST(buffer, const_data_and_iterators_are_never_written) {
  sycl::queue queue;
  std::vector<int> source(2000, 4);
  const std::list<int> linked(source.begin(), source.end());
  std::istringstream stream{"4 4 4"};
  for (auto buffer : {sycl::buffer<int>{std::as_const(source)}, sycl::buffer<int>{source.begin(), source.end()},
                      sycl::buffer<int>{linked.begin(), linked.end()},
                      sycl::buffer<int>{std::istream_iterator<int>{stream}, std::istream_iterator<int>{}}}) {
    append_digit(queue, buffer, 1);
    EXPECT_THAT(contents(buffer), testing::AllOf(Each(41), testing::SizeIs(testing::Ge(3U))));
  }
  EXPECT_THAT(source, Each(4));
}

TEST(buffer, set_final_data_and_set_write_back_choose_the_destination) {
  sycl::queue queue;
  std::vector<int> source{1, 2}, by_pointer(2), appended;
  const std::shared_ptr<int[]> shared{new int[2]{}};
  const auto run = [&](auto configure) {
    sycl::buffer buffer{source};
    configure(buffer);
    append_digit(queue, buffer, 5);
  };
  run([&](auto& buffer) { buffer.set_final_data(by_pointer.data()); });
  run([&](auto& buffer) { buffer.set_final_data(std::back_inserter(appended)); });
  run([&](auto& buffer) { buffer.set_final_data(std::weak_ptr{shared}); });
  run([&](auto& buffer) { buffer.set_final_data(nullptr); });
  run([&](auto& buffer) { buffer.set_write_back(false); });
  EXPECT_THAT(source, ElementsAre(1, 2));
  EXPECT_THAT(by_pointer, ElementsAre(15, 25));
  EXPECT_THAT(appended, ElementsAre(15, 25));
  EXPECT_EQ(shared[1], 25);
}

TEST(buffer, shared_data_lives_as_long_as_the_buffer) {
  sycl::queue queue;
  auto data = std::make_shared<int>(3);
  const std::weak_ptr watcher{data};
  {
    sycl::buffer<int> buffer{std::exchange(data, {}), 1};
    append_digit(queue, buffer, 4);
    EXPECT_THAT(contents(buffer), ElementsAre(34));
  }
  EXPECT_TRUE(watcher.expired());
}

template <typename T>
struct counting_allocator {
  using value_type = T;
  int* live;
  T* allocate(std::size_t count) { return ++*live, std::allocator<T>{}.allocate(count); }
  void deallocate(T* memory, std::size_t count) { --*live, std::allocator<T>{}.deallocate(memory, count); }
};

TEST(buffer, host_memory_comes_from_its_allocator) {
  sycl::queue queue;
  int live = 0;
  {
    sycl::buffer<int, 1, counting_allocator<int>> buffer{4, counting_allocator<int>{&live}};
    sycl::host_accessor{buffer}[0] = 1;
    EXPECT_EQ(live, 1);
    append_digit(queue, buffer, 2);
  }
  EXPECT_EQ(live, 0);
}

TEST(buffer, one_without_host_data_is_destroyed_without_waiting) {
  sycl::queue queue;
  gate blocker;
  int seen = 0;
  {
    sycl::buffer<int> buffer{1};
    sycl::host_accessor{buffer}[0] = 4;
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor value{buffer, group, sycl::read_only_host_task};
      group.host_task([value, &seen, wait = blocker.task()] { wait(), seen = value[0]; });
    });
  }
  blocker.open();
  queue.wait();
  EXPECT_EQ(seen, 4);
}

TEST(buffer, one_made_inside_a_command_group_lasts_for_its_command) {
  sycl::queue queue;
  int destroyed = 1, reassigned = 2;
  queue.submit([&](sycl::handler& group) {
    sycl::buffer<int> first{&destroyed, 1}, second{&reassigned, 1};
    const sycl::accessor a{first, group}, b{second, group};
    second = sycl::buffer<int>{1};
    group.single_task([=] { a[0] += 10, b[0] += 20; });
  });
  EXPECT_EQ(destroyed, 11);
  EXPECT_EQ(reassigned, 22);
}

TEST(buffer, a_host_task_may_hold_the_last_copy) {
  sycl::queue queue;
  gate blocker;
  const auto data = std::make_shared<int>(0);
  {
    sycl::buffer<int> buffer{data, 1};
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor value{buffer, group, sycl::write_only_host_task};
      group.host_task([buffer, value, wait = blocker.task()] { wait(), value[0] = 9; });
    });
  }
  blocker.open();
  queue.wait();
  while (data.use_count() > 1) std::this_thread::yield();
  EXPECT_EQ(*data, 9);
}

TEST(buffer, it_follows_its_users_across_devices_and_contexts) {
  std::vector<int> data(3000, 0);
  const sycl::device first, last = sycl::device::get_devices().back(),
                            sibling = first.get_platform().get_devices().back();
  {
    const sycl::buffer buffer{data};
    int digit = 0;
    for (const sycl::device& device : {first, last, sibling, first, sibling, last}) {
      sycl::queue queue{sycl::context{device}, device};
      append_digit(queue, buffer, ++digit);
    }
  }
  EXPECT_THAT(data, Each(123456));
}

TEST(sub_buffer, overlapping_ones_are_ordered_and_reach_the_parent) {
  sycl::queue queue;
  constexpr std::size_t block = 128;
  std::vector<int> data(5 * block, 0);
  {
    sycl::buffer whole{data};
    append_digit(queue, sycl::buffer{whole, sycl::id{block}, sycl::range{block}}, 1);
    append_digit(queue, sycl::buffer{whole, sycl::id{0}, sycl::range{3 * block}}, 2);
    append_digit(queue, sycl::buffer{whole, sycl::id{2 * block}, sycl::range{2 * block}}, 3);
  }
  for (std::size_t i = 0; i < data.size(); ++i) ASSERT_EQ(data[i], (std::array{2, 12, 23, 3, 0}[i / block])) << i;
}

TEST(sub_buffer, an_accessor_counts_its_offset_from_the_sub_buffer) {
  sycl::queue queue;
  std::vector<int> data = counting(200), expected = data;
  {
    sycl::buffer whole{data};
    sycl::buffer part{whole, sycl::id{128}, sycl::range{10}};
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor window{part, group, sycl::range{2}, sycl::id{3}};
      group.parallel_for(2, [=](sycl::id<1> i) { window[i] = -window[i]; });
    });
  }
  expected[131] = -131;
  expected[132] = -132;
  EXPECT_EQ(data, expected);
}

TEST(buffer, reinterpreting_shares_the_data) {
  sycl::queue queue;
  const std::vector<int> data = counting(6);
  sycl::buffer<int, 2> matrix{data.data(), {2, 3}};
  append_digit(queue, matrix.reinterpret<int, 1>(), 0);
  EXPECT_EQ((sycl::host_accessor{matrix}[1][2]), 50);
}

TEST(accessor, no_init_on_part_of_a_buffer_keeps_the_rest) {
  sycl::queue queue;
  const std::vector<int> data = counting(4);
  sycl::buffer buffer{data};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor part{buffer, group, sycl::range{2}, sycl::id{1}, sycl::write_only, {sycl::no_init}};
    group.parallel_for(2, [=](sycl::id<1> i) { part[i] = 9; });
  });
  EXPECT_THAT(contents(buffer), ElementsAre(0, 9, 9, 3));
}

TEST(accessor, subscripts_and_iterators_follow_a_box_in_three_dimensions) {
  sycl::queue queue;
  const std::vector<int> data = counting(3 * 4 * 5);
  sycl::buffer<int, 3> cube{data.data(), {3, 4, 5}};
  sycl::buffer<int> result{1};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor box{cube, group, sycl::range{2, 1, 2}, sycl::id{1, 2, 3}, sycl::read_only};
    const sycl::accessor<int, 0> scalar{result, group};
    group.single_task([=] { scalar = box[1][0][1] * 100 + box[{0, 0, 1}]; });
  });
  EXPECT_THAT(contents(result), ElementsAre(5434));
  const sycl::host_accessor box{cube, sycl::range{2, 1, 2}, sycl::id{1, 2, 3}};
  EXPECT_THAT(std::vector<int>(box.rbegin(), box.rend()), ElementsAre(54, 53, 34, 33));
}

TEST(accessor, a_placeholder_is_bound_by_each_group_that_requires_it) {
  sycl::queue queue;
  const int initial = 1;
  sycl::buffer<int> buffer{&initial, 1};
  const sycl::accessor placeholder{buffer};
  const auto kernel = [=] { placeholder[0] *= 3; };
  for (int round = 0; round < 2; ++round)
    queue.submit([&](sycl::handler& group) {
      group.require(placeholder);
      group.single_task(kernel);
    });
  EXPECT_THAT(contents(buffer), ElementsAre(9));
}

TEST(accessor, a_host_task_reaches_device_accessors_on_the_host_even_inside_a_vector) {
  sycl::queue queue;
  const int initial = 1;
  sycl::buffer<int> buffer{&initial, 1};
  append_digit(queue, buffer, 2);
  queue.submit([&](sycl::handler& group) {
    const std::vector accessors{1, sycl::accessor{buffer, group}};
    group.host_task([accessors] { accessors[0][0] = accessors[0][0] * 10 + 3; });
  });
  append_digit(queue, buffer, 4);
  EXPECT_THAT(contents(buffer), ElementsAre(1234));
}

TEST(explicit_copy, fill_and_copy_touch_exactly_the_accessors_box) {
  sycl::queue queue;
  const std::vector<int> data = counting(12), given{70, 71, 72, 73};
  std::vector<int> taken(5, -1);
  sycl::buffer<int, 2> matrix{data.data(), {3, 4}};
  const auto box = [&](sycl::range<2> extent, sycl::id<2> offset) { return sycl::accessor{matrix, extent, offset}; };
  queue.fill(box({2, 1}, {1, 0}), 50);
  queue.copy(given.data(), box({2, 2}, {0, 2}));
  queue.copy(box({2, 2}, {1, 1}), taken.data()).wait();
  EXPECT_THAT(contents(matrix), ElementsAre(0, 1, 70, 71, 50, 5, 72, 73, 50, 9, 10, 11));
  EXPECT_THAT(taken, ElementsAre(5, 72, 9, 10, -1));
}

TEST(explicit_copy, accessors_of_different_shapes_copy_in_row_order) {
  sycl::queue queue;
  const std::vector<int> data = counting(12), zeros(12);
  sycl::buffer<int, 2> from{data.data(), {3, 4}}, to{zeros.data(), {4, 3}};
  queue.copy(sycl::accessor{from, sycl::range{2, 3}, sycl::id{1, 1}}, sycl::accessor{to, sycl::range{3, 2}});
  EXPECT_THAT(contents(to), ElementsAre(5, 6, 0, 7, 9, 0, 10, 11, 0, 0, 0, 0));
}

TEST(explicit_copy, update_host_refreshes_the_data_of_a_live_buffer) {
  sycl::queue queue;
  int value = 1;
  sycl::buffer<int> buffer{&value, 1};
  append_digit(queue, buffer, 2);
  queue.update_host(sycl::accessor{buffer, sycl::read_only}).wait();
  EXPECT_EQ(value, 12);
}

TEST(explicit_copy, a_shared_pointer_is_kept_until_the_copy_is_done) {
  sycl::queue queue = in_order_queue();
  gate blocker;
  sycl::buffer<int> buffer{1};
  auto source = std::make_shared<int>(8);
  const std::weak_ptr watcher{source};
  blocker.submit(queue);
  queue.copy(std::exchange(source, {}), sycl::accessor{buffer});
  EXPECT_FALSE(watcher.expired());
  blocker.open();
  EXPECT_THAT(contents(buffer), ElementsAre(8));
}

}  // namespace
