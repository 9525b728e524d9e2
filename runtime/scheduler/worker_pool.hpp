// The threads that run host tasks, blocking copies and waits on devices.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "runtime/scheduler/spin.hpp"

namespace sycl::detail {

/// Any task may block on a later one, so the pool grows whenever its queue stands still.
class worker_pool {
 public:
  static worker_pool& get();

  void post(std::function<void()> task);
  /// Called by a task that is about to end: this thread will take the next task posted, so no other need wake.
  void expect_this_worker();
  /// Blocks until no task is queued or running, the caller's aside. Returns how many have ever started.
  std::uint64_t wait_until_idle();
  /// Blocks until the tasks that have said that they are about to end have done so.
  void wait_for_ending_tasks();
  static bool is_worker();
  /// For a thread that waits while workers cannot be started: runs a queued task. Returns whether there was one.
  bool help();

 private:
  worker_pool() = default;
  void work();
  std::function<void()> take_task();
  bool await_task(std::unique_lock<spin_lock>& lock);
  void recruit(std::unique_lock<spin_lock>& lock, bool urgent);
  void supervise();

  spin_lock lock_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<std::size_t> queued_{0};  ///< tasks_.size(), for those who poll.
  std::uint64_t started_ = 0;
  std::size_t threads_ = 0;
  std::size_t running_ = 0;
  std::size_t ending_ = 0;
  std::size_t searching_ = 0;  ///< Awake, and sure to look at tasks_ before they sleep.
  std::size_t sleeping_ = 0;
  std::condition_variable_any work_arrived_;

  enum class supervisor { absent, asleep, watching } supervisor_ = supervisor::absent;
  std::condition_variable_any supervision_needed_;
};

}  // namespace sycl::detail
