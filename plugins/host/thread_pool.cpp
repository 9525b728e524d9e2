// The workers' loop, the waiters' loop, and when each spins, sleeps or wakes another.
#include "host/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>
#include <utility>

#include "common/clock.hpp"

namespace sickle::plugin {
namespace {

// Times are in nanoseconds.

/// Each look at a lane costs its other threads cache misses. A worker takes only commands that it sees twice, so a
/// thread that queues and waits runs its own command, and a stream of tiny ones is taken in batches.
constexpr uint64_t look_interval = 2'000;
/// How long a thread spins for more work, and an idle lane stays listed. A few times the cost of a sleep and a wake-up.
constexpr uint64_t patience = 100'000;
/// After this long in a spin, a thread offers its core to others between polls.
constexpr uint64_t selfish_spin = 10'000;
/// How long a worker stays with split commands of one lane before it looks at the others.
constexpr uint64_t time_slice = 1'000'000;
/// Commands that average less do not earn a second worker its core.
constexpr uint64_t tiny_command = 1'000;
constexpr std::chrono::microseconds doze_time{500};

constexpr auto relaxed = std::memory_order_relaxed;

void pause_briefly(bool yield) {
  if (yield) sched_yield();
  for (int count = 0; count < 8; ++count) __builtin_ia32_pause();
}

}  // namespace

/// A thread that runs commands.
class thread_pool::helper {
 protected:
  explicit helper(thread_pool& pool) : m_pool(pool) {}
  ~helper() = default;

  /// Runs what it can on the way to `goal`, on the lanes that this awaits too. Returns the point where it got stuck.
  timeline_point advance(timeline_point goal) {
    timeline_point at = goal;
    while (!is_reached(goal)) {
      if (is_reached(at)) at = goal;
      timeline& lane = *at.lane;
      const bool has_claim = lane.try_claim();
      if (has_claim) {
        if (const auto obstacle = lane.obstacle(at.position)) {
          lane.release();
          at = *obstacle;
          continue;
        }
      } else if (!lane.invites_help() || !may_share()) {
        break;
      }
      begin_work();
      if (!run(lane, at.position, has_claim)) break;
    }
    return at;
  }

  thread_pool& m_pool;

 private:
  virtual void begin_work() = 0;
  /// Asked before each piece of a command that is worth sharing.
  virtual bool may_share() = 0;

  /// False if it leaves the lane in the middle of a split command.
  bool run(timeline& lane, uint64_t limit, bool has_claim) {
    for (;; has_claim = true) {
      if (has_claim) {
        const auto split = lane.run(limit);
        if (!split) return true;
        if (split->is_brief) {
          m_pool.keep_watch(false);
        } else {
          may_share();
          m_pool.recruit(split->units);
        }
      }
      timeline::piece outcome{};
      do {
        outcome = lane.run_piece(limit);
      } while (outcome == timeline::piece::ran && (!lane.invites_help() || may_share()));
      if (outcome != timeline::piece::ran_last) return false;
    }
  }
};

/// A thread of the program, inside a wait. While it shares commands or spins, it takes the place of a worker.
class thread_pool::waiter final : helper {
 public:
  explicit waiter(thread_pool& pool) : helper(pool) {}
  ~waiter() { set_busy(false); }

  void wait(timeline_point goal) {
    uint64_t idle_since = 0, next_try = 0;
    timeline_point stuck = advance(goal);
    for (uint64_t last_done = UINT64_MAX; !is_reached(goal); stuck = advance(goal)) {
      set_busy(true);
      uint64_t now = monotonic_nanoseconds();
      if (std::exchange(m_has_worked, false) || idle_since == 0) idle_since = now;
      const uint64_t idle = now - idle_since;
      if (idle > patience) {
        set_busy(false);
        stuck.lane->sleep(stuck.position);
        idle_since = 0;
        continue;
      }
      const uint64_t done = stuck.lane->done();
      if (std::exchange(last_done, done) == done && idle > look_interval && stuck.lane->invite_help()) continue;
      // Polling `done` slows the thread that advances it, so poll less as the wait grows.
      for (next_try = now + std::min(idle / 2, look_interval); now <= next_try && !stuck.lane->invites_help();) {
        pause_briefly(idle > selfish_spin);
        now = monotonic_nanoseconds();
      }
    }
  }

 private:
  void begin_work() override { m_has_worked = true; }

  bool may_share() override {
    set_busy(true);
    return true;
  }

