// sycl::event. A default-constructed one names no command, and is complete.
#include "runtime/api/event.hpp"

#include <sycl/platform.hpp>

#include "runtime/api/unique_number.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl {

using detail::command;
using detail::command_of;

event::event() noexcept : handle(reinterpret_cast<command*>(detail::unique_number() << 1 | 1)) {}

event::event(const event& other) noexcept : handle(other.state_) {
  if (command_of(*this) == nullptr) return;
  intrusive_ptr_add_ref(state_);
  state_->event_count.fetch_add(1, std::memory_order_relaxed);
}

event::~event() {
  if (command_of(*this) == nullptr) return;
  // Nobody can be copying the only event, so the usual case needs no atomic update.
  if (state_->event_count.load(std::memory_order_relaxed) == 1) {
    state_->event_count.store(0, std::memory_order_relaxed);
  } else {
    state_->event_count.fetch_sub(1, std::memory_order_relaxed);
  }
  intrusive_ptr_release(state_);
}

backend event::get_backend() const noexcept {
  return command_of(*this) != nullptr ? state_->queue->device.backend().id() : platform{}.get_backend();
}

std::vector<event> event::get_wait_list() const {
  std::vector<event> events;
  if (command_of(*this) == nullptr) return events;
  for (detail::command_ref& predecessor : unfinished_predecessors(*state_)) {
    if (!predecessor->queue) continue;
    predecessor->event_count.fetch_add(1, std::memory_order_relaxed);
    events.push_back(detail::state_access::make<event>(predecessor.detach()));
  }
  return events;
}

void event::wait() const {
  if (command_of(*this) == nullptr) return;
  if (state_->is_recorded)
    detail::fail(errc::invalid, "cannot wait for a recorded command; wait for its graph's submission");
  const detail::observed_call call{detail::call_kind::wait_for_command, reinterpret_cast<const void*>(state_->number)};
  wait_for(*state_);
}

void event::wait(const std::vector<event>& events) {
  for (const event& each : events) each.wait();
}

void event::wait_and_throw() const {
  wait();
  if (command_of(*this) == nullptr) return;
  state_->queue->deliver_errors();
  if (state_->trouble)
    for (const detail::queued_error& upstream : state_->trouble->errors) upstream.queue->deliver_errors();
}

void event::wait_and_throw(const std::vector<event>& events) {
  wait(events);
  for (const event& each : events) each.wait_and_throw();
}

template <typename Param>
typename Param::return_type event::get_info() const {
  if (command_of(*this) == nullptr || check_complete(*state_)) {
    wait();  // It returns at once, and tells an observer that the program knows.
    return info::event_command_status::complete;
  }
  // A lane does not say when a command starts, but the first that it has not finished is as good as running.
  const bool is_running = state_->current_phase() == command::phase::issued
                              ? state_->assigned_lane->has_reached(state_->position - 1)
                              : state_->is_running.load(std::memory_order_relaxed);
  return is_running ? info::event_command_status::running : info::event_command_status::submitted;
}
template info::event_command_status event::get_info<info::event::command_execution_status>() const;

template <typename Param>
typename Param::return_type event::get_profiling_info() const {
  if (command_of(*this) == nullptr || !state_->times || !state_->queue->is_profiled)
    detail::fail(errc::invalid, "get_profiling_info needs an event of a queue with property::queue::enable_profiling");
  if (std::is_same_v<Param, info::event_profiling::command_submit>) return state_->times->submitted;
  wait();
  const auto [start, end] = state_->times->span();
  return std::is_same_v<Param, info::event_profiling::command_start> ? start : end;
}
template std::uint64_t event::get_profiling_info<info::event_profiling::command_submit>() const;
template std::uint64_t event::get_profiling_info<info::event_profiling::command_start>() const;
template std::uint64_t event::get_profiling_info<info::event_profiling::command_end>() const;

}  // namespace sycl
