// The commands that DPC++'s extensions add to sycl::handler and sycl::queue.
#include <sycl/queue.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/memory/device_globals.hpp"
#include "runtime/scheduler/command_group.hpp"
#include "runtime/scheduler/native_command.hpp"

namespace sycl {

void handler::ext_oneapi_barrier() {
  detail::queue_state& queue = *state_->begin_action().queue;
  if (queue.is_in_order) return;
  detail::command_list<detail::command_ref> earlier;
  state_->make_barrier(queue.add_unfinished(earlier), true);
  for (const detail::command_ref& each : earlier) state_->depend_on(each.get());
}

void handler::ext_oneapi_barrier(const std::vector<event>& awaited) {
  const detail::queue_state& queue = *state_->begin_action().queue;
  depends_on(awaited);
  if (!queue.is_in_order && !awaited.empty()) state_->make_barrier(0, false);
}

void handler::make_task_native() {
  detail::command& next = state_->own_command();
  auto& task = std::get<detail::host_task_action>(next.action);
  // A backend's own memory object over a buffer can only be lent and taken back from the host.
  const bool may_lend =
      state_->has_accessors() && next.device->backend()->extension(SICKLE_EXTENSION_FOREIGN_MEMORY) != nullptr;
  task.awaits_native_work = true;
  if (may_lend || native_command_table(*next.device) == nullptr) return;
  // The function may call get_native on the queue, which could not expose the lane that it runs under.
  if (next.queue->is_in_order) next.queue->expose_lane();
  next.action = detail::native_action{task.run};
  next.runs_on_host = false;
}

detail::memory_box handler::box_of(const detail::device_global_place& variable, std::size_t bytes, std::size_t offset) {
  if (offset > variable.value_size || bytes > variable.value_size - offset)
    detail::fail(errc::invalid, "a copy of {} bytes at offset {} overruns a device_global of {} bytes", bytes, offset,
                 variable.value_size);
  const void* const copy = device_global_on(state_->device(), variable.object, variable.object_size);
  detail::memory_box box = box_of(static_cast<const char*>(copy) + variable.value_offset + offset, bytes);
  box.in_buffer = true;
  return box;
}

void handler::check_pitch(std::size_t pitch, std::size_t width) {
  if (pitch < width) detail::fail(errc::invalid, "rows of {} do not fit a pitch of {}", width, pitch);
}

void handler::ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                                  std::size_t source_pitch, std::size_t width, std::size_t height) {
  const auto rows = [&](const void* first, std::size_t pitch) {
    check_pitch(pitch, width);
    return detail::memory_box{first, {width, height, 1}, {pitch, pitch * height}, false};
  };
  copy_box(rows(destination, destination_pitch), rows(source, source_pitch));
}

event queue::ext_oneapi_submit_barrier() {
  return submit_after({}, [](handler& group) { group.ext_oneapi_barrier(); });
}

event queue::ext_oneapi_submit_barrier(const std::vector<event>& awaited) {
  return submit_after({}, [&](handler& group) { group.ext_oneapi_barrier(awaited); });
}

event queue::ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                                 std::size_t source_pitch, std::size_t width, std::size_t height,
                                 detail::event_span after) {
  return submit_after(after, [&](handler& group) {
    group.ext_oneapi_memcpy2d(destination, destination_pitch, source, source_pitch, width, height);
  });
}

}  // namespace sycl
