#include "runtime/scheduler/worker_pool.hpp"

#include <pthread.h>

#include <utility>

#include "runtime/diagnostics/text.hpp"
#include "runtime/scheduler/shutdown.hpp"

namespace sycl::detail {
namespace {

using namespace std::chrono_literals;

enum class worker_phase { not_a_worker, running, searching, helping };
thread_local worker_phase phase = worker_phase::not_a_worker;

/// Up to this many threads start as soon as there is work for them.
std::size_t eager_thread_limit() {
  static const std::size_t limit = std::max(std::thread::hardware_concurrency(), 8U);
  return limit;
}

/// Returns whether the thread started.
template <typename Function>
bool start_thread(Function function) {
  try {
    std::thread{[function] {
      pthread_setname_np(pthread_self(), "sycl-runtime");
      function();
    }}.detach();
    return true;
  } catch (const std::exception& error) {
    if (!is_raised(alert::short_of_threads))
      log_warning(text("cannot start a worker thread, so threads that wait will run host tasks: {}", error.what()));
    raise_alert(alert::short_of_threads);
    return false;
  }
}

}  // namespace

worker_pool& worker_pool::get() {
  static auto* const instance = [] {
    drain_before_drivers_exit();  // A program may have host tasks, and no lane.
    return new worker_pool;
  }();
  return *instance;
}

void worker_pool::post(std::function<void()> task) {
  std::unique_lock lock{lock_};
  tasks_.push_back(std::move(task));
  queued_.store(tasks_.size(), std::memory_order_relaxed);
  const supervisor before = std::exchange(supervisor_, supervisor::watching);
  recruit(lock, false);

  if (before == supervisor::asleep) supervision_needed_.notify_one();
  if (before == supervisor::absent && !start_thread([this] { supervise(); })) {
    const std::scoped_lock relock{lock_};
    supervisor_ = supervisor::absent;
  }
}

void worker_pool::expect_this_worker() {
  if (phase != worker_phase::running) return;
  phase = worker_phase::searching;
  const std::scoped_lock lock{lock_};
  ++searching_;
  ++ending_;
}

bool worker_pool::is_worker() { return phase != worker_phase::not_a_worker; }

void worker_pool::wait_for_ending_tasks() {
  const std::size_t caller = phase == worker_phase::searching ? 1 : 0;
  for (;; std::this_thread::sleep_for(100us)) {
    const std::scoped_lock lock{lock_};
    if (ending_ == caller) return;
  }
}

std::uint64_t worker_pool::wait_until_idle() {
  const std::size_t caller = phase == worker_phase::not_a_worker ? 0 : 1;
  for (;; std::this_thread::sleep_for(100us)) {
    if (is_raised(alert::short_of_threads)) help();
    const std::scoped_lock lock{lock_};
    if (tasks_.empty() && running_ == caller) return started_;
  }
}

/// Finds one more thread if the queue needs it. Unlocks.
void worker_pool::recruit(std::unique_lock<spin_lock>& lock, bool urgent) {
  const bool needed = urgent || tasks_.size() > searching_;
  const bool wakes = needed && sleeping_ > 0;
  const bool spawns = needed && !wakes && (urgent || threads_ < eager_thread_limit());
  if (spawns) {
    ++threads_;
    ++searching_;
  }
  lock.unlock();

  if (wakes) work_arrived_.notify_one();
  if (spawns && !start_thread([this] { work(); })) {
    const std::scoped_lock relock{lock_};
    --threads_;
    --searching_;
  }
}

/// Returns false when the thread has been idle for long enough to end.
bool worker_pool::await_task(std::unique_lock<spin_lock>& lock) {
  if (tasks_.empty() && searching_ == 1) {  // One polling thread is enough.
    lock.unlock();
    spin_until([this] { return queued_.load(std::memory_order_relaxed) != 0; });
    lock.lock();
  }
  --searching_;
  if (!tasks_.empty()) return true;

  ++sleeping_;
  const bool found = work_arrived_.wait_for(lock, 5s, [this] { return !tasks_.empty(); });
  --sleeping_;
  return found;
}

std::function<void()> worker_pool::take_task() {
  std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  queued_.store(tasks_.size(), std::memory_order_relaxed);
  ++started_;
  ++running_;
  return task;
}

void worker_pool::work() {
  std::unique_lock lock{lock_};
  while (await_task(lock)) {
    {
      const std::function<void()> task = take_task();
      recruit(lock, false);
      phase = worker_phase::running;
      task();
    }
    lock.lock();
    --running_;
    if (phase == worker_phase::searching) {
      --ending_;
    } else {
      ++searching_;
    }
  }
  --threads_;
}

bool worker_pool::help() {
  std::unique_lock lock{lock_};
  if (tasks_.empty() || searching_ + sleeping_ != 0) return false;
  {
    const std::function<void()> task = take_task();
    lock.unlock();
    const worker_phase own = std::exchange(phase, worker_phase::helping);
    task();
    phase = own;
  }
  lock.lock();
  --running_;
  return true;
}

void worker_pool::supervise() {
  std::unique_lock lock{lock_};
  for (int quiet_rounds = 0;;) {
    const std::uint64_t started_before = started_;
    const bool had_tasks = !tasks_.empty();
    // Patience grows with the pool, or long busy tasks would be taken for blocked ones without end.
    const auto patience = 1ms * (1 + threads_ / 8);
    lock.unlock();
    std::this_thread::sleep_for(patience);
    lock.lock();

    quiet_rounds = started_ == started_before && tasks_.empty() ? quiet_rounds + 1 : 0;
    if (had_tasks && started_ == started_before) {
      recruit(lock, true);
      lock.lock();
    } else if (quiet_rounds > 50) {
      supervisor_ = supervisor::asleep;
      supervision_needed_.wait(lock, [this] { return supervisor_ == supervisor::watching; });
      quiet_rounds = 0;
    }
  }
}

}  // namespace sycl::detail
