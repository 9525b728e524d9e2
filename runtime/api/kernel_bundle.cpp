// sycl::kernel_bundle. Bundles in every state hold the same kernels; past the input state, devices have loaded them.
#include <span>

#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/bundle_contents.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl {
namespace detail {
namespace {

using enum bundle_state;

std::string label_of(const device& named) { return state_access::of(named)->label(); }

std::vector<device> distinct(const std::vector<device>& devices) {
  if (devices.empty()) fail(errc::invalid, "a kernel bundle needs at least one device");
  std::vector<device> kept;
  for (const device& each : devices)
    if (std::ranges::find(kept, each) == kept.end()) kept.push_back(each);
  return kept;
}

/// Null if every device can take kernels on from this state.
const device* unable_device(const std::vector<device>& devices, bundle_state state) {
  const aspect needed = state == input ? aspect::online_compiler : aspect::online_linker;
  const auto found = std::ranges::find_if(devices, [&](const device& each) { return !each.has(needed); });
  return state == executable || found == devices.end() ? nullptr : &*found;
}

bool runs_on_any(const kernel_identity* kernel, const std::vector<device>& devices) {
  return std::ranges::any_of(devices, [&](const device& each) { return runs_on(kernel, each); });
}

void load_kernels(const bundle_contents& bundle) {
  for (const device& target : bundle.devices) {
    executor& runner = state_access::of(bundle.owner)->backend.executor_for(*state_access::of(target));
    for (const kernel_identity* kernel : bundle.kernels)
      if (runs_on(kernel, target))
        for (kernel_record* record : records_of(*kernel)) runner.kernels().load(*record);
  }
}

bool have_same_devices(const bundle_contents& one, const bundle_contents& other) {
  return std::ranges::is_permutation(one.devices, other.devices);
}

/// All the kernels and values of the bundles, with the devices that they have in common.
template <typename Bundles>
bundle_contents merged(const Bundles& bundles, const char* verb) {
  if (bundles.empty()) fail(errc::invalid, "cannot {} an empty list of kernel bundles", verb);
  const bundle_contents& first = *state_access::of(bundles.front());
  bundle_contents draft{first.state, first.owner, first.devices, {}, {}};
  for (const bundle_base& each : bundles) {
    const bundle_contents& part = *state_access::of(each);
    if (part.owner != draft.owner) fail(errc::invalid, "cannot {} kernel bundles of different contexts", verb);
    std::erase_if(draft.devices, [&](const device& target) { return !part.is_for(target); });
    draft.kernels.insert(draft.kernels.end(), part.kernels.begin(), part.kernels.end());
    draft.foreign.add(part.foreign);
    draft.values.add(part.values);
  }
  return draft;
}

template <bundle_state Next, bundle_state Current>
kernel_bundle<Next> advance(std::span<const kernel_bundle<Current>> bundles, const std::vector<device>* targets,
                            const char* verb) {
  bundle_contents draft = merged(bundles, verb);
  std::vector<device> devices = distinct(targets != nullptr ? *targets : draft.devices);
  for (const device& target : devices)
    if (!draft.is_for(target))
      fail(errc::invalid, "cannot {} a kernel bundle for {}, which is not among its devices", verb, label_of(target));
  draft.devices = std::move(devices);
  draft.state = Next;
  draft.foreign.advance(draft.owner, draft.devices, Next);
  return state_access::make<kernel_bundle<Next>>(make_bundle(std::move(draft)));
}

template <bundle_state State>
std::span<const kernel_bundle<State>> all_of(const kernel_bundle<State>& only) {
  return {&only, 1};
}
std::span<const kernel_bundle<object>> all_of(const std::vector<kernel_bundle<object>>& bundles) { return bundles; }

}  // namespace

std::vector<device> devices_in(const context& owner, const std::vector<device>* devices) {
  if (devices == nullptr) return owner.get_devices();
  for (const device& each : *devices)
    if (!state_access::of(owner)->contains(*state_access::of(each)))
      fail(errc::invalid, "a kernel bundle cannot be for {} in a context that does not hold it", label_of(each));
  return distinct(*devices);
}

bundle_base make_bundle(bundle_contents draft) {
  const auto bundle = std::make_shared<bundle_contents>(std::move(draft));
  auto& kernels = bundle->kernels;
  for (const auto& each : bundle->foreign.kernels) kernels.push_back(&each->identity);
  std::erase_if(kernels, [&](const kernel_identity* kernel) { return !runs_on_any(kernel, bundle->devices); });
  std::ranges::sort(kernels, {}, &kernel_identity::number);
  kernels.erase(std::ranges::unique(kernels).begin(), kernels.end());

  switch (bundle->state) {
    case input: bundle->images = handles_of<device_image<input>>(kernels); break;
    case object: bundle->images = handles_of<device_image<object>>(kernels); break;
    case executable: bundle->images = handles_of<device_image<executable>>(kernels); break;
  }
  for (const kernel_identity* kernel : kernels) bundle->kernel_states.push_back({bundle.get(), kernel});
  if (bundle->state != input) load_kernels(*bundle);
  return state_access::make<bundle_base>(bundle);
}

bundle_base bundle_base::get(bundle_state state, const context& owner, const std::vector<device>* devices,
                             const kernel_choice& choice) {
  bundle_contents draft{state, owner, devices_in(owner, devices), {}, {}};
  if (const device* const unable = unable_device(draft.devices, state))
    fail(errc::invalid, "{} has only executable kernel bundles, as sycl-lower is not installed", label_of(*unable));

  if (choice.listed != nullptr) {
    for (const kernel_id& id : *choice.listed) {
      if (!runs_on_any(state_access::of(id), draft.devices))
        fail(errc::invalid, "{} runs on none of the kernel bundle's devices", id.get_name());
      draft.kernels.push_back(state_access::of(id));
    }
  } else {
    for (const kernel_identity* kernel : all_kernels())
      if (choice.accepts == nullptr || (runs_on_any(kernel, draft.devices) && choice.accepts(choice.selector, kernel)))
        draft.kernels.push_back(kernel);
  }
  return make_bundle(std::move(draft));
}

bool bundle_base::exists(bundle_state state, const context& owner, const std::vector<device>* devices,
                         const std::vector<kernel_id>* kernels) {
  const std::vector<device> targets = devices_in(owner, devices);
  const auto runs = [&](const kernel_id& id) { return runs_on_any(state_access::of(id), targets); };
  return unable_device(targets, state) == nullptr &&
         (kernels != nullptr ? std::ranges::all_of(*kernels, runs) : std::ranges::any_of(sycl::get_kernel_ids(), runs));
}

bundle_base bundle_base::join(bundle_state state, const std::vector<bundle_base>& bundles) {
  if (bundles.empty()) {
    const context owner = platform{}.khr_get_default_context();
    return make_bundle({state, owner, owner.get_devices(), {}, {}});
  }
  bundle_contents draft = merged(bundles, "join");
  for (const bundle_base& each : bundles)
    if (!have_same_devices(*each.state_, draft)) fail(errc::invalid, "cannot join kernel bundles of different devices");
  return make_bundle(std::move(draft));
}

bool bundle_base::empty() const noexcept { return state_->kernels.empty() && state_->foreign.programs.empty(); }
backend bundle_base::get_backend() const noexcept { return state_->owner.get_backend(); }
context bundle_base::get_context() const noexcept { return state_->owner; }
std::vector<device> bundle_base::get_devices() const noexcept { return state_->devices; }
std::vector<kernel_id> bundle_base::get_kernel_ids() const { return handles_of<kernel_id>(state_->kernels); }
std::size_t bundle_base::image_count() const { return state_->kernels.size(); }

const void* bundle_base::images() const {
  return std::visit([](const auto& images) -> const void* { return images.data(); }, state_->images);
}

bool bundle_base::holds(const kernel_identity* kernel, const device* target) const noexcept {
  return kernel != nullptr && state_->holds(*kernel) && (target == nullptr || runs_on(kernel, *target));
}

bool bundle_base::equals(const bundle_base& other) const noexcept {
  const bundle_contents &one = *state_, &another = *other.state_;
  return one.owner == another.owner && have_same_devices(one, another) && one.kernels == another.kernels &&
         one.values == another.values && one.foreign.programs == another.foreign.programs;
}

std::size_t bundle_base::hash() const noexcept {
  const std::string_view kernels{reinterpret_cast<const char*>(state_->kernels.data()),
                                 std::span{state_->kernels}.size_bytes()};
  return std::hash<context>{}(state_->owner) ^ std::hash<std::string_view>{}(kernels);
}

kernel bundle_base::make_kernel(const kernel_id& id) const {
  if (!has_kernel(id)) fail(errc::invalid, "get_kernel: the kernel bundle does not hold {}", id.get_name());
  const kernel_state& found = state_->kernel_states[state_->index_of(*state_access::of(id))];
  return state_access::make<kernel>(std::shared_ptr<const kernel_state>{state_, &found});
}

bool bundle_base::reads(const void* id) const noexcept {
  return std::ranges::any_of(state_->kernels, [&](const kernel_identity* kernel) { return may_read(*kernel, id); });
}
void bundle_base::set_value(const void* id, const void* value, std::size_t size) {
  state_->values.set(id, value, size);
}
const void* bundle_base::find_value(const void* id) const { return state_->values.find(id); }

}  // namespace detail

#define SICKLE_BUNDLE_STEP(name, result, ...)                                                             \
  kernel_bundle<bundle_state::result> name(const __VA_ARGS__& source, const property_list&) {             \
    return detail::advance<bundle_state::result>(detail::all_of(source), nullptr, #name);                 \
  }                                                                                                       \
  kernel_bundle<bundle_state::result> name(const __VA_ARGS__& source, const std::vector<device>& targets, \
                                           const property_list&) {                                        \
    return detail::advance<bundle_state::result>(detail::all_of(source), &targets, #name);                \
  }
SICKLE_BUNDLE_STEPS(SICKLE_BUNDLE_STEP)

}  // namespace sycl
