// What DPC++'s extensions add to sycl::device: more descriptors, and peer access.
#include <climits>
#include <set>

#include <sycl/ext/intel/device_info.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/ext/oneapi/experimental/launch_queries.hpp>
#include <sycl/khr/max_work_group_queries.hpp>

#include "runtime/devices/details.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl {

using detail::device_state;
using detail::fail;
using ext::oneapi::experimental::architecture;
namespace intel_info = ext::intel::info::device;
namespace oneapi_info = ext::oneapi::experimental::info::device;

namespace {

void require(const device_state& device, aspect feature, const char* name) {
  if (!device.has(feature))
    fail(errc::feature_not_supported, "{} does not have aspect::ext_intel_{}: ask device::has first", device.label(),
         name);
}

const sickle_peer_extension* peer_table(const device_state& device) {
  return device.backend().extension<sickle_peer_extension>(SICKLE_EXTENSION_PEERS);
}

/// SICKLE_PEER_*
std::uint32_t peer_abilities(const device_state& device, const device_state& peer) {
  if (&device == &peer || device.platform != peer.platform) return 0;
  if (&device.root() == &peer.root()) return SICKLE_PEER_ACCESS | SICKLE_PEER_ATOMICS;
  std::uint32_t abilities = 0;
  if (const auto* const table = peer_table(device))
    device.backend().check(table->abilities(device.root().handle, peer.root().handle, &abilities), "ask about a peer");
  return abilities;
}

void set_peer_access(const device_state& device, const device_state& peer, bool wanted) {
  static std::mutex mutex;
  static auto& enabled = *new std::set<std::pair<const device_state*, const device_state*>>;
  const std::scoped_lock lock{mutex};
  if (enabled.contains({&device, &peer}) == wanted)
    fail(errc::invalid, "access from {} to {} is {} enabled", device.label(), peer.label(), wanted ? "already" : "not");
  if (&device.root() != &peer.root() && peer_table(device)->set_access != nullptr)
    device.backend().check(peer_table(device)->set_access(device.root().handle, peer.root().handle, wanted),
                           "change the access to a peer");
  if (wanted) {
    enabled.emplace(&device, &peer);
  } else {
    enabled.erase({&device, &peer});
  }
}

}  // namespace

#define SICKLE_ANSWER(name, flag, type, answer)                        \
  template <>                                                          \
  type device::get_info<intel_info::name>() const {                    \
    require(*state_, aspect::ext_intel_##flag, #flag);                 \
    const sickle_device_details details = detail::details_of(*state_); \
    return answer;                                                     \
  }
SICKLE_INTEL_DEVICE_INFO(SICKLE_ANSWER)

template <>
std::uint64_t device::get_info<intel_info::free_memory>() const {
  require(*state_, aspect::ext_intel_free_memory, "free_memory");
  std::uint64_t size = 0;
  state_->backend().check(details_table(*state_)->free_memory(state_->root().handle, &size), "measure free memory");
  for (detail::backend_context* shared : detail::backend_context::all())
    if (std::ranges::count(shared->devices(), &state_->root()) != 0)
      size += shared->executor_for(state_->root()).memory().cached_bytes();
  return size;
}

// Programs keep these limits in an int, as Kokkos does.
#define SICKLE_MAX_WORK_GROUPS(Dimensions)                                                  \
  template <>                                                                               \
  id<Dimensions> device::get_info<oneapi_info::max_work_groups<Dimensions>>() const {       \
    id<Dimensions> most = get_info<khr::info::device::max_work_group_range<Dimensions>>();  \
    for (int d = 0; d < Dimensions; ++d) most[d] = std::min<std::size_t>(most[d], INT_MAX); \
    return most;                                                                            \
  }
SICKLE_MAX_WORK_GROUPS(1)
SICKLE_MAX_WORK_GROUPS(2)
SICKLE_MAX_WORK_GROUPS(3)

template <>
std::size_t device::get_info<oneapi_info::max_global_work_groups>() const {
  return std::min<std::size_t>(get_info<khr::info::device::max_work_group_range_size>(), INT_MAX);
}

template <>
architecture device::get_info<oneapi_info::architecture>() const {
  if (is_cpu()) return architecture::x86_64;
  // AMD's names go on with features, as in gfx90a:xnack-.
  const std::string_view target = state_->info.targets[0]->architecture, chip = target.substr(0, target.find(':'));
#define SICKLE_NVIDIA(name) \
  if (chip == #name) return architecture::nvidia_gpu_##name;
#define SICKLE_AMD(name) \
  if (chip == #name) return architecture::amd_gpu_##name;
  SICKLE_NVIDIA_GPUS(SICKLE_NVIDIA)
  SICKLE_AMD_GPUS(SICKLE_AMD)
  return architecture::unknown;
}

bool device::ext_oneapi_architecture_is(architecture wanted) const {
  return get_info<oneapi_info::architecture>() == wanted;
}

bool device::ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category wanted) const {
  return is_gpu() && state_->info.vendor_id == static_cast<std::uint32_t>(wanted);
}

context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

bool device::ext_oneapi_can_access_peer(const device& peer, ext::oneapi::peer_access wanted) const {
  const std::uint32_t needed =
      SICKLE_PEER_ACCESS | (wanted == ext::oneapi::peer_access::atomics_supported ? SICKLE_PEER_ATOMICS : 0);
  return (peer_abilities(*state_, *peer.state_) & needed) == needed;
}

void device::ext_oneapi_enable_peer_access(const device& peer) const {
  if (!ext_oneapi_can_access_peer(peer))
    fail(errc::feature_not_supported, "{} cannot reach the memory of {}: ask ext_oneapi_can_access_peer first",
         state_->label(), peer.state_->label());
  set_peer_access(*state_, *peer.state_, true);
}

void device::ext_oneapi_disable_peer_access(const device& peer) const { set_peer_access(*state_, *peer.state_, false); }

}  // namespace sycl
