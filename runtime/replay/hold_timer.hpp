// The thread that starts held-back commands when the program makes no further call.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

namespace sycl::detail {

class lane;

class hold_timer {
 public:
  /// In nanoseconds. Waking the thread and queueing the commands take the rest of the 100 µs that the docs promise.
  static constexpr std::uint64_t hold_limit = 40'000;

  /// Starts the thread, asleep, on first use.
  static hold_timer& get();

  void add(lane& watched);
  /// Called once the lane's held_since() is set. If the thread is asleep, this wakes it for next time, and returns
  /// false: that takes too long to hold anything meanwhile.
  bool is_watching();

 private:
  hold_timer();
  [[noreturn]] void run();
  /// Returns the earliest time at which commands still held were first held, or 0.
  std::uint64_t release_overdue();

  std::atomic<bool> is_awake_{false};
  std::atomic<bool> is_wanted_{false};
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::mutex lanes_mutex_;
  std::vector<lane*> lanes_;
};

}  // namespace sycl::detail
