// Holds back a lane's small commands while they repeat a run that it has seen, and queues the run as one batch.
#pragma once

#include "runtime/replay/recorded_batch.hpp"
#include "runtime/replay/run_history.hpp"

namespace sycl::detail {

class command;
class lane;

/// All but held_since() need the lane's lock.
class replayer {
 public:
  /// 0 if the device's lanes do not replay.
  static std::size_t max_run_length(const executor& device);
  static replay_key key_of(const command& next);

  replayer(const executor& device, lane& owner);

  bool continues_with(replay_key key) const { return history_.continues_with(key); }
  /// Adds a command to the run. If this returns true, the command's call goes to hold() and not to the plugin.
  bool admit(replay_key key, bool is_known_to_repeat);
  template <typename Call>
  void hold(const Call& call) {
    calls_[held_count_].assign(call);
    ++held_count_;
  }
  std::span<saved_command> held() { return {calls_.data(), held_count_}; }
  /// When the first of them was held, or 0.
  std::uint64_t held_since() const { return held_since_.load(); }

  /// Returns false if it has no batch for what is held, which is then the caller's to queue.
  bool run_batch(sickle_lane native);
  /// Either way, this follows. `stream_goes_on` if a command that will start the next run is waiting.
  void let_go(bool stream_goes_on);
  void end_run() noexcept;
  /// Something had to wait for the end of a batch, and needed only a command within it.
  void note_late_mark() { history_.judge_last_held(run_history::verdict::wasted); }

 private:
  const executor& device_;
  lane& owner_;
  run_history history_;
  std::vector<saved_command> calls_;
  std::size_t held_count_ = 0;
  std::atomic<std::uint64_t> held_since_{0};
  bool is_timed_ = false;
  bool is_passing_ = false;  ///< An earlier command of this run was not held.
  run_history::verdict batch_verdict_ = run_history::verdict::wasted;
  run_history::verdict verdict_ = run_history::verdict::neutral;
  std::vector<std::shared_ptr<recorded_batch>> batches_;  ///< By the number of a learnt run.
};

}  // namespace sycl::detail
