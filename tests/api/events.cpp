// What events and queues tell of unfinished work, and mutexes that guard a buffer meanwhile.
#include <mutex>

#include "common.hpp"

namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST(event, a_default_one_is_complete_and_equals_only_its_copies) {
  const sycl::event first, second;
  EXPECT_NE(first, second);
  EXPECT_EQ(first, sycl::event{first});
  EXPECT_TRUE(is_complete(first));
  sycl::queue{}.single_task(first, [] {}).wait();
}

TEST(event, its_wait_list_names_unfinished_commands_on_the_device) {
  sycl::queue queue = in_order_queue();
  if (!queue.get_device().has(sycl::aspect::usm_atomic_host_allocations))
    GTEST_SKIP() << "no kernel can wait for the host";
  const auto flag = make_usm<int>(queue, 1);
  using shared_flag = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>;
  const auto wait_for_flag = [released = flag.get()] {
    while (shared_flag{*released}.load() == 0) {
    }
  };

  const sycl::event first = queue.single_task(wait_for_flag);
  const sycl::event second = queue.single_task(wait_for_flag);
  queue.single_task(wait_for_flag);
  const sycl::event last = queue.single_task(wait_for_flag);
  EXPECT_THAT(second.get_wait_list(), ElementsAre(first));
  const std::vector<sycl::event> dropped = last.get_wait_list();
  EXPECT_THAT(dropped, SizeIs(1));
  EXPECT_FALSE(queue.khr_empty());

  shared_flag{flag[0]}.store(1);
  sycl::event::wait(dropped);
  last.wait();
  EXPECT_THAT(last.get_wait_list(), IsEmpty());
  EXPECT_TRUE(queue.khr_empty());
}

TEST(event, wait_and_throw_delivers_the_errors_of_its_dependencies_queues) {
  std::size_t delivered = 0;
  sycl::queue failing{[&](const sycl::exception_list& errors) { delivered += errors.size(); }};
  sycl::queue other;
  const sycl::event failure = failing.submit([](sycl::handler& group) { group.host_task([] { throw 1; }); });
  const auto nothing = [] {};
  other.single_task(nothing).wait_and_throw();
  EXPECT_EQ(delivered, 0U);
  other.single_task(other.single_task(failure, nothing), nothing).wait_and_throw();
  EXPECT_EQ(delivered, 1U);
}

TEST(queue, it_is_not_empty_while_a_host_task_runs) {
  sycl::queue queue;
  gate held;
  held.submit(queue);
  EXPECT_FALSE(queue.khr_empty());
  held.open();
  queue.wait();
  EXPECT_TRUE(queue.khr_empty());
}

TEST(use_mutex, the_program_and_commands_take_turns_with_the_data) {
  sycl::queue queue;
  std::mutex mutex;
  int value = 1;
  sycl::buffer<int> buffer{&value, 1, sycl::property::buffer::use_mutex{mutex}};

  std::unique_lock lock{mutex};
  for (const int digit : {2, 4}) {
    sycl::event appended = append_digit(queue, buffer, digit + 1);
    value = value * 10 + digit;
    lock.unlock();
    appended.wait();
    lock.lock();
  }
  EXPECT_EQ(value, 12345);
}

TEST(use_mutex, it_is_not_held_while_a_command_waits_for_another) {
  sycl::queue queue = in_order_queue(), other;
  std::mutex mutex;
  int values[2] = {};
  sycl::buffer<int> first{&values[0], 1, sycl::property::buffer::use_mutex{mutex}};
  sycl::buffer<int> second{&values[1], 1, sycl::property::buffer::use_mutex{mutex}};
  gate held;
  held.submit(queue);
  append_digit(queue, first, 1);
  append_digit(other, second, 2).wait();
  const std::scoped_lock lock{mutex};
  EXPECT_THAT(values, ElementsAre(0, 2));
}

}  // namespace
