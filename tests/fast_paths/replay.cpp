// Loops of small commands, which the runtime holds back and replays, behave as if it did not.
#include <random>
#include <thread>

#include "counts.hpp"

namespace {

using host_flag = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::system>;
constexpr auto device_memory = sycl::usm::alloc::device;

constexpr unsigned mix(unsigned value, unsigned salt) { return value * 31 + salt; }

template <int Kernel>
sycl::event mix_into(sycl::queue& queue, unsigned* value, unsigned salt) {
  return queue.single_task([=] { host_flag{*value}.store(mix(*value, salt + Kernel)); });
}

/// Two kernels a turn, with the turn among their arguments.
class stepper {
 public:
  explicit stepper(sycl::queue& queue) : queue_(queue), value_(sycl::malloc_host<unsigned>(1, queue)) { *value_ = 0; }
  stepper(const stepper&) = delete;
  stepper& operator=(const stepper&) = delete;
  ~stepper() { sycl::free(value_, queue_); }

  void operator()(unsigned turn) {
    mix_into<0>(queue_, value_, turn);
    mix_into<1>(queue_, value_, turn);
    expected_ = mix(mix(expected_, turn), turn + 1);
  }
  bool has_finished() const { return host_flag{*value_}.load() == expected_; }

 private:
  sycl::queue& queue_;
  unsigned* value_;
  unsigned expected_ = 0;
};

TEST(replay, arguments_may_change_at_every_step) {
  sycl::queue queue = in_order_queue();
  stepper steps{queue};
  const long updates = counts() == nullptr ? 0 : counts()->batch_updates.load();
  repeat_until_replayed(std::ref(steps));
  queue.wait();
  EXPECT_TRUE(steps.has_finished());
  if (counts() != nullptr) EXPECT_GT(counts()->batch_updates, updates);
}

TEST(replay, a_step_that_ends_in_a_wait_is_complete_after_it) {
  sycl::queue queue = in_order_queue();
  stepper steps{queue};
  repeat_until_replayed([&](unsigned turn) {
    steps(turn);
    queue.wait();
    ASSERT_TRUE(steps.has_finished());
  });
}

TEST(replay, held_work_runs_with_no_further_call) {
  sycl::queue queue = in_order_queue();
  stepper steps{queue};
  repeat_until_replayed(std::ref(steps));
  for (unsigned length = 1; length < 40; ++length) {
    for (unsigned turn = 0; turn < length; ++turn) steps(turn);
    while (!steps.has_finished()) std::this_thread::yield();
  }
  EXPECT_TRUE(steps.has_finished());
}

TEST(replay, a_batch_that_the_driver_cannot_update_runs_as_single_commands) {
  if (counts() == nullptr) GTEST_SKIP() << "it needs the test plugin's batches";
  sycl::queue queue = in_order_queue();
  stepper steps{queue};
  const auto reordered = [&](unsigned turn) {
    steps(turn);
    queue.single_task([] {});
    queue.wait();
  };
  repeat_until_replayed(reordered);
  counts()->refuses_updates = true;
  for (unsigned turn = 0; turn < 1000; ++turn) reordered(turn);
  counts()->refuses_updates = false;
  EXPECT_TRUE(steps.has_finished());
}

TEST(replay, waiting_for_a_kept_event_does_not_wait_for_the_rest_of_its_run) {
  sycl::queue queue = in_order_queue();
  const auto released = make_usm<unsigned>(queue, 1);
  const auto await = [&](unsigned turn) {
    return queue.single_task([flag = released.get(), turn] {
      while (host_flag{*flag}.load() < turn) {
      }
    });
  };
  for (unsigned turn = 1; turn < 600; ++turn) {
    const bool waits_within = turn % 50 == 0;
    sycl::event first = await(0);
    if (!waits_within) first = {};
    await(0);
    const sycl::event last = await(waits_within ? turn : 0);
    if (turn % 100 == 0) EXPECT_FALSE(is_complete(last));
    first.wait();
    host_flag{released[0]}.store(turn);
    queue.wait();
  }
}

TEST(replay, buffers_on_an_out_of_order_queue_are_replayed) {
  sycl::queue queue;
  unsigned sum = 0, expected_sum = 0, expected_term = 1;
  {
    const unsigned one = 1;
    sycl::buffer<unsigned> total{&sum, 1}, term{&one, 1}, constant{&one, 1};
    repeat_until_replayed([&](unsigned turn) {
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor out{term, group};
        const sycl::accessor in{total, group, sycl::read_only}, scale{constant, group, sycl::read_only};
        group.single_task([=] { out[0] = mix(in[0], turn * scale[0]); });
      });
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor out{total, group};
        const sycl::accessor in{term, group, sycl::read_only};
        group.single_task([=] { out[0] += in[0]; });
      });
      expected_term = mix(expected_sum, turn);
      expected_sum += expected_term;
    });
    EXPECT_EQ(sycl::host_accessor{term}[0], expected_term);
  }
  EXPECT_EQ(sum, expected_sum);
}

