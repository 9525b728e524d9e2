// What the host plugin promises beyond the rules of sycl-plugin-check.
#include <gmock/gmock.h>
#include <sycl/detail/host_abi.h>

#include <atomic>
#include <fstream>
#include <random>
#include <thread>

#include "session.hpp"

namespace sickle::check {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;

template <typename Body>
void run_items(const void* closure, sickle_host_group* group) {
  while (group->next_item < group->item_count) (*static_cast<const Body*>(closure))(*group, group->next_item++);
}

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (!holds() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(50us);
  return holds();
}

uint64_t resident_bytes() {
  uint64_t total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * 4096;
}

struct host_session : session {
  host_session() : session(open_plugin(HOST_PLUGIN), devices_of(open_plugin(HOST_PLUGIN))[0]) {}

  sickle_kernel kernel_of(sickle_host_entry entry) {
    return kernel(module(SICKLE_CODE_HOST_FUNCTION, &entry, sizeof entry), "any");
  }

  template <typename Body>
  void submit(sickle_lane on, const geometry& shape, const Body& body, sickle_mark done = nullptr) {
    launch(on, kernel_of(run_items<Body>), shape, body, done);
  }

  /// Holds the lane up until `open` is set.
  void submit_gate(sickle_lane on, const std::atomic<bool>& open, sickle_mark done = nullptr) {
    submit(on, {}, [&open](sickle_host_group&, uint32_t) { eventually([&] { return open.load(); }); }, done);
  }

  template <typename Body>
  void run(const geometry& shape, const Body& body) {
    submit(first, shape, body);
    finish(first);
  }

