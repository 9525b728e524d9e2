// Native handles.
#include <sycl/queue.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/queue_state.hpp"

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
  const context_state& state = *state_access::of(object);
  return native_context_of(expected, state.backend.executor_for(*state.devices.front()));
}

std::uintptr_t native_handle(backend expected, const queue& object) {
  return native_queue_of(expected, *state_access::of(object)->state);
}

}  // namespace detail

backend interop_handle::get_backend() const noexcept { return state_->device->backend().id(); }

std::uintptr_t interop_handle::native_memory(backend expected, const void* address) const {
  detail::check_backend(expected, state_->device->backend().id());
  return reinterpret_cast<std::uintptr_t>(address);
}

std::uintptr_t interop_handle::native_queue(backend expected) const {
  return detail::native_queue_of(expected, *state_->queue);
}
std::uintptr_t interop_handle::native_device(backend expected) const {
  return detail::native_device_of(expected, state_->device->device());
}
std::uintptr_t interop_handle::native_context(backend expected) const {
  return detail::native_context_of(expected, *state_->device);
}

}  // namespace sycl
