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
  explicit helper(thread_pool& pool) : pool_(pool) {}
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
      if (!(lane.cpus() ? run_confined(lane, at.position, has_claim) : run(lane, at.position, has_claim))) break;
    }
    return at;
  }

  thread_pool& pool_;

 private:
  virtual void begin_work() = 0;
  /// Asked before each piece of a command that is worth sharing.
  virtual bool may_share() = 0;

  [[gnu::noinline]] bool run_confined(timeline& lane, uint64_t limit, bool has_claim) {
    const confinement moved(*lane.cpus());
    return run(lane, limit, has_claim);
  }

  /// False if it leaves the lane in the middle of a split command.
  bool run(timeline& lane, uint64_t limit, bool has_claim) {
    for (;; has_claim = true) {
      if (has_claim) {
        const auto split = lane.run(limit);
        if (!split) return true;
        if (split->is_brief) {
          pool_.keep_watch(false);
        } else {
          may_share();
          pool_.recruit(split->units);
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
      if (std::exchange(has_worked_, false) || idle_since == 0) idle_since = now;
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
  void begin_work() override { has_worked_ = true; }

  bool may_share() override {
    set_busy(true);
    return true;
  }

  void set_busy(bool busy) {
    if (std::exchange(is_busy_, busy) != busy) pool_.busy_waiters_ += busy ? 1 : -1;
  }

  bool is_busy_ = false;
  bool has_worked_ = false;
};

class thread_pool::worker final : helper {
 public:
  explicit worker(thread_pool& pool) : helper(pool) {}

  [[noreturn]] void run() {
    for (bool has_slept = true;;) {
      const uint32_t calls = pool_.calls_.load();
      now_ = monotonic_nanoseconds();
      last_change_ = 0;
      bool has_worked = false;
      pool_.for_each_listed_lane([&](sickle_lane_t& lane) { has_worked |= serve(lane, has_slept); });
      has_slept = !has_worked && should_sleep() && sleep(calls);
      if (!has_worked && !has_slept) pause_briefly(now_ > needed_at_ + selfish_spin);
    }
  }

 private:
  /// Returns whether it ran anything.
  bool serve(sickle_lane_t& lane, bool has_slept) {
    auto& seen = lane.seen;
    bool is_wanted = lane.invites_help();
    if (!is_wanted && (has_slept || now_ >= seen.looked_at.load(relaxed) + look_interval)) {
      seen.looked_at.store(now_, relaxed);
      const uint64_t done = lane.done(), queued = lane.queued();
      const uint64_t done_before = seen.done.exchange(done, relaxed);
      const uint64_t queued_before = seen.queued.exchange(queued, relaxed);
      if (done != done_before || queued != queued_before) {
        seen.changed_at.store(now_, relaxed);
      } else if (done == queued && now_ > seen.changed_at.load(relaxed) + patience) {
        unlist(lane, queued);
      }
      is_wanted = done < (has_slept ? queued : queued_before);
      if (is_wanted && done == done_before && done < queued_before && lane.invite_help()) pool_.recruit(UINT64_MAX);
    }
    const bool has_worked = is_wanted && work_on(lane);
    last_change_ = std::max(last_change_, seen.changed_at.load(relaxed));
    return has_worked;
  }

  /// Either the thread that queues next sees the lane unlisted, or this one sees its command.
  void unlist(sickle_lane_t& lane, uint64_t queued) {
    lane.listed_lanes &= ~lane.bit;
    if (lane.queued() != queued) pool_.list(lane);
  }

  bool work_on(sickle_lane_t& lane) {
    const uint64_t done_before = lane.done();
    advance({&lane, lane.queued()});
    if (!std::exchange(is_working_, false)) return false;
    ++pool_.watching_;
    const uint64_t began = std::exchange(now_, monotonic_nanoseconds());
    if (now_ - began > tiny_command * (lane.done() - done_before + 1)) needed_at_ = now_;
    lane.seen.changed_at.store(now_, relaxed);
    return true;
  }

  void begin_work() override {
    if (std::exchange(is_working_, true)) return;
    --pool_.watching_;
    if (pool_.count_listed_lanes() > 1) pool_.keep_watch(pool_.has_spare_core());
  }

  bool may_share() override { return !pool_.is_crowded() && monotonic_nanoseconds() < now_ + time_slice; }

  /// Any worker spins for a while after real work. Beyond that only one does, while lanes are in use and a core is left
  /// for the program.
  bool should_sleep() const {
    if (pool_.cores_ == 1 || pool_.is_crowded()) return true;
    if (now_ < needed_at_ + patience) return false;
    const bool lanes_are_in_use = now_ < last_change_ + 2 * patience;
    return !lanes_are_in_use || pool_.watching_.load() > 1 || pool_.awake_.load() == pool_.cores_;
  }

  /// Returns whether it slept.
  bool sleep(uint32_t calls_seen) {
    thread_pool& pool = pool_;
    std::unique_lock lock(pool.mutex_);
    if (!should_sleep()) return false;
    --pool.awake_;
    --pool.watching_;
    const bool sleeps = pool.calls_.load() == calls_seen;
    const auto is_woken = [&] { return pool.wake_ups_ != 0; };
    if (sleeps && !pool.dozing_ && pool.count_listed_lanes() != 0) {
      pool.dozing_ = true;
      pool.sleepers_.wait_for(lock, doze_time, is_woken);
      pool.dozing_ = false;
    } else if (sleeps) {
      pool.sleepers_.wait(lock, is_woken);
    }
    if (sleeps && is_woken()) {
      --pool.wake_ups_;
      needed_at_ = monotonic_nanoseconds();
    } else {
      ++pool.awake_;
      ++pool.watching_;
    }
    return sleeps;
  }

  uint64_t now_ = 0;
  uint64_t needed_at_ = 0;
  uint64_t last_change_ = 0;  ///< Of any listed lane.
  bool is_working_ = false;
};

thread_pool& thread_pool::instance() {
  static thread_pool& pool = *new thread_pool;
  return pool;
}

sickle_lane thread_pool::create_lane() {
  const std::lock_guard lock(mutex_);
  // Progress needs one worker, and here a failure to start it can still be reported.
  if (started_ == 0) start_worker();
  if (!unused_lanes_.empty()) {
    sickle_lane lane = unused_lanes_.back();
    unused_lanes_.pop_back();
    return lane;
  }
  if (lanes_in_last_block_ == last_block_->lanes.size()) {
    last_block_ = last_block_->next = new lane_block;
    lanes_in_last_block_ = 0;
  }
  auto* lane = new sickle_lane_t(last_block_->listed, uint64_t{1} << lanes_in_last_block_);
  return last_block_->lanes[lanes_in_last_block_++] = lane;
}

void thread_pool::destroy_lane(sickle_lane lane) {
  const std::lock_guard lock(mutex_);
  unused_lanes_.push_back(lane);
}

void thread_pool::wait(timeline_point goal) {
  if (is_reached(goal)) return;
  waiter(*this).wait(goal);
  // The workers may have dozed off while this thread ran a long command; what comes next should not wait for a timeout.
  if (watching_.load() == 0 && has_spare_core()) wake(1);
}

template <typename Visit>
void thread_pool::for_each_listed_lane(Visit visit) {
  for (lane_block* block = &first_block_; block; block = block->next.load()) {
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
  ++calls_;
  keep_watch(true);
}

/// Wakes workers for the units of a split command that the caller and the watchers leave over, as far as cores are
/// free.
void thread_pool::recruit(uint64_t units) {
  ++calls_;
  const uint32_t running = awake_.load() + busy_waiters_.load(), at_hand = watching_.load() + 1;
  if (running < cores_ && units > at_hand) wake(std::min<uint64_t>(cores_ - running, units - at_hand));
}

void thread_pool::keep_watch(bool is_urgent) {
  if (watching_.load() == 0 && awake_.load() < cores_ && (is_urgent || !dozing_.load())) wake(1);
}

void thread_pool::wake(uint32_t count) {
  std::unique_lock lock(mutex_);
  const uint32_t woken = std::min(count, started_ - awake_.load());
  wake_ups_ += woken;
  awake_ += woken;
  watching_ += woken;
  const bool wakes_all = awake_.load() == started_;
  try {
    for (uint32_t more = count - woken; more != 0 && started_ < cores_; --more) start_worker();
  } catch (const failure&) {  // NOLINT(bugprone-empty-catch): the workers that there are do the work.
  }
  lock.unlock();
  if (wakes_all) return sleepers_.notify_all();
  for (uint32_t index = 0; index < woken; ++index) sleepers_.notify_one();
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
    std::unique_lock(static_cast<thread_pool*>(pool)->mutex_).unlock();  // Its starter has then set its CPUs.
    worker(*static_cast<thread_pool*>(pool)).run();
  };
  ++awake_;
  ++watching_;
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, main, this);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (error != 0) {
    --awake_;
    --watching_;
    fail(SICKLE_FAILED, "cannot start a thread to run kernels: ", std::strerror(error));
  }
  confinement::exempt(thread);
  pthread_detach(thread);
  ++started_;
}

}  // namespace sickle::plugin
