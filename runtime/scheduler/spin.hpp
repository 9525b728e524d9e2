// Short waits that do not go to sleep.
#pragma once

#include <immintrin.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace sycl::detail {

/// Polls for about as long as going to sleep and waking would take. Returns whether `condition` came true.
template <typename Condition>
bool spin_until(Condition&& condition) {
  if (condition()) return true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds{100};
  do {
    for (int round = 0; round < 32; ++round) {
      _mm_pause();
      if (condition()) return true;
    }
    std::this_thread::yield();  // The thread that we wait for may need this core.
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// For short sections: half the atomic operations of a mutex. A waiter that has spun for long sleeps between tries.
class spin_lock {
 public:
  void lock() {
    while (!try_lock()) [[unlikely]]
      await_release();
  }
  bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void await_release() const {
    // Sleeping lets a holder of lower priority run.
    if (!spin_until([this] { return !locked_.load(std::memory_order_relaxed); }))
      std::this_thread::sleep_for(std::chrono::microseconds{50});
  }

  std::atomic<bool> locked_{false};
};

}  // namespace sycl::detail
