#include "runtime/scheduler/perform.hpp"

#include <cstring>

#include <sycl/handler.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/memory/shared_results.hpp"
#include "runtime/scheduler/native_command.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

/// More calls than this for one command would upset the count of what a lane has in flight.
constexpr std::size_t lane_region_limit = 2;

bool is_host_to_host(const sickle_copy& region) {
  return region.source_kind == SICKLE_MEMORY_PAGEABLE && region.destination_kind == SICKLE_MEMORY_PAGEABLE;
}

bool may_block(const sickle_copy& region, const sickle_device_info& info) {
  if (region.destination_kind == SICKLE_MEMORY_PAGEABLE) return true;
  if (region.source_kind != SICKLE_MEMORY_PAGEABLE) return false;
  return region.destination_kind != SICKLE_MEMORY_DEVICE || region.extent[1] * region.extent[2] != 1 ||
         region.extent[0] > info.pageable_upload_limit;
}

void copy_on_host(const sickle_copy& region) {
  for (std::uint64_t slice = 0; slice < region.extent[2]; ++slice)
    for (std::uint64_t row = 0; row < region.extent[1]; ++row) {
      const auto offset = [&](const std::uint64_t (&pitch)[2]) { return row * pitch[0] + slice * pitch[1]; };
      std::memcpy(static_cast<char*>(region.destination) + offset(region.destination_pitch),
                  static_cast<const char*>(region.source) + offset(region.source_pitch), region.extent[0]);
    }
}

struct lane_performer {
  command& next;
  lane& chosen;
  const plugin& backend = next.device->backend();

  sickle_mark mark() const { return next.times ? next.times->add_mark() : nullptr; }

  void operator()(const launch_action& action) const {
    const launch_geometry& geometry = action.geometry;
    const loaded_kernel& kernel = *action.kernel;
    shared_results::note_launch(geometry, next.function);
    auto* const plan = geometry.has_plan ? static_cast<launch_plan*>(next.function.data()) : nullptr;
    if (plan != nullptr) {
      plan->chunk = geometry.chunk;
      plan->scratch = geometry.scratch_size == 0 ? nullptr : chosen.scratch();
    }
    sickle_launch launch{.size = sizeof(sickle_launch),
                         .kernel = kernel.native,
                         .group_count = {},
                         .local_size = {geometry.local_size[0], geometry.local_size[1], geometry.local_size[2]},
                         .sub_group_size = kernel.sub_group_size,
                         .local_memory_size = action.local_memory_size,
                         .closure = next.function.data(),
                         .closure_size = static_cast<std::uint32_t>(next.function.type().size),
                         .closure_alignment = static_cast<std::uint32_t>(next.function.type().alignment),
                         .pointer_offsets = kernel.pointer_offsets.data(),
                         .pointer_count = static_cast<std::uint32_t>(kernel.pointer_offsets.size())};

    for_each_slice(geometry, kernel.limits, [&](const group_slice& slice) {
      for (int axis = 0; axis < 3; ++axis) {
        launch.group_count[axis] = slice.count[axis];
        if (plan != nullptr) plan->origin[axis] = slice.first[axis] * geometry.local_size[axis];
      }
      if (chosen.hold(launch)) return;
      const sickle_status status = backend->launch(chosen.native(), &launch, mark());
      if (status != SICKLE_OK) backend.raise(status, text("launch {}", kernel.name));
    });
  }

  void operator()(const copy_action& action) const {
    if (action.bounced_source != nullptr)
      std::memcpy(const_cast<void*>(action.regions.front().source), action.bounced_source,
                  action.regions.front().extent[0]);
    for (const sickle_copy& region : action.regions)
      if (!chosen.hold(region)) backend.check(backend->copy(chosen.native(), &region, mark()), "copy");
  }

  void operator()(const fill_action& action) const {
    if (!chosen.hold(action.fill)) backend.check(backend->fill(chosen.native(), &action.fill, mark()), "fill");
  }

  void operator()(const prefetch_action& action) const {
    backend.check(next.device->prefetcher()->prefetch(chosen.native(), action.address, action.size, mark()),
                  "prefetch");
  }

  void operator()(const foreign_action& action) const { action.queue(chosen.native(), mark()); }
  void operator()(const native_action& /*action*/) const { perform_native(next, chosen); }

  void operator()(const auto& /*nothing for a lane*/) const {
    if (next.times) backend.check(backend->record(chosen.native(), mark()), "time a command");
  }
};

}  // namespace

void perform_on_lane(command& next, lane& chosen) { std::visit(lane_performer{next, chosen}, next.action); }

void perform_on_host(command& next) {
  if (const auto* const task = std::get_if<host_task_action>(&next.action)) {
    const auto reclaim = [](const host_task_action* ended) { ended->lent.clear(); };
    const std::unique_ptr<const host_task_action, decltype(reclaim)> running{task};
    task->run(next.function.data(), state_access::make<interop_handle>(&next));
    if (task->awaits_native_work) next.queue->finish_native_work();
  } else if (const auto* const copies = std::get_if<copy_action>(&next.action)) {
    if (next.queue) next.queue->finish_native_work();
    if (is_host_to_host(copies->regions.front())) {
      std::ranges::for_each(copies->regions, copy_on_host);
    } else {
      next.device->copy_now(*copies);
    }
  } else if (auto* const chore = std::get_if<housekeeping_action>(&next.action)) {
    std::exchange(chore->run, {})();
  }
}

void set_copy(command& next, copy_action copies) {
  next.runs_on_host =
      next.device == nullptr ||
      (!next.device->device().can(SICKLE_HAS_SYSTEM_MEMORY) &&
       (copies.regions.size() > lane_region_limit || may_block(copies.regions.front(), next.device->info())));
  next.action = std::move(copies);
}

}  // namespace sycl::detail