  const sickle_lane first = lane();
};

struct host_plugin : testing::Test, host_session {
  void TearDown() override { close(); }
};

TEST_F(host_plugin, every_group_runs_once) {
  for (const geometry& shape : {geometry{{2, 1, 1}}, geometry{{1, 1, 3}}, geometry{{37, 11, 5}}}) {
    std::vector<int> runs(shape.groups[0] * shape.groups[1] * shape.groups[2]);
    run(shape, [&](sickle_host_group& g, uint32_t) {
      ++runs.at(g.group_id[0] + g.group_count[0] * (g.group_id[1] + g.group_count[1] * g.group_id[2]));
    });
    EXPECT_THAT(runs, Each(1));
  }
}

TEST_F(host_plugin, a_group_count_that_overflows_is_refused) {
  const auto nothing = [](sickle_host_group&, uint32_t) {};
  EXPECT_THAT([&] { run({{1ULL << 40, 1ULL << 40, 1}}, nothing); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("2^63")));
}

TEST_F(host_plugin, a_launch_uses_every_core_even_after_brief_runs_of_its_kernel) {
  std::atomic<uint32_t> arrived = 0, met = 0;
  bool is_brief = true;
  const auto meet = [&, cores = info.compute_units](sickle_host_group&, uint32_t) {
    if (is_brief) return;
    ++arrived;
    met += eventually([&] { return arrived == cores; });
  };
  const sickle_kernel meeting = kernel_of(run_items<decltype(meet)>);
  for (int round = 0; round < 100; ++round) launch(first, meeting, {{info.compute_units, 1, 1}}, meet);
  finish(first);
  is_brief = false;
  launch(first, meeting, {{info.compute_units, 1, 1}}, meet);
  finish(first);
  EXPECT_EQ(met, info.compute_units);
}

TEST_F(host_plugin, lanes_run_side_by_side_with_no_further_call) {
  if (info.compute_units < 2) GTEST_SKIP() << "needs two cores";
  const sickle_lane second = lane();
  for (int round = 0; round < 50; ++round) {
    std::atomic<bool> open = false;
    const sickle_mark passed = mark();
    submit_gate(first, open, passed);
    std::this_thread::sleep_for(round * 10us);
    submit(second, {}, [&](sickle_host_group&, uint32_t) { open = true; });
    ASSERT_TRUE(eventually([&] { return is_done(passed); }));
    finish(second);
  }
}

TEST_F(host_plugin, queueing_never_runs_the_command_on_the_callers_thread) {
  std::thread::id runner;
  const sickle_mark done = mark();
  submit(first, {}, [&](sickle_host_group&, uint32_t) { runner = std::this_thread::get_id(); }, done);
  ASSERT_TRUE(eventually([&] { return is_done(done); }));
  EXPECT_NE(runner, std::this_thread::get_id());
}

TEST_F(host_plugin, a_waiter_never_runs_a_later_command) {
  const std::thread::id waiter = std::this_thread::get_id();
  const sickle_mark earlier = mark(), later = mark();
  std::atomic<int> trespasses = 0;
  for (int round = 0; round < 300; ++round) {
    submit(first, {{8, 1, 1}}, [](sickle_host_group&, uint32_t) {}, earlier);
    submit(
        first, {{8, 1, 1}}, [&](sickle_host_group&, uint32_t) { trespasses += std::this_thread::get_id() == waiter; },
        later);
    SICKLE_CALL(*this, mark_wait, earlier);
    ASSERT_TRUE(eventually([&] { return is_done(later); }));
  }
  EXPECT_EQ(trespasses, 0);
}

TEST_F(host_plugin, a_chain_of_awaits_over_more_lanes_than_cores_completes_unaided) {
  std::vector<sickle_lane> lanes(info.compute_units + 130);
  for (sickle_lane& each : lanes) each = lane();
  std::atomic<bool> open = false;
  std::size_t steps = 0;
  sickle_mark previous = mark();
  submit_gate(first, open, previous);
  for (std::size_t step = 0; step < 3 * lanes.size(); ++step) {
    const sickle_lane next = lanes[lanes.size() - 1 - step % lanes.size()];
    SICKLE_CALL(*this, await, next, previous);
    submit(next, {}, [&steps, step](sickle_host_group&, uint32_t) { steps += steps == step; }, previous = mark());
  }
  open = true;
  ASSERT_TRUE(eventually([&] { return is_done(previous); }));
  EXPECT_EQ(steps, 3 * lanes.size());
}

TEST_F(host_plugin, threads_that_queue_wait_poll_and_pause_at_random_lose_nothing) {
  const auto drive = [](unsigned seed) {
    host_session own;
    const sickle_lane lanes[] = {own.first, own.lane()};
    const sickle_mark done = own.mark();
    std::vector<int> counts(64);
    std::vector<int> expected = counts;
    const auto count = [&](sickle_host_group& group, uint32_t) { ++counts[group.group_id[0]]; };
    const sickle_kernel counter = own.kernel_of(run_items<decltype(count)>);
    std::minstd_rand random(seed);
    for (int round = 0; round < 1500; ++round) {
      const sickle_lane on = lanes[random() % 2];
      for (uint64_t burst = 1 + random() % 20; burst != 0; --burst) {
        const uint64_t groups = random() % 2 ? 1 : 1 + random() % counts.size();
        for (uint64_t group = 0; group < groups; ++group) ++expected[group];
        own.launch(on, counter, {{groups, 1, 1}}, count, burst == 1 ? done : nullptr);
      }
      if (random() % 2) SICKLE_CALL(own, await, lanes[on == lanes[0]], done), own.finish(lanes[on == lanes[0]]);
      if (random() % 4 == 0) ASSERT_TRUE(eventually([&] { return own.is_done(done); }));
      SICKLE_CALL(own, mark_wait, done);
      ASSERT_EQ(counts, expected);
      if (random() % 16 == 0) std::this_thread::sleep_for(1us * (random() % 1000));
    }
    own.close();
  };
  const std::jthread others[] = {std::jthread(drive, 1), std::jthread(drive, 2)};
  drive(3);
}

TEST_F(host_plugin, a_backlog_is_compact_and_its_memory_is_given_back) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "the sanitizer's own memory would be counted";
#endif
  constexpr uint64_t backlog = 1'000'000;
  std::atomic<bool> open = false;
  uint64_t runs = 0;
  const auto count = [&](sickle_host_group&, uint32_t) { ++runs; };
  const sickle_kernel counter = kernel_of(run_items<decltype(count)>);
  submit_gate(first, open);
  const uint64_t before = resident_bytes();
  for (uint64_t index = 0; index < backlog; ++index) launch(first, counter, {}, count);
  EXPECT_LT(resident_bytes(), before + backlog * 100);
  open = true;
  finish(first);
  EXPECT_EQ(runs, backlog);
  EXPECT_LT(resident_bytes(), before + (8 << 20));
}

