// A lane's commands and how far they have run. It has no thread: whoever claims it runs them.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "host/affinity.hpp"
#include "host/command_queue.hpp"
#include "host/race_detector.hpp"

namespace sickle::plugin {

/// A command of several units is *split*: it then holds the claim itself, any threads run pieces of it, and the thread
/// that ends the last piece inherits the claim. So no thread ever waits for another inside a command.
class timeline {
 public:
  timeline();

  // ---- The one thread that queues ----

  command_queue& commands() { return commands_; }
  /// While the lane is idle. With fewer threads than cores, a command has a share for each, which is taken whole.
  void limit_threads(uint32_t count, const cpu_mask* cpus) {
    thread_limit_.store(count, std::memory_order_relaxed);
    cpus_.store(cpus, std::memory_order_relaxed);
  }
  /// Where its commands run; null for anywhere.
  const cpu_mask* cpus() const { return cpus_.load(std::memory_order_relaxed); }

  /// Makes the command just pushed visible, ahead of any later load by this thread, and gives its position.
  uint64_t publish() {
    note_release(&queued_);
    return queued_.fetch_add(1) + 1;
  }

  // ---- Any thread ----

  uint64_t queued() const { return queued_.load(); }
  uint64_t done() const { return done_.load(); }

  bool has_reached(uint64_t position) const {
    if (done() < position) return false;
    note_acquire(&done_);
    return true;
  }

  bool try_claim();

  /// Whether a split command has pieces left, and is thought long enough to be worth joining.
  bool invites_help() const { return invites_help_.load(std::memory_order_relaxed) && has_pieces(); }
  /// Corrects the guess that the split command is brief. False if there is none to help with.
  bool invite_help();

  enum class piece { none, ran, ran_last };
  /// Runs one piece of the split command, unless that lies beyond `limit`. After the last, the caller has the claim.
  piece run_piece(uint64_t limit);

  /// Returns when the position is reached or the claim is free, or earlier.
  void sleep(uint64_t position);

  // ---- The thread that has the claim ----

  void release();

  /// The point that the next command awaits in vain, if that command is within `limit`.
  std::optional<timeline_point> obstacle(uint64_t limit);

  struct split_command {
    uint64_t units;
    bool is_brief;
  };
  /// Runs commands until it splits one. At `limit` or an obstacle it releases the claim instead.
  std::optional<split_command> run(uint64_t limit);

 private:
  /// One core's share of a split command. It starts there, to meet the data it left in its cache, and then helps
  /// others. The counters run on from command to command, so a thread that is late can never take a piece by mistake.
  struct alignas(false_sharing_range) share {
    std::atomic<uint64_t> taken = 0;
    std::atomic<uint64_t> end = 0;
    uint64_t to_unit = 0;  ///< What to add to a counter's value.
  };

  static constexpr uint64_t nobody_sleeps = UINT64_MAX;

  bool has_pieces() const;
  split_command split(const command& next, uint64_t units);
  void finish_split();
  void retire(const command& finished);
  void wake_sleepers();

  command_queue commands_;
  alignas(false_sharing_range) std::atomic<uint64_t> queued_ = 0;

  alignas(false_sharing_range) std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> claimed_ = false;
  std::atomic<uint64_t> wake_at_ = nobody_sleeps;

  alignas(false_sharing_range) std::atomic<uint64_t> unfinished_units_ = 0;
  std::atomic<uint32_t> share_count_ = 0;
  const command* split_ = nullptr;
  uint64_t split_at_ = 0;

  alignas(false_sharing_range) std::atomic<bool> invites_help_ = false;
  std::vector<share> shares_;
  std::atomic<uint32_t> thread_limit_ = UINT32_MAX;
  std::atomic<const cpu_mask*> cpus_ = nullptr;
  std::mutex sleep_mutex_;
  std::condition_variable sleepers_;
};

inline bool is_reached(const timeline_point& point) { return !point.lane || point.lane->has_reached(point.position); }

}  // namespace sickle::plugin