  void set_busy(bool busy) {
    if (std::exchange(m_is_busy, busy) != busy) m_pool.m_busy_waiters += busy ? 1 : -1;
  }

  bool m_is_busy = false;
  bool m_has_worked = false;
};

class thread_pool::worker final : helper {
 public:
  explicit worker(thread_pool& pool) : helper(pool) {}

  [[noreturn]] void run() {
    for (bool has_slept = true;;) {
      const uint32_t calls = m_pool.m_calls.load();
      m_now = monotonic_nanoseconds();
      m_last_change = 0;
      bool has_worked = false;
      m_pool.for_each_listed_lane([&](sickle_lane_t& lane) { has_worked |= serve(lane, has_slept); });
      has_slept = !has_worked && should_sleep() && sleep(calls);
      if (!has_worked && !has_slept) pause_briefly(m_now > m_needed_at + selfish_spin);
    }
  }

 private:
  /// Returns whether it ran anything.
  bool serve(sickle_lane_t& lane, bool has_slept) {
    auto& seen = lane.seen;
    bool is_wanted = lane.invites_help();
    if (!is_wanted && (has_slept || m_now >= seen.looked_at.load(relaxed) + look_interval)) {
      seen.looked_at.store(m_now, relaxed);
      const uint64_t done = lane.done(), queued = lane.queued();
      const uint64_t done_before = seen.done.exchange(done, relaxed);
      const uint64_t queued_before = seen.queued.exchange(queued, relaxed);
      if (done != done_before || queued != queued_before) {
        seen.changed_at.store(m_now, relaxed);
      } else if (done == queued && m_now > seen.changed_at.load(relaxed) + patience) {
        unlist(lane, queued);
      }
      is_wanted = done < (has_slept ? queued : queued_before);
      if (is_wanted && done == done_before && done < queued_before && lane.invite_help()) m_pool.recruit(UINT64_MAX);
    }
    const bool has_worked = is_wanted && work_on(lane);
    m_last_change = std::max(m_last_change, seen.changed_at.load(relaxed));
    return has_worked;
  }

  /// Either the thread that queues next sees the lane unlisted, or this one sees its command.
  void unlist(sickle_lane_t& lane, uint64_t queued) {
    lane.listed_lanes &= ~lane.bit;
    if (lane.queued() != queued) m_pool.list(lane);
  }

  bool work_on(sickle_lane_t& lane) {
    const uint64_t done_before = lane.done();
    advance({&lane, lane.queued()});
    if (!std::exchange(m_is_working, false)) return false;
    ++m_pool.m_watching;
    const uint64_t began = std::exchange(m_now, monotonic_nanoseconds());
    if (m_now - began > tiny_command * (lane.done() - done_before + 1)) m_needed_at = m_now;
    lane.seen.changed_at.store(m_now, relaxed);
    return true;
  }

  void begin_work() override {
    if (std::exchange(m_is_working, true)) return;
    --m_pool.m_watching;
    if (m_pool.count_listed_lanes() > 1) m_pool.keep_watch(m_pool.has_spare_core());
  }

  bool may_share() override { return !m_pool.is_crowded() && monotonic_nanoseconds() < m_now + time_slice; }

  /// Any worker spins for a while after real work. Beyond that only one does, while lanes are in use and a core is left
  /// for the program.
  bool should_sleep() const {
    if (m_pool.m_cores == 1 || m_pool.is_crowded()) return true;
    if (m_now < m_needed_at + patience) return false;
    const bool lanes_are_in_use = m_now < m_last_change + 2 * patience;
    return !lanes_are_in_use || m_pool.m_watching.load() > 1 || m_pool.m_awake.load() == m_pool.m_cores;
  }

  /// Returns whether it slept.
  bool sleep(uint32_t calls_seen) {
    thread_pool& pool = m_pool;
    std::unique_lock lock(pool.m_mutex);
    if (!should_sleep()) return false;
    --pool.m_awake;
    --pool.m_watching;
    const bool sleeps = pool.m_calls.load() == calls_seen;
    const auto is_woken = [&] { return pool.m_wake_ups != 0; };
    if (sleeps && !pool.m_dozing && pool.count_listed_lanes() != 0) {
      pool.m_dozing = true;
      pool.m_sleepers.wait_for(lock, doze_time, is_woken);
      pool.m_dozing = false;
    } else if (sleeps) {
      pool.m_sleepers.wait(lock, is_woken);
    }
    if (sleeps && is_woken()) {
      --pool.m_wake_ups;
      m_needed_at = monotonic_nanoseconds();
    } else {
      ++pool.m_awake;
      ++pool.m_watching;
    }
    return sleeps;
  }