TEST_F(host_plugin, a_closure_keeps_its_alignment_whatever_its_size) {
  struct alignas(512) large {
    int* sum;
    int values[50'000];
    void operator()(sickle_host_group&, uint32_t) const { *sum += values[49'999] + int(uintptr_t(this) % 512); }
  };
  int sum = 0;
  const auto body = std::make_unique<large>(large{&sum, {}});
  for (body->values[49'999] = 1; body->values[49'999] <= 4; ++body->values[49'999]) submit(first, {}, *body);
  finish(first);
  EXPECT_EQ(sum, 10);
}

TEST_F(host_plugin, barriers_order_local_memory_in_groups_of_any_size) {
  for (const uint32_t size : {1, 2, 33, 1024}) {
    std::atomic<int> wrong = 0;
    run({{5, 1, 1}, {size, 1, 1}, 0, size * sizeof(uint32_t)}, [&](sickle_host_group& group, uint32_t item) {
      auto* local = static_cast<uint32_t*>(group.local_memory);
      for (uint32_t round = 0; round < 3; ++round) {
        local[item] = item + round;
        group.group_barrier(&group, item);
        wrong += local[size - 1 - item] != size - 1 - item + round;
        group.group_barrier(&group, item);
      }
    });
    EXPECT_EQ(wrong, 0) << size;
  }
}

TEST_F(host_plugin, sub_groups_exchange_values_even_when_partial_or_out_of_step) {
  constexpr uint32_t size = 77;
  for (const uint32_t width : std::span(info.sub_group_sizes, info.sub_group_size_count)) {
    std::atomic<int> wrong = 0, finished = 0;
    run({{3, 1, 1}, {size, 1, 1}, width}, [&](sickle_host_group& group, uint32_t item) {
      const uint32_t base = item / width * width, lanes = std::min(width, size - base),
                     next = (item - base + 1) % lanes;
      for (int phase = 0; phase < 2; ++phase) {
        for (uint64_t round = 0; round < item / width % 3; ++round) {
          wrong += group.shuffle(&group, item, (round << 40) + item, next) != (round << 40) + base + next;
          const uint64_t voters = 0x5555'5555'5555'5555 << round & ((uint64_t{1} << lanes) - 1);
          wrong += group.ballot(&group, item, item % 2 == round) != voters;
          group.sub_group_barrier(&group, item);
        }
        group.group_barrier(&group, item);
      }
      ++finished;
    });
    EXPECT_EQ(wrong, 0) << width;
    EXPECT_EQ(finished, 3 * size);
  }
}

TEST_F(host_plugin, items_that_return_early_hold_nobody_up) {
  std::atomic<int> finished = 0;
  run({{4, 1, 1}, {100, 1, 1}}, [&](sickle_host_group& group, uint32_t item) {
    if (item % 4 == 0) return;
    group.sub_group_barrier(&group, item);
    if (item % 4 == 1) return;
    group.group_barrier(&group, item);
    ++finished;
  });
  EXPECT_EQ(finished, 4 * 50);
}

TEST_F(host_plugin, a_suspended_item_has_room_for_large_private_arrays) {
  std::atomic<int> wrong = 0;
  run({{1, 1, 1}, {8, 1, 1}}, [&](sickle_host_group& group, uint32_t item) {
    volatile uint32_t values[50'000];
    for (volatile uint32_t& value : values) value = item;
    group.group_barrier(&group, item);
    for (const volatile uint32_t& value : values) wrong += value != item;
  });
  EXPECT_EQ(wrong, 0);
}

TEST_F(host_plugin, shared_objects_loaded_one_after_another_stay_distinct) {
  std::ifstream file(COUNTING_MODULE, std::ios::binary);
  const std::string code(std::istreambuf_iterator<char>(file), {});
  std::vector<int> calls(20);
  for (int& each : calls)
    launch(first, kernel(module(SICKLE_CODE_X86_64, code.data(), code.size()), "count"), {}, &each);
  finish(first);
  EXPECT_THAT(calls, Each(1));
}

TEST(host_plugin_at_exit, static_destructors_can_queue_and_wait_and_unfinished_work_is_harmless) {
  struct last_user : host_session {
    void meet() {
      run({{8, 1, 1}, {8, 1, 1}}, [this](sickle_host_group& group, uint32_t item) {
        group.group_barrier(&group, item);
        ++items;
      });
    }
    ~last_user() {
      meet();
      std::fprintf(stderr, "%d items", items.load());
      submit(first, {{1ULL << 50, 1, 1}}, [](sickle_host_group&, uint32_t) {});
    }
    std::atomic<int> items = 0;
  };
  const auto program = [] {
    static last_user user;
    user.meet();
    std::exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "128 items");
}

}  // namespace
}  // namespace sickle::check
