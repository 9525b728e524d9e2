// Native handles.
#include <thread>

#include <sycl/queue.hpp>

#include "runtime/api/event.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl {
namespace detail {
namespace {

template <typename Function, typename... Arguments>
std::uintptr_t ask(backend expected, const plugin& actual, Function sickle_native_extension::* function,
                   Arguments... arguments) {
  check_backend(expected, actual.id());
  const auto* const table = actual.extension<sickle_native_extension>(SICKLE_EXTENSION_NATIVE);
  if (table == nullptr) fail(errc::feature_not_supported, "the {} backend has no native handles", actual.name());
  std::uintptr_t native = 0;
  actual.check((table->*function)(arguments..., &native), "give a native handle");
  return native;
}

std::uintptr_t native_device_of(backend expected, const device_state& device) {
  return ask(expected, device.backend(), &sickle_native_extension::device, device.handle);
}

std::uintptr_t native_context_of(backend expected, const executor& device) {
  return ask(expected, device.backend(), &sickle_native_extension::context, device.context(), device.device().handle);
}

std::uintptr_t native_queue_of(backend expected, queue_state& queue) {
  check_backend(expected, queue.device.backend().id());
  return ask(expected, queue.device.backend(), &sickle_native_extension::lane, queue.expose_lane().native());
}

using exchange = sickle_native_exchange_extension;

template <typename Function>
Function optional_function(const plugin& backend, Function exchange::* function) {
  const auto* const table = backend.extension<exchange>(SICKLE_EXTENSION_NATIVE_EXCHANGE);
  return table != nullptr ? table->*function : nullptr;
}

/// `attempt` completes "cannot ...".
template <typename Function>
Function required_function(backend expected, const plugin& actual, Function exchange::* function, const char* attempt) {
  check_backend(expected, actual.id());
  const Function found = optional_function(actual, function);
  if (found == nullptr) fail(errc::feature_not_supported, "the {} backend cannot {}", actual.name(), attempt);
  return found;
}

template <typename Function, typename... Arguments>
void call(backend expected, const plugin& actual, Function exchange::* function, const char* attempt,
          Arguments... arguments) {
  actual.check(required_function(expected, actual, function, attempt)(arguments...), attempt);
}

std::vector<device> devices_of(backend which) {
  std::vector<device> devices = device::get_devices();
  std::erase_if(devices, [&](const device& each) { return each.get_backend() != which; });
  if (devices.empty()) fail(errc::backend_mismatch, "a native handle was given for a backend that has no device here");
  return devices;
}

/// The first of the backend's devices for which `object_of` has this native handle.
template <typename ObjectOf>
auto find_by_handle(backend which, std::uintptr_t native, const char* noun, ObjectOf object_of) {
  for (const device& each : devices_of(which))
    if (auto object = object_of(each); native_handle(which, object) == native) return object;
  fail(errc::invalid, "no {} that SYCL may use has this native handle", noun);
}

context context_over(backend_context& shared, const async_handler& handler) {
  return state_access::make<context>(
      std::make_shared<context_state>(shared.devices(), shared, handler, property_list{}));
}

}  // namespace

void check_backend(backend expected, backend actual) {
  if (expected != actual)
    fail(errc::backend_mismatch, "an object of the {} backend was taken for another backend's",
         ext::sickle::backend_name(actual));
}

std::uintptr_t native_handle(backend expected, const device& object) {
  return native_device_of(expected, *state_access::of(object));
}

std::uintptr_t native_handle(backend expected, const context& object) {
  return native_context_of(expected, state_access::of(object)->first_executor());
}

std::uintptr_t native_handle(backend expected, const queue& object) {
  return native_queue_of(expected, *state_access::of(object)->state);
}

std::uintptr_t native_handle(backend expected, const platform& object) {
  const platform_state& state = *state_access::of(object);
  std::uintptr_t native = 0;
  call(expected, *state.backend, &exchange::platform, "give a native platform", state.devices.front()->handle, &native);
  return native;
}

std::uintptr_t native_handle(backend expected, const event& object) {
  check_backend(expected, object.get_backend());
  command* const named = command_of(object);
  if (named == nullptr) return 0;
  const executor& device = named->queue->device;
  const auto give = required_function(expected, device.backend(), &exchange::mark, "give a native event");
  static std::mutex mutex;
  std::unique_lock lock{mutex};
  if (!named->exported) {
    lock.unlock();
    named->wait_while_held();
    lock.lock();
  }
  if (!named->exported) {
    named->exported = std::make_unique<native_mark>(device, device.make_mark(0));
    if (!named->is_known_complete()) named->assigned_lane->record_for_program(named->exported->native);
  }
  std::uintptr_t native = 0;
  device.backend().check(give(named->exported->native, &native), "give a native event");
  return native;
}

platform adopt_platform(backend which, std::uintptr_t native) {
  return find_by_handle(which, native, "platform", [](const device& each) { return each.get_platform(); });
}

device adopt_device(backend which, std::uintptr_t native) {
  return find_by_handle(which, native, "device", [](const device& each) { return each; });
}

context adopt_context(backend which, std::uintptr_t native, const async_handler& handler) {
  const std::vector<device> allowed = devices_of(which);
  for (backend_context* shared : backend_context::all()) {
    const device_state& first = *shared->devices().front();
    if (first.backend().id() == which && native_context_of(which, shared->executor_for(first)) == native)
      return context_over(*shared, handler);
  }
  const plugin& backend = state_access::of(allowed.front())->backend();
  const auto adopt = optional_function(backend, &exchange::adopt_context);
  if (adopt == nullptr)
    return find_by_handle(which, native, "context", [&](const device& each) { return context{each, handler}; });

  sickle_context adopted = nullptr;
  const sickle_device* handles = nullptr;
  std::uint32_t count = 0;
  backend.check(adopt(native, &adopted, &handles, &count), "adopt a native context");
  std::vector<const device_state*> members;
  for (const device& each : allowed)
    if (std::count(handles, handles + count, state_access::of(each)->handle) != 0)
      members.push_back(state_access::of(each));
  if (members.empty()) {
    backend->context_destroy(adopted);
    fail(errc::invalid, "the native context has no device that SYCL may use");
  }
  return context_over(backend_context::adopt(adopted, members), handler);
}

queue adopt_queue(backend which, std::uintptr_t native, const context& owner, const async_handler& handler) {
  const std::shared_ptr<context_state>& context = state_access::of(owner);
  const plugin& backend = context->devices.front()->backend();
  const auto adopt = required_function(which, backend, &exchange::adopt_lane, "adopt a native queue");
  sickle_status status = SICKLE_INVALID_ARGUMENT;
  for (const device_state* device : context->devices) {
    executor& runner = context->backend.executor_for(*device);
    sickle_lane adopted = nullptr;
    status = adopt(runner.context(), device->handle, native, &adopted);
    if (status == SICKLE_OK)
      return state_access::make<queue>(std::make_shared<queue_handle>(
          new queue_state{context, *device, handler, property::queue::in_order{}, &runner.adopt_lane(adopted)}));
    if (status != SICKLE_INVALID_ARGUMENT) break;
  }
  throw backend.error(status, "adopt a native queue");
}

event adopt_event(backend which, std::uintptr_t native, const context& owner) {
  const queue home{owner, owner.get_devices().front()};
  const queue_ref& state = state_access::of(home)->state;
  executor& device = state->device;
  sickle_mark adopted = nullptr;
  call(which, device.backend(), &exchange::adopt_mark, "adopt a native event", device.context(), device.device().handle,
       native, &adopted);

  command_ref waiter = command::make(&device, state);
  waiter->exported = std::make_unique<native_mark>(device, adopted);
  // Not on a worker, which the program's exit waits for: nothing says that the event ever completes.
  const auto wait = [waiter, &backend = device.backend(), adopted] {
    if (const sickle_status status = backend->mark_wait(adopted); status != SICKLE_OK)
      report_failure(*waiter, std::make_exception_ptr(backend.error(status, "wait for a native event")));
    finish(*waiter);
  };
  if (device.backend()->mark_query(adopted) == SICKLE_NOT_READY) {
    std::thread{wait}.detach();
  } else {
    wait();
  }
  return state_access::make<event>(waiter.detach());
}

event adopt_events(backend which, const std::vector<std::uintptr_t>& natives, const context& owner) {
  check_backend(which, owner.get_backend());
  if (natives.size() == 1) return adopt_event(which, natives.front(), owner);
  return queue{owner, owner.get_devices().front()}.submit([&](handler& group) {
    for (const std::uintptr_t native : natives) group.depends_on(adopt_event(which, native, owner));
  });
}

}  // namespace detail

backend interop_handle::get_backend() const noexcept { return state_->device->backend().id(); }

std::uintptr_t interop_handle::native_queue(backend expected) const {
  if (std::holds_alternative<detail::native_action>(state_->action))
    return detail::ask(expected, state_->device->backend(), &sickle_native_extension::lane,
                       state_->assigned_lane->native());
  return detail::native_queue_of(expected, *state_->queue);
}
std::uintptr_t interop_handle::native_device(backend expected) const {
  return detail::native_device_of(expected, state_->device->device());
}
std::uintptr_t interop_handle::native_context(backend expected) const {
  return detail::native_context_of(expected, *state_->device);
}

}  // namespace sycl