/// A loop body of random commands over one allocation, whose ranges overlap and whose arguments drift.
class random_loop {
 public:
  static constexpr std::size_t size = 512, group_size = 16;

  random_loop(unsigned seed, sycl::queue& queue, unsigned* memory) : random_(seed), queue_(queue), memory_(memory) {
    body_.resize(1 + pick(seed % 4 == 0 ? 90 : 6));
    for (unsigned& kind : body_) kind = pick(kind_count);
  }

  void run() {
    const std::size_t turns = 1500 / body_.size();
    for (std::size_t turn = 0; turn < turns; ++turn)
      for (const unsigned kind : body_) submit(pick(400) == 0 ? pick(kind_count + 3) : kind);
    EXPECT_EQ(download(queue_, memory_, size), model_);
  }

 private:
  static constexpr unsigned kind_count = 5;

  unsigned pick(std::size_t count) { return random_() % count; }

  void submit(unsigned kind) {
    const std::size_t length = group_size * (1 + pick(4)), low = pick(size / 2 - length), high = low + size / 2;
    const auto [to, from] = pick(2) == 0 ? std::pair{low, high} : std::pair{high, low};
    unsigned *const target = memory_ + to, *const model = &model_[to];
    const unsigned salt = pick(3) == 0 ? random_() : 7;
    const std::size_t maybe_same = pick(2) == 0 ? to : from;
    const unsigned* const source = memory_ + maybe_same;
    const std::vector<unsigned> seen(&model_[maybe_same], &model_[maybe_same + length]);

    switch (kind) {
      case 0:
        queue_.parallel_for(length, [=](std::size_t i) { target[i] = mix(target[i], source[i] + salt); });
        for (std::size_t i = 0; i < length; ++i) model[i] = mix(model[i], seen[i] + salt);
        break;
      case 1:
        queue_.parallel_for(sycl::nd_range<1>{length, group_size}, [=](sycl::nd_item<1> item) {
          const unsigned mirrored = source[item.get_global_id(0) ^ (group_size - 1)];
          sycl::group_barrier(item.get_group());
          target[item.get_global_id(0)] += mirrored ^ salt;
        });
        for (std::size_t i = 0; i < length; ++i) model[i] += seen[i ^ (group_size - 1)] ^ salt;
        break;
      case 2:
        queue_.parallel_for(sycl::range{length}, sycl::reduction(memory_ + from, sycl::plus<>{}),
                            [=](sycl::id<1> i, auto& total) { total += target[i] + salt; });
        for (std::size_t i = 0; i < length; ++i) model_[from] += model[i] + salt;
        break;
      case 3:
        queue_.copy(memory_ + from, target, length);
        std::copy_n(&model_[from], length, model);
        break;
      case 4:
        queue_.fill(target, salt, length / 8);
        std::fill_n(model, length / 8, salt);
        break;
      case 5: ASSERT_EQ(download(queue_, memory_, size), model_); break;
      case 6: queue_.submit([](sycl::handler& group) { group.host_task([] {}); }); break;
      default: std::this_thread::sleep_for(std::chrono::microseconds{salt % 150});
    }
  }

  std::mt19937 random_;
  sycl::queue& queue_;
  unsigned* memory_;
  std::vector<unsigned> model_ = std::vector<unsigned>(size);
  std::vector<unsigned> body_;
};

TEST(replay, seeded_random_loops_match_serial_execution) {
  sycl::queue queue = in_order_queue();
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_loop{seed, queue, make_usm<unsigned>(queue, random_loop::size, device_memory).get()}.run();
  }
}

}  // namespace
