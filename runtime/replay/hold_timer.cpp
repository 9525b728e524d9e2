#include "runtime/replay/hold_timer.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <thread>

#include "runtime/scheduler/lane.hpp"

namespace sycl::detail {
namespace {

constexpr int idle_ticks_before_sleep = 50;

}  // namespace

hold_timer& hold_timer::get() {
  static auto* const instance = new hold_timer;
  return *instance;
}

hold_timer::hold_timer() {
  try {
    std::thread{[this] { run(); }}.detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it never wakes, so nothing is held back.
  }
}

void hold_timer::add(lane& watched) {
  const std::scoped_lock lock{lanes_mutex_};
  lanes_.push_back(&watched);
}

bool hold_timer::is_watching() {
  const bool was_wanted = is_wanted_.load(std::memory_order_relaxed) || is_wanted_.exchange(true);
  if (is_awake_.load()) return true;
  if (!was_wanted) {
    const std::scoped_lock lock{mutex_};
    wanted_.notify_one();
  }
  return false;
}

std::uint64_t hold_timer::release_overdue() {
  std::uint64_t earliest = 0;
  for (std::size_t index = 0;; ++index) {
    std::unique_lock lock{lanes_mutex_};
    if (index == lanes_.size()) return earliest;
    lane& watched = *lanes_[index];
    lock.unlock();

    const std::uint64_t since = watched.held_since();
    if (since == 0) continue;
    if (timestamp() >= since + hold_limit) {
      watched.release_overdue(since);
    } else if (earliest == 0 || since < earliest) {
      earliest = since;
    }
  }
}

void hold_timer::run() {
  pthread_setname_np(pthread_self(), "sycl-replay");
  prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may last 50 µs longer.
  for (int idle_ticks = idle_ticks_before_sleep;;) {
    idle_ticks = is_wanted_.exchange(false) ? 0 : idle_ticks + 1;
    // A lane sets its time and then reads this; here it is the other way round. So one sees the other.
    is_awake_.store(idle_ticks < idle_ticks_before_sleep);
    const std::uint64_t now = timestamp();
    const std::uint64_t earliest = release_overdue();
    if (earliest == 0 && !is_awake_.load()) {
      std::unique_lock lock{mutex_};
      wanted_.wait(lock, [this] { return is_wanted_.load(); });
    } else {
      const std::chrono::nanoseconds deadline{(earliest == 0 ? now : earliest) + hold_limit};
      std::this_thread::sleep_until(std::chrono::steady_clock::time_point{deadline});
    }
  }
}

}  // namespace sycl::detail
