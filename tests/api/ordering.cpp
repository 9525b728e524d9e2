// What waits for what, and what must not.
#include <latch>
#include <thread>

#include "common.hpp"
#include "heap.hpp"

namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;

void run_on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(work, index);
}

TEST(ordering, a_host_accessor_holds_back_its_buffers_commands_and_no_others) {
  sycl::queue queue;
  const int zero = 0;
  sycl::buffer<int> held{&zero, 1};
  {
    const sycl::host_accessor value{held};
    const sycl::event waiting = append_digit(queue, held, 2);
    for (int i = 0; i < 40; ++i) append_digit(queue, sycl::buffer<int>{&zero, 1}, 1).wait();
    EXPECT_FALSE(is_complete(waiting));
    value[0] = 1;
  }
  EXPECT_THAT(contents(held), ElementsAre(12));
}

TEST(ordering, readers_run_side_by_side_and_a_writer_waits_for_them) {
  sycl::queue queue;
  gate blocker;
  const int five = 5;
  int seen = 0;
  sycl::buffer<int> buffer{&five, 1};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor value{buffer, group, sycl::read_only_host_task};
    group.host_task([value, &seen, wait = blocker.task()] { wait(), seen = value[0]; });
  });
  EXPECT_THAT(contents(buffer), ElementsAre(5));
  const sycl::event writer = append_digit(queue, buffer, 6);
  std::this_thread::sleep_for(20ms);
  EXPECT_FALSE(is_complete(writer));
  blocker.open();
  queue.wait();
  EXPECT_EQ(seen, 5);
  EXPECT_THAT(contents(buffer), ElementsAre(56));
}

TEST(ordering, commands_that_do_nothing_pass_their_dependencies_on) {
  sycl::queue queue;
  gate blocker;
  const auto cells = make_usm<int>(queue, 2);
  sycl::buffer<int> empty{0};
  const sycl::event first = blocker.submit(queue);
  sycl::event last = queue.submit([&](sycl::handler& group) { group.depends_on(first); });
  EXPECT_THAT(last.get_wait_list(), ElementsAre(first));
  last = queue.memcpy(nullptr, nullptr, 0, last);
  last = queue.submit([&](sycl::handler& group) {
    group.depends_on(last);
    group.parallel_for(
        0, [cells = cells.get(), none = sycl::accessor{empty, group}](sycl::id<1>) { cells[0] = 1 + none.size(); });
  });
  last = queue.single_task({last}, [cells = cells.get()] { cells[1] = 7; });
  std::this_thread::sleep_for(20ms);
  EXPECT_FALSE(is_complete(last));
  blocker.open();
  last.wait();
  EXPECT_THAT(download(queue, cells.get(), 2), ElementsAre(0, 7));
}

TEST(ordering, work_goes_on_with_no_further_call) {
  sycl::queue queue = in_order_queue();
  const auto count = make_usm<int>(queue, 1, sycl::usm::alloc::device);
  int copied = 0;
  std::promise<int> result;
  for (int i = 0; i < 2000; ++i) queue.single_task([count = count.get()] { ++*count; });
  queue.copy(count.get(), &copied, 1);
  queue.submit([&](sycl::handler& group) { group.host_task([&] { result.set_value(copied); }); });
  EXPECT_EQ(result.get_future().get(), 2000);
  queue.wait();
}

TEST(ordering, host_tasks_may_all_wait_for_each_other) {
  sycl::queue queue;
  constexpr int count = 48;
  std::latch everyone{count};
  for (int i = 0; i < count; ++i)
    queue.submit([&](sycl::handler& group) { group.host_task([&] { everyone.arrive_and_wait(); }); });
  queue.wait();
  EXPECT_TRUE(everyone.try_wait());
}

TEST(ordering, waiting_for_a_kernel_does_not_wait_for_a_later_one) {
  if (!sycl::device{}.has(sycl::aspect::usm_system_allocations) && sycl::device{}.get_backend() != sycl::backend::cuda)
    GTEST_SKIP() << "the host may not be able to signal a running kernel";
  using flag = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>;
  sycl::queue queue = in_order_queue();
  const auto cells = make_usm<int>(queue, 2);
  const auto step = [&](int wanted) {
    return queue.single_task([cells = cells.get(), wanted] {
      while (flag{cells[0]}.load() < wanted) {
      }
      cells[1] = cells[1] + 1;
    });
  };
  const sycl::event brief = step(0), endless = step(1);
  brief.wait();
  EXPECT_FALSE(is_complete(endless));
  flag{cells[0]}.store(1);
  queue.wait();
  EXPECT_EQ(cells[1], 2);
}

