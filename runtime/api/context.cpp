// sycl::context.
#include <sycl/context.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl {
namespace {

std::shared_ptr<detail::context_state> make_state(const std::vector<device>& members, const async_handler& handler,
                                                  const property_list& properties) {
  if (members.empty()) detail::fail(errc::invalid, "a context needs at least one device");
  std::vector<const detail::device_state*> devices;
  for (const device& member : members) {
    const detail::device_state* const state = detail::state_access::of(member);
    if (!devices.empty() && state->platform != devices.front()->platform)
      detail::fail(errc::invalid, "a context cannot hold both {} and {}: they are of different platforms",
                   devices.front()->label(), state->label());
    if (std::ranges::find(devices, state) == devices.end()) devices.push_back(state);
  }
  return std::make_shared<detail::context_state>(devices, detail::backend_context::of(devices), handler, properties);
}

}  // namespace

context::context(const property_list& properties) : context(device{}, properties) {}
context::context(const async_handler& handler, const property_list& properties)
    : context(device{}, handler, properties) {}
context::context(const device& member, const property_list& properties)
    : context(member, async_handler{}, properties) {}
context::context(const device& member, const async_handler& handler, const property_list& properties)
    : context(std::vector{member}, handler, properties) {}
context::context(const platform& members, const property_list& properties)
    : context(members.get_devices(), properties) {}
context::context(const platform& members, const async_handler& handler, const property_list& properties)
    : context(members.get_devices(), handler, properties) {}
context::context(const std::vector<device>& members, const property_list& properties)
    : context(members, async_handler{}, properties) {}
context::context(const std::vector<device>& members, const async_handler& handler, const property_list& properties)
    : handle(make_state(members, handler, properties)) {}

backend context::get_backend() const noexcept { return state_->devices.front()->backend().id(); }
platform context::get_platform() const { return get_info<info::context::platform>(); }
std::vector<device> context::get_devices() const { return get_info<info::context::devices>(); }
const property_list& context::properties() const { return state_->properties; }

}  // namespace sycl
