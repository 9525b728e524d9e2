#include "runtime/memory/bounce_buffer.hpp"

#include <bit>

#include "runtime/memory/copy_plan.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t unit_size = 32 << 10;
constexpr std::size_t unit_count = 64;

}  // namespace

bool can_stage(const executor& device, const sickle_copy& region) {
  const bool uploads = region.destination_kind == SICKLE_MEMORY_DEVICE;
  const auto [device_side, host_side] = uploads ? std::pair{region.destination_kind, region.source_kind}
                                                : std::pair{region.source_kind, region.destination_kind};
  if (device.staging() == nullptr || device_side != SICKLE_MEMORY_DEVICE || host_side != SICKLE_MEMORY_PAGEABLE ||
      region.extent[1] * region.extent[2] != 1)
    return false;
  std::uint32_t is_ordinary = 0;
  const sickle_status status = device.staging()->is_ordinary_memory(
      device.device().handle, uploads ? region.source : region.destination, &is_ordinary);
  return status == SICKLE_OK && is_ordinary != 0;
}

class bounce_buffer::lease {
 public:
  explicit lease(bounce_buffer& owner) : owner_(owner) {}
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease() { owner_.free_units_.fetch_or(units, std::memory_order_release); }

  std::byte* address() const { return owner_.memory_ + std::countr_zero(units) * unit_size; }

  std::uint64_t units = 0;
  std::shared_ptr<const void> displaced;  ///< What the command kept alive before it kept this.

 private:
  bounce_buffer& owner_;
};

void bounce_buffer::pin(executor& device) {
  if (device.staging() == nullptr) return;
  void* memory = nullptr;
  if (device.backend()->allocate(device.context(), device.device().handle, SICKLE_MEMORY_HOST, unit_size * unit_count,
                                 memory_pool::alignment, &memory) != SICKLE_OK)
    return;
  memory_ = static_cast<std::byte*>(memory);
  free_units_.store(~std::uint64_t{0}, std::memory_order_release);
}

std::shared_ptr<bounce_buffer::lease> bounce_buffer::take(std::size_t size) {
  auto taken = std::make_shared<lease>(*this);
  const std::size_t count = (size + unit_size - 1) / unit_size;
  for (std::uint64_t free = free_units_.load(std::memory_order_relaxed);;) {
    std::uint64_t starts = free;
    for (std::size_t unit = 1; unit < count; ++unit) starts &= free >> unit;
    if (starts == 0) return nullptr;
    const std::uint64_t units = ((std::uint64_t{1} << count) - 1) << std::countr_zero(starts);
    if (free_units_.compare_exchange_weak(free, free & ~units, std::memory_order_acquire)) {
      taken->units = units;
      return taken;
    }
  }
}

command_ref bounce_buffer::reroute(command& copy) noexcept try {
  auto& action = std::get<copy_action>(copy.action);
  sickle_copy& region = action.regions.front();
  const std::size_t size = region.extent[0];
  // A worker orders a copy behind the program's native work, and times the whole of it.
  const bool needs_worker = copy.times || (copy.queue && copy.queue->is_exposed());
  if (needs_worker || action.regions.size() != 1 || size > max_copy_size || !can_stage(*copy.device, region)) return {};
  const std::shared_ptr<lease> room = take(size);
  if (!room) return {};

  command_ref fetch;
  if (region.destination_kind == SICKLE_MEMORY_DEVICE) {
    action.bounced_source = std::exchange(region.source, room->address());
    region.source_kind = SICKLE_MEMORY_HOST;
    copy.runs_on_host = false;
  } else {
    fetch = command::make(copy.device, copy.queue);
    fetch->action = contiguous_copy(room->address(), SICKLE_MEMORY_HOST, region.source, SICKLE_MEMORY_DEVICE, size);
    fetch->assigned_lane = copy.assigned_lane;
    fetch->predecessors = std::exchange(copy.predecessors, {fetch});
    fetch->source_count = std::exchange(copy.source_count, 1);
    region.source = action.bounced_source = room->address();
    region.source_kind = SICKLE_MEMORY_PAGEABLE;
  }
  room->displaced = std::exchange(copy.kept_alive, room);
  return fetch;
} catch (const std::exception&) {
  return {};
}

}  // namespace sycl::detail
