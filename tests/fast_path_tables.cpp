#include "fast_path_tables.hpp"

#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

fast_path_counts sickle_test_fast_paths;

namespace {

const sickle_plugin* queueing;
fast_path_counts& counts = sickle_test_fast_paths;

struct recorded_command {
  explicit recorded_command(const sickle_batch_command& command) {
    if (command.copy != nullptr) copy = *command.copy;
    if (command.fill != nullptr) fill = *command.fill;
    if (command.launch == nullptr) return;
    launch = *command.launch;
    const auto* const bytes = static_cast<const char*>(launch->closure);
    closure.assign(bytes, bytes + launch->closure_size);
  }

  sickle_status queue(sickle_lane lane) {
    if (copy) return queueing->copy(lane, &*copy, nullptr);
    if (fill) return queueing->fill(lane, &*fill, nullptr);
    if (!launch) return SICKLE_INVALID_ARGUMENT;
    launch->closure = closure.data();
    return queueing->launch(lane, &*launch, nullptr);
  }

  std::optional<sickle_launch> launch;
  std::optional<sickle_copy> copy;
  std::optional<sickle_fill> fill;
  std::vector<char> closure;
};

}  // namespace

struct sickle_batch_t {
  std::vector<recorded_command> commands;
};

namespace {

sickle_status create(sickle_context /*context*/, sickle_device /*device*/, const sickle_batch_command* const* commands,
                     std::uint32_t count, sickle_batch* batch) {
  *batch = new sickle_batch_t;
  for (std::uint32_t index = 0; index < count; ++index) (*batch)->commands.emplace_back(*commands[index]);
  ++counts.batches_alive;
  return SICKLE_OK;
}

sickle_status update(sickle_batch batch, std::uint32_t index, const sickle_batch_command* command) {
  if (counts.refuses_updates) return SICKLE_UNSUPPORTED;
  batch->commands.at(index) = recorded_command{*command};
  ++counts.batch_updates;
  return SICKLE_OK;
}

sickle_status run(sickle_lane lane, sickle_batch batch) {
  for (recorded_command& command : batch->commands)
    if (command.queue(lane) != SICKLE_OK) std::abort();  // The interface asks for all or none.
  ++counts.batch_runs;
  return SICKLE_OK;
}

sickle_status destroy(sickle_batch batch) {
  delete batch;
  --counts.batches_alive;
  return SICKLE_OK;
}

sickle_status is_ordinary_memory(sickle_device /*device*/, const void* /*pointer*/, std::uint32_t* answer) {
  *answer = 1;
  return SICKLE_OK;
}

sickle_status keep_on_host(sickle_device /*device*/, const void* pointer, std::uint64_t size, std::uint32_t keep) {
  constexpr long page_size = 4096;
  if (reinterpret_cast<std::uintptr_t>(pointer) % page_size != 0 || size % page_size != 0) std::abort();
  counts.pages_on_host += (keep != 0 ? 1 : -1) * static_cast<long>(size) / page_size;
  return SICKLE_OK;
}

}  // namespace

const void* fast_path_table(const sickle_plugin& plugin, const char* name) {
  static constexpr sickle_batch_extension batches{sizeof batches, create, update, run, destroy};
  static constexpr sickle_staging_extension staging{sizeof staging, is_ordinary_memory};
  static constexpr sickle_placement_extension placement{sizeof placement, keep_on_host};
  [[maybe_unused]] static const auto* const once = queueing = &plugin;

  const std::string_view wanted = name;
  if (wanted == SICKLE_EXTENSION_BATCHES) return &batches;
  if (wanted == SICKLE_EXTENSION_STAGING) return &staging;
  return wanted == SICKLE_EXTENSION_PLACEMENT ? &placement : nullptr;
}
