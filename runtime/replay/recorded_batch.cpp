#include "runtime/replay/recorded_batch.hpp"

#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {

std::shared_ptr<recorded_batch> recorded_batch::start_recording(const executor& device,
                                                                std::span<saved_command> commands) {
  auto batch = std::make_shared<recorded_batch>(device, commands);
  worker_pool::get().post([batch] { batch->record(); });
  return batch;
}

recorded_batch::recorded_batch(const executor& device, std::span<saved_command> commands)
    : device_(device), commands_(commands.begin(), commands.end()) {}

recorded_batch::~recorded_batch() {
  if (native_ == nullptr) return;
  try {
    worker_pool::get().post([destroy = device_.batches()->destroy, native = native_] { destroy(native); });
  } catch (const std::exception&) {
    device_.batches()->destroy(native_);
  }
}

void recorded_batch::record() {
  std::array<sickle_batch_command, max_batch_length> views{};
  std::array<const sickle_batch_command*, max_batch_length> list{};
  for (std::size_t index = 0; index < commands_.size(); ++index) {
    views[index] = commands_[index].view();
    list[index] = &views[index];
  }
  sickle_batch made = nullptr;
  const bool has_worked = device_.batches()->create(device_.context(), device_.device().handle, list.data(),
                                                    commands_.size(), &made) == SICKLE_OK;
  if (has_worked) native_ = made;
  state_.store(has_worked ? state::ready : state::broken, std::memory_order_release);
}

bool recorded_batch::run(sickle_lane native, std::span<saved_command> commands) {
  if (state_.load(std::memory_order_acquire) != state::ready) return false;
  if (!std::ranges::equal(commands, commands_, &saved_command::is_alike)) return false;
  if (update(commands) && device_.batches()->run(native, native_) == SICKLE_OK) return true;
  state_.store(state::broken, std::memory_order_relaxed);
  return false;
}

bool recorded_batch::update(std::span<saved_command> commands) {
  for (std::size_t index = 0; index < commands.size(); ++index) {
    if (commands[index].has_arguments_of(commands_[index])) continue;
    const sickle_batch_command changed = commands[index].view();
    if (device_.batches()->update(native_, index, &changed) != SICKLE_OK) return false;
    commands_[index] = commands[index];  // Their closures are of one size, so this does not allocate.
  }
  return true;
}

}  // namespace sycl::detail
