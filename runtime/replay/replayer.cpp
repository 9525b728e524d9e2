#include "runtime/replay/replayer.hpp"

#include "runtime/replay/hold_timer.hpp"
#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {
namespace {

using verdict = run_history::verdict;

/// Larger commands outlast the call that queues them, so the device is never left waiting for the next.
constexpr std::uint64_t small_groups_per_unit = 128;
constexpr std::uint64_t small_byte_count = 4 << 20;
/// About what a driver takes to queue one command, in nanoseconds.
constexpr std::uint64_t call_time = 3000;

constexpr replay_key copy_key = 1, first_fill_key = 2;

replay_key key_of_action(const launch_action& launch) {
  const auto& [x, y, z] = launch.geometry.group_count;
  const launch_limits& limits = launch.kernel->limits;
  const std::uint64_t most = limits.compute_units * small_groups_per_unit;
  if (std::max({x, y, z}) > most || x * y * z > most) return 0;
  int slices = 0;
  for_each_slice(launch.geometry, limits, [&](const group_slice& /*slice*/) { ++slices; });
  return slices == 1 ? reinterpret_cast<replay_key>(launch.kernel) : 0;
}

replay_key key_of_action(const copy_action& copy) {
  const sickle_copy& region = copy.regions.front();
  const bool is_small_row =
      copy.regions.size() == 1 && region.extent[1] * region.extent[2] == 1 && region.extent[0] <= small_byte_count;
  return is_small_row && region.source_kind == SICKLE_MEMORY_DEVICE && region.destination_kind == SICKLE_MEMORY_DEVICE
             ? copy_key
             : 0;
}

replay_key key_of_action(const fill_action& action) {
  return action.fill.count <= small_byte_count / action.fill.element_size ? first_fill_key + action.fill.element_size
                                                                          : 0;
}

replay_key key_of_action(const auto& /*any other*/) { return 0; }

}  // namespace

std::size_t replayer::max_run_length(const executor& device) {
  if (device.batches() == nullptr) return 0;
  const std::size_t depth = device.info().lane_depth;
  const std::size_t length = depth == 0 ? max_batch_length : std::min(depth / 4, max_batch_length);
  return length < 2 ? 0 : length;
}

replay_key replayer::key_of(const command& next) {
  return next.times ? 0 : std::visit([](const auto& action) { return key_of_action(action); }, next.action);
}

replayer::replayer(const executor& device, lane& owner)
    : device_(device), owner_(owner), history_(max_run_length(device)), calls_(max_run_length(device)) {
  hold_timer::get();  // Starting its thread now costs nothing beside starting the device.
}

bool replayer::admit(replay_key key, bool is_known_to_repeat) {
  try {
    is_passing_ = !history_.add(key, is_known_to_repeat) || is_passing_;
    if (is_passing_ || held_count_ != 0) return !is_passing_;
    if (!is_timed_) hold_timer::get().add(owner_);
    is_timed_ = true;
  } catch (const std::exception&) {
    is_passing_ = true;
    return false;
  }
  held_since_.store(timestamp());
  is_passing_ = !hold_timer::get().is_watching();
  if (is_passing_) held_since_.store(0);
  return !is_passing_;
}

bool replayer::run_batch(sickle_lane native) {
  const std::optional<std::size_t> number = history_.held_run();
  if (!number) return false;
  try {
    if (*number >= batches_.size()) batches_.resize(*number + 1);
    if (!batches_[*number]) batches_[*number] = recorded_batch::start_recording(device_, held());
  } catch (const std::exception&) {
    return false;
  }
  recorded_batch& batch = *batches_[*number];
  if (batch.is_recording()) {
    batch_verdict_ = verdict::neutral;
  } else if (batch.run(native, held())) {
    batch_verdict_ = verdict::paid;
  }
  return batch_verdict_ == verdict::paid;
}

void replayer::let_go(bool stream_goes_on) {
  const std::uint64_t since = held_since_.load(std::memory_order_relaxed);
  // Without holding, the device would have started on the run, and the host would have paid for each call.
  const bool was_late = !stream_goes_on && timestamp() - since > (held_count_ + 1) * call_time;
  verdict_ = was_late ? verdict::wasted : batch_verdict_;
  batch_verdict_ = verdict::wasted;
  is_passing_ = true;
  held_count_ = 0;
  held_since_.store(0, std::memory_order_relaxed);
}

void replayer::end_run() noexcept {
  is_passing_ = false;
  if (history_.end(std::exchange(verdict_, verdict::neutral))) batches_.clear();
}

}  // namespace sycl::detail
