#include "runtime/kernels/background.hpp"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace sycl::detail {
namespace {

constexpr std::chrono::seconds patience_at_exit{1};
constexpr int niceness = 10;

class background {
 public:
  static background& get() {
    static auto* const instance = new background;
    return *instance;
  }

  void add(std::function<void()> job) {
    const std::scoped_lock lock{mutex_};
    if (is_exiting_) return;
    if (threads_ < most_threads_) {
      std::thread{[this] { work(); }}.detach();
      ++threads_;
    }
    jobs_.push_back(std::move(job));
  }

  void call_driver(const std::function<void()>& calls) {
    std::unique_lock lock{mutex_};
    if (is_exiting_) return;
    ++in_driver_;
    lock.unlock();
    const auto leave = [&](background* /*self*/) {
      lock.lock();
      --in_driver_;
      changed_.notify_all();
    };
    const std::unique_ptr<background, decltype(leave)> inside{this, leave};
    calls();
  }

  void finish() {
    std::unique_lock lock{mutex_};
    if (!is_exiting_) changed_.wait_for(lock, patience_at_exit, [&] { return threads_ == 0; });
    is_exiting_ = true;
    changed_.wait(lock, [&] { return in_driver_ == 0; });
  }

 private:
  void work() {
    setpriority(PRIO_PROCESS, syscall(SYS_gettid), niceness);  // On Linux, of this thread and its children.
    std::unique_lock lock{mutex_};
    while (!jobs_.empty() && !is_exiting_) {
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
    --threads_;
    changed_.notify_all();
  }

  const unsigned most_threads_ = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  unsigned threads_ = 0;
  unsigned in_driver_ = 0;
  bool is_exiting_ = false;
};

}  // namespace

void run_in_background(std::function<void()> job) { background::get().add(std::move(job)); }

void end_background() { background::get().finish(); }

void unless_exiting(const std::function<void()>& calls) { background::get().call_driver(calls); }

}  // namespace sycl::detail
