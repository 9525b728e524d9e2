// One run of commands as the plugin recorded it, and the arguments that the recording holds now.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "runtime/replay/saved_command.hpp"

namespace sycl::detail {

class executor;

inline constexpr std::size_t max_batch_length = 64;

class recorded_batch {
 public:
  /// Recording takes as long as a hundred launches and destroying may block, so workers do both.
  static std::shared_ptr<recorded_batch> start_recording(const executor& device, std::span<saved_command> commands);

  recorded_batch(const executor& device, std::span<saved_command> commands);
  recorded_batch(const recorded_batch&) = delete;
  recorded_batch& operator=(const recorded_batch&) = delete;
  ~recorded_batch();

  bool is_recording() const { return state_.load(std::memory_order_acquire) == state::recording; }
  /// Brings the recording up to date and queues it. Returns false if nothing was queued.
  bool run(sickle_lane native, std::span<saved_command> commands);

 private:
  enum class state { recording, ready, broken };
  void record();
  bool update(std::span<saved_command> commands);

  const executor& device_;
  std::vector<saved_command> commands_;
  sickle_batch native_ = nullptr;
  std::atomic<state> state_{state::recording};
};

}  // namespace sycl::detail
