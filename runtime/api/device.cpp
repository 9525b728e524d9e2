// sycl::device, sycl::platform and the selectors.
#include <algorithm>

#include <sycl/context.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/ext/sickle/device_report.hpp>

#include "runtime/devices/registry.hpp"
#include "runtime/devices/sub_devices.hpp"
#include "runtime/diagnostics/error.hpp"

namespace sycl {

using detail::device_state;
using detail::registry;
using detail::state_access;

namespace {

std::vector<device> of_type(const std::vector<const device_state*>& states, info::device_type type) {
  std::vector<device> devices;
  for (const device_state* state : states) {
    const bool is_host = type == info::device_type::host && state->backend().id() == backend::host;
    const bool is_best = type == info::device_type::automatic && devices.empty();
    if (type == info::device_type::all || type == state->type() || is_host || is_best)
      devices.push_back(state_access::make<device>(state));
  }
  return devices;
}

}  // namespace

const device_state* detail::select_device(int (*score)(const void*, const device&), const void* selector,
                                          const char* wanted) {
  const device_state* best = nullptr;
  int best_score = -1;
  for (const device_state* candidate : registry::get().devices()) {
    const int candidate_score = score(selector, state_access::make<device>(candidate));
    if (candidate_score > best_score) {
      best = candidate;
      best_score = candidate_score;
    }
  }
  if (best == nullptr) registry::get().fail_to_find(wanted);
  return best;
}

int detail::default_score(const device& candidate) { return state_access::of(candidate)->rank(); }

detail::aspect_selector::aspect_selector(const std::vector<aspect>& required, const std::vector<aspect>& denied) {
  for (const aspect feature : required) required_ |= bit_of(feature);
  for (const aspect feature : denied) denied_ |= bit_of(feature);
}

int detail::aspect_selector::operator()(const device& candidate) const {
  std::uint64_t present = 0;
  for (const aspect feature : candidate.get_info<info::device::aspects>()) present |= bit_of(feature);
  return (present & required_) == required_ && (present & denied_) == 0 ? default_score(candidate) : -1;
}

detail::aspect_selector aspect_selector(const std::vector<aspect>& required, const std::vector<aspect>& denied) {
  return {required, denied};
}

device::device() : device(default_selector_v) {}
backend device::get_backend() const noexcept { return state_->backend().id(); }
platform device::get_platform() const { return state_access::make<platform>(state_->platform); }
bool device::has(aspect feature) const { return state_->has(feature); }
bool device::has_extension(const std::string& extension) const {
  return std::ranges::count(get_info<info::device::extensions>(), extension) != 0;
}
std::vector<device> device::get_devices(info::device_type type) { return of_type(registry::get().devices(), type); }

std::vector<device> device::partition_equally(std::size_t count) const {
  // A count that fits no time is passed on once, to be refused.
  const std::size_t parts = count == 0 ? 1 : std::max<std::size_t>(state_->info.compute_units / count, 1);
  return detail::handles_of<device>(
      partition(*state_, info::partition_property::partition_equally, std::vector(parts, count)));
}

std::vector<device> device::partition_by_counts(const std::vector<std::size_t>& counts) const {
  return detail::handles_of<device>(partition(*state_, info::partition_property::partition_by_counts, counts));
}

std::vector<device> device::partition_by_affinity_domain(info::partition_affinity_domain domain) const {
  return detail::handles_of<device>(partition(*state_, domain));
}

platform::platform() : platform(default_selector_v) {}
backend platform::get_backend() const noexcept { return state_->backend->id(); }
std::vector<device> platform::get_devices(info::device_type type) const { return of_type(state_->devices, type); }
bool platform::has_extension(const std::string& extension) const {
  return std::ranges::count(get_info<info::platform::extensions>(), extension) != 0;
}

bool platform::has(aspect feature) const {
  return std::ranges::all_of(state_->devices, [&](const device_state* member) { return member->has(feature); });
}

context platform::khr_get_default_context() const {
  std::call_once(state_->default_context_made, [this] { state_->default_context = state_access::of(context{*this}); });
  return state_access::make<context>(state_->default_context);
}

std::vector<platform> platform::get_platforms() {
  std::vector<platform> platforms;
  for (const device& member : device::get_devices())
    if (std::ranges::find(platforms, member.get_platform()) == platforms.end())
      platforms.push_back(member.get_platform());
  return platforms;
}

const char* ext::sickle::backend_name(backend which) {
  for (const detail::plugin& loaded : registry::get().plugins())
    if (loaded.id() == which) return loaded.name().c_str();
  return "unknown";
}

std::string ext::sickle::device_label(const device& named) { return state_access::of(named)->label(); }
std::vector<std::string> ext::sickle::omitted_devices() { return registry::get().omissions(); }

}  // namespace sycl
