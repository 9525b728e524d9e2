// Notices the runs of commands that repeat on a lane, and says when holding a command back is likely to pay.
// Pure: it sees a key for each command, and no device or clock.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace sycl::detail {

/// Equal for commands that differ only in what a recorded batch can update. 0 for one that no batch can hold.
using replay_key = std::uintptr_t;

class run_history {
 public:
  /// A run is learnt once batching would have saved this many calls, which together cost about twice its recording.
  static constexpr std::size_t calls_to_learn = 192;
  static constexpr std::size_t max_learnt_runs = 128;

  explicit run_history(std::size_t max_length) : max_length_(max_length) {}

  /// A long run ends where its first command comes round again, so that every turn of a loop is cut alike.
  bool continues_with(replay_key key) const;
  /// Returns whether the run so far begins a learnt one, and so should be held back.
  bool add(replay_key key, bool is_known_to_repeat = false);
  /// The number, below max_learnt_runs, of the learnt run that was held back whole.
  std::optional<std::size_t> held_run() const;

  enum class verdict { neutral, paid, wasted };
  /// Ends the run. Returns true if this made it forget all that it had learnt, for lack of room.
  bool end(verdict holding);
  /// After a waste, runs that start alike are let through for a while: longer each time, shorter after a success.
  void judge_last_held(verdict holding);

 private:
  struct prefix {
    std::optional<std::size_t> run;  ///< If a learnt run ends here.
    std::size_t pause = 0;           ///< In commands. These two count only for a prefix of one command.
    std::size_t next_pause = 0;
  };

  bool count_sighting() noexcept;

  const std::size_t max_length_;
  std::unordered_map<std::uint64_t, prefix> learnt_;  ///< By the hash of each prefix of each learnt run.
  std::size_t learnt_count_ = 0;
  std::size_t threshold_ = calls_to_learn;
  std::unordered_map<std::uint64_t, std::size_t> saved_calls_;  ///< By the hash of a run.
  prefix* last_held_ = nullptr;

  std::vector<std::uint64_t> hashes_;  ///< Of each prefix of the current run.
  replay_key first_key_ = 0;
  const prefix* followed_ = nullptr;
  bool is_known_to_repeat_ = false;
};

}  // namespace sycl::detail
