// Exit, fork, signals and dlclose, with work pending.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "isolated_test.hpp"

namespace {

using namespace std::chrono_literals;
using sycl::errc;
using testing::HasSubstr;

/// Prints its value as the process ends, after its buffer has been destroyed.
struct static_cell {
  struct printed {
    int value = 1;
    ~printed() { std::printf("final value %d\n", value); }
  } home;
  cell buffer{&home.value, 1};
};

template <typename Task>
sycl::event run_task(sycl::queue& queue, cell used, Task task) {
  return queue.submit([&](sycl::handler& group) {
    group.host_task([task, values = sycl::accessor{used, group}] { task(values[0]); });
  });
}

template <typename Body>
void expect_exit(int status, const char* output, Body body) {
  const child_result result = run_in_child([&] {
    body();
    return 0;
  });
  EXPECT_EQ(result.status, status) << result.output;
  EXPECT_THAT(result.output, HasSubstr(output));
}

TEST(exit, finishes_host_tasks_in_a_program_that_has_nothing_else) {
  expect_exit(0, "the task ran", [] {
    sycl::queue{}.submit([](sycl::handler& group) {
      group.host_task([] {
        std::this_thread::sleep_for(20ms);
        std::puts("the task ran");
      });
    });
  });
}

TEST(exit, from_a_host_task_writes_back_the_static_buffers_that_it_holds) {
  for (const bool is_made_late : {false, true})
    expect_exit(3, "final value 8", [&] {
      static sycl::queue queue{gpu()};
      if (is_made_late) run_task(queue, cell{1}, [](int&) {}).wait();
      if (is_made_late) set(queue, cell{1}, 0).wait();
      static static_cell data;
      set(queue, data.buffer, 4);
      run_task(queue, data.buffer, [](int& value) {
        std::this_thread::sleep_for(20ms);
        value *= 2;
        std::exit(3);
      });
      pause();
    });
}

TEST(exit, from_another_thread_ends_while_the_main_thread_goes_on_submitting) {
  expect_exit(4, "final value 5", [] {
    static static_cell data;
    sycl::queue queue{gpu()};
    set(queue, data.buffer, 5);
    const cell busy{1};
    run_task(queue, busy, [](int&) {}).wait();
    std::thread{[] {
      std::this_thread::sleep_for(5ms);
      std::exit(4);
    }}.detach();
    for (;;) {
      set(queue, busy, 0);
      run_task(queue, busy, [](int&) {});
      std::this_thread::sleep_for(20us);
    }
  });
}

TEST(exit, under_a_live_host_accessor_says_what_it_could_not_write_back) {
  expect_exit(5, "not written back at exit: its commands wait for a live host accessor", [] {
    static static_cell data;
    sycl::queue queue{gpu()};
    cell input{1};
    const sycl::host_accessor held{input};
    add(queue, data.buffer, input);
    std::exit(5);
  });
}

ISOLATED_TEST(host_task, may_destroy_a_buffer_that_it_uses) {
  sycl::queue queue{gpu()};
  int home = 0;
  auto owner = std::make_shared<std::unique_ptr<cell>>(std::make_unique<cell>(&home, 1));
  std::atomic<bool> is_submitted = false, is_destroyed = false;
  run_task(queue, **owner, [&, owner](int& value) {
    value = 9;
    while (!is_submitted) std::this_thread::yield();
    owner->reset();
    is_destroyed = true;
  });
  for (is_submitted = true; !is_destroyed;) std::this_thread::yield();
  EXPECT_EQ(home, 9);
}

ISOLATED_TEST(host_task, runs_even_if_no_thread_can_be_started) {
  sycl::queue queue{gpu()};
  const cell data{1};
  set(queue, data, 1).wait();
  pthread_attr_t impossible;
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  for (int time = 0; time < 3; ++time) {
    run_task(queue, data, [](int& value) { value *= 2; });
    add(queue, data, data);
  }
  EXPECT_EQ(value_of(data), 64);
}

ISOLATED_TEST(fork, after_use_gives_the_child_errors_and_leaves_the_parent_working) {
  static static_cell data;
  static sycl::queue queue{gpu()};
  std::atomic<bool> may_end = false;
  const sycl::event pending = run_task(queue, data.buffer, [&](int& value) {
    while (!may_end) std::this_thread::sleep_for(1ms);
    value = 2;
  });
  expect_exit(0, "final value 1", [&] {
    const auto is_refused = fails_with(errc::runtime, "fork before the first SYCL call");
    EXPECT_THAT([] { sycl::queue{}; }, is_refused);
    EXPECT_THAT([] { set(queue, data.buffer, 3); }, is_refused);
    EXPECT_THAT([] { queue.wait(); }, is_refused);
    EXPECT_THAT([&] { pending.wait(); }, is_refused);
    EXPECT_THAT([] { value_of(data.buffer); }, is_refused);
    EXPECT_THAT([] { sycl::malloc_device(1, queue); }, is_refused);
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  });
  may_end = true;
  EXPECT_EQ(value_of(data.buffer), 2);
}

ISOLATED_TEST(signals, do_not_end_a_wait_early) {
  static std::atomic<int> count = 0;
  struct sigaction counting{};
  counting.sa_handler = [](int) { ++count; };
  sigaction(SIGUSR1, &counting, nullptr);
  const std::jthread sender{[target = pthread_self()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(200us)) pthread_kill(target, SIGUSR1);
  }};
  for (const sycl::device& device : sycl::device::get_devices()) {
    sycl::queue queue{device};
    const cell data{1};
    std::atomic<int> ended = 0;
    const auto await_signals = [&](int& value) {
      for (const int wanted = count + 10; count < wanted;) std::this_thread::sleep_for(200us);
      value = ++ended;
    };
    run_task(queue, data, await_signals).wait();
    EXPECT_EQ(ended, 1);
    run_task(queue, data, await_signals);
    queue.wait();
    EXPECT_EQ(ended, 2);
    run_task(queue, data, await_signals);
    add(queue, data, data);
    EXPECT_EQ(value_of(data), 6);
  }
}

ISOLATED_TEST(dlclose, first_finishes_the_commands_that_need_the_librarys_code) {
  for (const sycl::device& device : sycl::device::get_devices()) {
    void* const library = dlopen(UNLOADABLE_LIBRARY, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    cell data{1};
    reinterpret_cast<void (*)(const sycl::device&, cell&)>(dlsym(library, "start_work"))(device, data);
    dlclose(library);
    EXPECT_EQ(dlopen(UNLOADABLE_LIBRARY, RTLD_NOW | RTLD_NOLOAD), nullptr);
    EXPECT_EQ(value_of(data), 42);
  }
}

}  // namespace