TEST(ordering, independent_kernels_overlap) {
  if (sycl::device{}.get_backend() != sycl::backend::cuda) GTEST_SKIP() << "only CUDA streams promise it";
  using counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  constexpr int kernels = 8;
  sycl::queue queue;
  const auto cells = make_usm<int>(queue, 1 + kernels, sycl::usm::alloc::device);
  for (int index = 1; index <= kernels; ++index)
    queue.single_task([cells = cells.get(), index] {
      ++counter{cells[0]};
      for (int patience = 0; patience < 2'000'000 && cells[index] < kernels; ++patience)
        cells[index] = counter{cells[0]}.load();
    });
  queue.wait();
  EXPECT_THAT(download(queue, cells.get(), 1 + kernels), Each(kernels));
}

TEST(backlog, a_pending_command_takes_under_512_bytes_and_gives_them_back) {
  constexpr long count = 40'000;
  sycl::queue queue;
  const unsigned one = 1;
  sycl::buffer<unsigned> input{&one, 1}, state{&one, 1};
  unsigned expected = 1;
  std::size_t closure_size = 0;
  const auto step = [&](unsigned salt) {
    queue.submit([&](sycl::handler& group) {
      const auto kernel = [salt, in = sycl::accessor{input, group, sycl::read_only},
                           io = sycl::accessor{state, group}] { io[0] = io[0] * 31 + salt * in[0]; };
      closure_size = sizeof kernel;
      group.single_task(kernel);
    });
    expected = expected * 31 + salt;
  };
  step(0);
  queue.wait();

  const long before = heap_in_use();
  {
    const sycl::host_accessor holder{state};
    for (unsigned salt = 0; salt < count; ++salt) step(salt);
    EXPECT_LT((heap_in_use() - before) / count, static_cast<long>(512 + closure_size));
  }
  EXPECT_EQ(sycl::host_accessor{state}[0], expected);
  queue.wait();
  EXPECT_LT(heap_in_use() - before, 2 << 20);
}

TEST(threads, opposite_accessor_orders_neither_deadlock_nor_lose_an_update) {
  sycl::queue queue;
  const int zero = 0;
  sycl::buffer<int> buffers[] = {{&zero, 1}, {&zero, 1}};
  run_on_threads(2, [&](int index) {
    for (int round = 0; round < 500; ++round)
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor first{buffers[index], group}, second{buffers[1 - index], group};
        group.single_task([=] { first[0] += 1, second[0] += 10; });
      });
  });
  for (auto& buffer : buffers) EXPECT_THAT(contents(buffer), ElementsAre(5500));
}

TEST(threads, writing_host_accessors_are_granted_one_after_another) {
  const int zero = 0;
  sycl::buffer<int> counter{&zero, 1};
  run_on_threads(4, [&](int) {
    for (int round = 0; round < 200; ++round) {
      const sycl::host_accessor value{counter};
      const int before = value[0];
      std::this_thread::yield();
      value[0] = before + 1;
    }
  });
  EXPECT_THAT(contents(counter), ElementsAre(800));
}

TEST(threads, host_tasks_run_in_order_and_may_take_the_submitters_mutex) {
  sycl::queue queue = in_order_queue();
  std::mutex mutex;
  int tickets = 0;
  std::vector<int> served;
  run_on_threads(4, [&](int) {
    for (int round = 0; round < 100; ++round) {
      std::unique_lock lock{mutex};
      queue.submit([&](sycl::handler& group) {
        group.host_task([&, ticket = tickets++] {
          const std::scoped_lock task_lock{mutex};
          served.push_back(ticket);
        });
      });
      lock.unlock();
      if (round % 5 == 4) queue.wait();
    }
  });
  EXPECT_EQ(served, counting(400));
}

TEST(profiling, times_are_in_order_for_kernels_copies_and_host_tasks) {
  if (!sycl::device{}.has(sycl::aspect::queue_profiling)) GTEST_SKIP() << "the device cannot profile";
  namespace profile = sycl::info::event_profiling;
  sycl::queue queue{{sycl::property::queue::enable_profiling{}, sycl::property::queue::in_order{}}};
  std::vector<int> host(1 << 20);
  const auto device = make_usm<int>(queue, host.size(), sycl::usm::alloc::device);
  const sycl::event task =
      queue.submit([](sycl::handler& group) { group.host_task([] { std::this_thread::sleep_for(5ms); }); });
  const sycl::event kernel = queue.parallel_for(host.size(), [values = device.get()](std::size_t i) { values[i] = 1; });
  const sycl::event copy = queue.copy(device.get(), host.data(), host.size());
  for (const sycl::event& event : {task, kernel, copy}) {
    EXPECT_LE(event.get_profiling_info<profile::command_submit>(), event.get_profiling_info<profile::command_start>());
    EXPECT_LT(event.get_profiling_info<profile::command_start>(), event.get_profiling_info<profile::command_end>());
  }
  EXPECT_GE(task.get_profiling_info<profile::command_end>() - task.get_profiling_info<profile::command_start>(),
            5'000'000U);
  EXPECT_LT(task.get_profiling_info<profile::command_start>(), kernel.get_profiling_info<profile::command_start>());
}

}  // namespace