  uint64_t m_now = 0;
  uint64_t m_needed_at = 0;
  uint64_t m_last_change = 0;  ///< Of any listed lane.
  bool m_is_working = false;
};

thread_pool& thread_pool::instance() {
  static thread_pool& pool = *new thread_pool;
  return pool;
}

sickle_lane thread_pool::create_lane() {
  const std::lock_guard lock(m_mutex);
  // Progress needs one worker, and here a failure to start it can still be reported.
  if (m_started == 0) start_worker();
  if (!m_unused_lanes.empty()) {
    sickle_lane lane = m_unused_lanes.back();
    m_unused_lanes.pop_back();
    return lane;
  }
  if (m_lanes_in_last_block == m_last_block->lanes.size()) {
    m_last_block = m_last_block->next = new lane_block;
    m_lanes_in_last_block = 0;
  }
  auto* lane = new sickle_lane_t(m_last_block->listed, uint64_t{1} << m_lanes_in_last_block);
  return m_last_block->lanes[m_lanes_in_last_block++] = lane;
}

void thread_pool::destroy_lane(sickle_lane lane) {
  const std::lock_guard lock(m_mutex);
  m_unused_lanes.push_back(lane);
}

void thread_pool::wait(timeline_point goal) {
  if (is_reached(goal)) return;
  waiter(*this).wait(goal);
  // The workers may have dozed off while this thread ran a long command; what comes next should not wait for a timeout.
  if (m_watching.load() == 0 && has_spare_core()) wake(1);
}

template <typename Visit>
void thread_pool::for_each_listed_lane(Visit visit) {
  for (lane_block* block = &m_first_block; block; block = block->next.load()) {
    for (uint64_t bits = block->listed.load(); bits != 0; bits &= bits - 1)
      visit(*block->lanes[std::countr_zero(bits)]);
  }
}

uint32_t thread_pool::count_listed_lanes() {
  uint32_t count = 0;
  for_each_listed_lane([&](const sickle_lane_t& /*lane*/) { ++count; });
  return count;
}

void thread_pool::list(sickle_lane_t& lane) {
  lane.listed_lanes |= lane.bit;
  ++m_calls;
  keep_watch(true);
}

/// Wakes workers for the units of a split command that the caller and the watchers leave over, as far as cores are
/// free.
void thread_pool::recruit(uint64_t units) {
  ++m_calls;
  const uint32_t running = m_awake.load() + m_busy_waiters.load(), at_hand = m_watching.load() + 1;
  if (running < m_cores && units > at_hand) wake(std::min<uint64_t>(m_cores - running, units - at_hand));
}

void thread_pool::keep_watch(bool is_urgent) {
  if (m_watching.load() == 0 && m_awake.load() < m_cores && (is_urgent || !m_dozing.load())) wake(1);
}

void thread_pool::wake(uint32_t count) {
  std::unique_lock lock(m_mutex);
  const uint32_t woken = std::min(count, m_started - m_awake.load());
  m_wake_ups += woken;
  m_awake += woken;
  m_watching += woken;
  const bool wakes_all = m_awake.load() == m_started;
  try {
    for (uint32_t more = count - woken; more != 0 && m_started < m_cores; --more) start_worker();
  } catch (const failure&) {  // NOLINT(bugprone-empty-catch): the workers that there are do the work.
  }
  lock.unlock();
  if (wakes_all) return m_sleepers.notify_all();
  for (uint32_t index = 0; index < woken; ++index) m_sleepers.notify_one();
}

void thread_pool::start_worker() {
  // The program's signals are for its own threads; faults stay with the thread that causes them.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, fault);
  sigset_t previous;
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  const auto main = [](void* pool) -> void* {
    pthread_setname_np(pthread_self(), "sycl-worker");
    worker(*static_cast<thread_pool*>(pool)).run();
  };
  ++m_awake;
  ++m_watching;
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, main, this);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (error != 0) {
    --m_awake;
    --m_watching;
    fail(SICKLE_FAILED, "cannot start a thread to run kernels: ", std::strerror(error));
  }
  pthread_detach(thread);
  ++m_started;
}

}  // namespace sickle::plugin
