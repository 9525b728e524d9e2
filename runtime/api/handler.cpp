// sycl::handler, and what accessors ask of it.
#include <cstring>

#include <sycl/image_accessor.hpp>
#include <sycl/local_accessor.hpp>

#include "runtime/api/event.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/memory/copy_plan.hpp"
#include "runtime/memory/usm_table.hpp"
#include "runtime/scheduler/command_group.hpp"
#include "runtime/scheduler/perform.hpp"

namespace sycl {

void* detail::require(handler& group, const access_request& request, std::size_t bytes) {
  return state_access::of(group)->require(request, bytes);
}
void* detail::captured_address(command_group& group, const access_request& request) {
  return group.captured_address(request);
}
detail::local_request detail::reserve_local_memory(handler& group, const buffer_shape& shape) {
  return state_access::of(group)->reserve_local_memory(shape);
}
void detail::note_captured_local_memory(command_group& group) { group.note_captured_local_memory(); }
detail::stream_record* detail::attach_stream(handler& group, std::size_t capacity) {
  return state_access::of(group)->attach_stream(capacity);
}

const detail::specialization_entry* detail::captured_specializations() { return capturing_group->specializations(); }

handler& detail::for_images(handler& group, image_target where) {
  const device_state& device = state_access::of(group)->device().device();
  if (where == image_target::device && !device.has(aspect::image))
    fail(errc::feature_not_supported, "{} does not have aspect::image", device.label());
  return group;
}

void handler::use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle) {
  state_->use_bundle(detail::state_access::of(bundle));
}
void handler::set_value(const void* id, const void* value, std::size_t size) {
  state_->own_values().set(id, value, size);
}
const void* handler::find_value(const void* id) { return state_->own_values().find(id); }

void handler::depends_on(const event& dependency) { state_->depend_on(detail::command_of(dependency)); }

void handler::depends_on(const std::vector<event>& dependencies) {
  for (const event& dependency : dependencies) depends_on(dependency);
}

void handler::set_kernel(detail::kernel_record& record, const detail::launch_request& request,
                         const detail::closure_type& type, void* maker) {
  state_->set_kernel(record, request, type, maker);
}

void handler::forbid_local_memory() { state_->forbid_local_memory(); }

bool handler::prepare_host_task(bool takes_handle) {
  // With no interop_handle, a task can only mean to use its accessors on the host, whatever their target.
  if (!takes_handle) state_->move_to_host(nullptr);
  return state_->rebinds_accessors();
}

void handler::set_host_task(const detail::closure_type& type, void* maker, void (*run)(void*, interop_handle)) {
  state_->set_host_task(type, maker, {run});
}

void handler::memcpy(void* destination, const void* source, std::size_t bytes) {
  copy_box(box_of(destination, bytes), box_of(source, bytes));
}

void handler::copy_box(const detail::memory_box& destination, const detail::memory_box& source) {
  detail::command& next = state_->begin_action();
  if (byte_count(destination) < byte_count(source))
    detail::fail(errc::invalid, "cannot copy an accessor of {} bytes to one of {}", byte_count(source),
                 byte_count(destination));
  if (byte_count(source) == 0) return;

  const auto kind_of = [&](const detail::memory_box& box) -> sickle_memory_kind {
    return box.in_buffer ? SICKLE_MEMORY_DEVICE : memory_kind_for(*next.device, box.first, byte_count(box));
  };
  set_copy(next, box_copy(destination, kind_of(destination), source, kind_of(source)));
}

void handler::fill_small(void* first, const void* value, std::size_t size, std::size_t count) {
  detail::command& next = state_->begin_action();
  if (count == 0) return;
  memory_kind_for(*next.device, first, size * count);
  sickle_fill fill{sizeof(sickle_fill), first, count, static_cast<std::uint32_t>(size), 0};
  std::memcpy(&fill.value, value, size);
  next.action = detail::fill_action{fill};
}

void handler::prefetch(const void* address, std::size_t bytes) {
  detail::command& next = state_->begin_action();
  if (bytes != 0 && next.device->prefetcher() != nullptr &&
      memory_kind_for(*next.device, address, bytes) == SICKLE_MEMORY_SHARED)
    next.action = detail::prefetch_action{address, bytes};
}

/// No backend defines any advice, and the spec lets all of it be ignored.
void handler::mem_advise(const void* /*address*/, std::size_t /*bytes*/, int /*advice*/) { state_->begin_action(); }

void handler::update_host(const detail::access_request& request) {
  state_->begin_action();
  state_->move_to_host(request.root);
}

void handler::keep_alive(const std::shared_ptr<const void>& owner) { state_->keep_alive(owner); }

}  // namespace sycl
