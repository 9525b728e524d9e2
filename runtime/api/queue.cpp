// sycl::queue.
#include <sycl/queue.hpp>

#include "runtime/api/event.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/scheduler/command_group.hpp"

namespace sycl {

using detail::state_access;

namespace {

std::shared_ptr<detail::queue_handle> make_state(const context& owner, const device& target,
                                                 const async_handler& handler, const property_list& properties) {
  const detail::device_state& device = *state_access::of(target);
  if (!state_access::of(owner)->contains(device))
    detail::fail(errc::invalid, "cannot make a queue for {} in a context that does not hold it", device.label());
  if (properties.has_property<property::queue::enable_profiling>() && !device.has(aspect::queue_profiling))
    detail::fail(errc::feature_not_supported, "{} cannot profile commands", device.label());
  return std::make_shared<detail::queue_handle>(
      new detail::queue_state{state_access::of(owner), device, handler, properties});
}

}  // namespace

detail::event_span::event_span(const std::vector<event>& events) : first_(events.data()), count_(events.size()) {}

queue::queue(const property_list& properties) : queue(device{}, properties) {}
queue::queue(const async_handler& handler, const property_list& properties) : queue(device{}, handler, properties) {}
queue::queue(const device& target, const property_list& properties) : queue(target, async_handler{}, properties) {}
queue::queue(const device& target, const async_handler& handler, const property_list& properties)
    : queue(target.get_platform().khr_get_default_context(), target, handler, properties) {}
queue::queue(const context& owner, const device& target, const property_list& properties)
    : queue(owner, target, async_handler{}, properties) {}
queue::queue(const context& owner, const device& target, const async_handler& handler, const property_list& properties)
    : handle(make_state(owner, target, handler, properties)) {}

backend queue::get_backend() const noexcept { return state_->state->device.backend().id(); }
context queue::get_context() const { return state_access::make<context>(state_->state->context); }
device queue::get_device() const { return state_access::make<device>(&state_->state->device.device()); }
const property_list& queue::properties() const { return state_->state->properties; }

template <typename Param>
typename Param::return_type queue::get_info() const {
  if constexpr (std::is_same_v<Param, info::queue::context>) {
    return get_context();
  } else {
    return get_device();
  }
}
template context queue::get_info<info::queue::context>() const;
template device queue::get_info<info::queue::device>() const;

event queue::submit_erased(detail::event_span after, void (*call)(void*, handler&), void* function) const {
  const detail::observed_call call_of_program{detail::call_kind::submit};
  detail::command_group group{state_->state};
  for (const event& dependency : after) group.depend_on(detail::command_of(dependency));
  auto collector = state_access::make<handler>(group);
  call(function, collector);
  return state_access::make<event>(group.commit().detach());
}

void queue::wait() const {
  if (state_->state->is_recording())
    detail::fail(errc::invalid, "cannot wait for a queue that is recording a command graph; call end_recording first");
  const detail::observed_call call{detail::call_kind::wait_for_queue, state_->state.get()};
  state_->state->wait();
}

bool queue::khr_empty() const {
  if (!state_->state->is_idle()) return false;
  const detail::observed_call call{detail::call_kind::wait_for_queue, state_->state.get()};
  return true;
}

void queue::throw_asynchronous() const { state_->state->deliver_errors_with_upstream(); }

void queue::wait_and_throw() const {
  wait();
  throw_asynchronous();
}

event queue::memcpy(void* destination, const void* source, std::size_t bytes, detail::event_span after) {
  return submit_after(after, [&](handler& group) { group.memcpy(destination, source, bytes); });
}
event queue::memset(void* destination, int value, std::size_t bytes, detail::event_span after) {
  return submit_after(after, [&](handler& group) { group.memset(destination, value, bytes); });
}
event queue::prefetch(const void* address, std::size_t bytes, detail::event_span after) {
  return submit_after(after, [&](handler& group) { group.prefetch(address, bytes); });
}
event queue::mem_advise(const void* address, std::size_t bytes, int advice, detail::event_span after) {
  return submit_after(after, [&](handler& group) { group.mem_advise(address, bytes, advice); });
}

}  // namespace sycl
