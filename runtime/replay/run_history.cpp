#include "runtime/replay/run_history.hpp"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace sycl::detail {
namespace {

/// On an H100, longer batches gain under a tenth more, and each command delays the first.
constexpr std::size_t ample_length = 16;
constexpr std::size_t max_pause = 4096;
constexpr std::size_t max_counted_runs = 4096;

}  // namespace

bool run_history::continues_with(replay_key key) const {
  return key != 0 && hashes_.size() < max_length_ && (hashes_.size() < ample_length || key != first_key_);
}

bool run_history::add(replay_key key, bool is_known_to_repeat) {
  const bool is_first = hashes_.empty();
  const std::uint64_t hash =
      hashes_.emplace_back(XXH3_64bits_withSeed(&key, sizeof key, is_first ? 0 : hashes_.back()));
  is_known_to_repeat_ = is_known_to_repeat && (is_first || is_known_to_repeat_);
  if (is_first) {
    first_key_ = key;
  } else if (followed_ == nullptr) {
    return false;
  }
  const auto found = learnt_.find(hash);
  followed_ = found == learnt_.end() || found->second.pause != 0 ? nullptr : &found->second;
  if (is_first && followed_ != nullptr) last_held_ = &found->second;
  return followed_ != nullptr;
}

std::optional<std::size_t> run_history::held_run() const {
  return followed_ != nullptr ? followed_->run : std::nullopt;
}

bool run_history::end(verdict holding) {
  if (hashes_.empty()) return false;
  if (const auto first = learnt_.find(hashes_.front()); first != learnt_.end())
    first->second.pause -= std::min(first->second.pause, hashes_.size());
  const bool is_learnt = held_run().has_value();
  judge_last_held(holding);

  const bool has_forgotten = !is_learnt && hashes_.size() > 1 && count_sighting();
  hashes_.clear();
  followed_ = nullptr;
  return has_forgotten;
}

void run_history::judge_last_held(verdict holding) {
  if (last_held_ == nullptr) return;
  if (holding == verdict::paid) last_held_->next_pause /= 2;
  if (holding != verdict::wasted) return;
  last_held_->pause = last_held_->next_pause;
  last_held_->next_pause = std::clamp<std::size_t>(4 * last_held_->next_pause, 4, max_pause);
}

bool run_history::count_sighting() noexcept try {
  if (saved_calls_.size() == max_counted_runs) saved_calls_.clear();
  std::size_t& saved = saved_calls_[hashes_.back()];
  saved += is_known_to_repeat_ ? calls_to_learn : hashes_.size() - 1;
  if (saved < threshold_) return false;
  saved = 0;

  const auto known = learnt_.find(hashes_.back());
  if (known != learnt_.end() && known->second.run) return false;
  const bool is_full = learnt_count_ == max_learnt_runs;
  if (is_full) {
    learnt_.clear();
    learnt_count_ = 0;
    last_held_ = nullptr;
    threshold_ *= 2;  // So that a program with more runs than fit spends ever less on recording.
  }
  for (const std::uint64_t hash : hashes_) learnt_.try_emplace(hash);
  learnt_[hashes_.back()].run = learnt_count_++;
  return is_full;
} catch (const std::exception&) {
  return learnt_count_ == 0;
}

}  // namespace sycl::detail
