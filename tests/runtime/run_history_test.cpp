// Which runs of commands are learnt, and which commands are held back.
#include "runtime/replay/run_history.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace sycl::detail {
namespace {

using verdict = run_history::verdict;

/// Feeds a history as a lane does.
struct stream {
  void submit(replay_key key) {
    if (!history.continues_with(key)) wait();
    is_held = history.add(key);
    held += is_held ? 1 : 0;
  }
  void wait() {
    if (const auto run = history.held_run()) runs.insert(*run);
    forgettings += history.end(is_held ? outcome : verdict::neutral) ? 1 : 0;
    is_held = false;
  }
  /// Returns how many of the commands were held.
  std::size_t loop(std::size_t period, std::size_t turns, bool waits = false, replay_key first = 1) {
    const std::size_t before = held;
    for (std::size_t turn = 0; turn < turns; ++turn) {
      for (replay_key key = first; key < first + period; ++key) submit(key);
      if (waits) wait();
    }
    return held - before;
  }

  run_history history{64};
  verdict outcome = verdict::paid;
  bool is_held = false;
  std::size_t held = 0, forgettings = 0;
  std::set<std::size_t> runs;
};

TEST(run_history, a_loop_needs_one_batch_whatever_its_period) {
  for (std::size_t period = 1; period <= 64; ++period) {
    stream lane;
    lane.loop(period, 300);
    EXPECT_EQ(lane.loop(period, 100), 100 * period) << period;
    EXPECT_EQ(lane.runs.size(), 1) << period;
  }
}

TEST(run_history, a_loop_longer_than_a_batch_is_held_whole_in_the_end) {
  stream lane;
  lane.loop(200, 100);
  EXPECT_EQ(lane.loop(200, 16), 3200);
}

TEST(run_history, a_short_loop_is_not_worth_recording) { EXPECT_EQ(stream{}.loop(1, 100), 0); }

TEST(run_history, a_single_command_between_waits_is_never_held) { EXPECT_EQ(stream{}.loop(1, 10'000, true), 0); }

TEST(run_history, commands_in_no_order_are_never_held) {
  stream lane;
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int i = 0; i < 100'000; ++i) lane.submit(1 + random() % 4);
  EXPECT_EQ(lane.held, 0);
}

TEST(run_history, holding_that_is_wasted_nearly_stops_and_resumes_when_it_pays) {
  stream lane;
  lane.outcome = verdict::wasted;
  lane.loop(2, 5000, true);
  EXPECT_LE(lane.loop(2, 5000, true), 6);
  lane.outcome = verdict::paid;
  lane.loop(2, 3000, true);
  EXPECT_EQ(lane.loop(2, 100, true), 200);
}

TEST(run_history, more_runs_than_fit_make_it_start_again) {
  stream lane;
  for (replay_key first = 1; first <= run_history::max_learnt_runs + 1; ++first) lane.loop(8, 40, true, 100 * first);
  EXPECT_EQ(lane.forgettings, 1);
  EXPECT_EQ(*lane.runs.rbegin(), run_history::max_learnt_runs - 1);
}

}  // namespace
}  // namespace sycl::detail
