#include "runtime/devices/sub_devices.hpp"

#include <map>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {
namespace {

using enum info::partition_affinity_domain;

const sickle_sub_device_extension* extension_of(const device_state& device) {
  return device.backend().extension<sickle_sub_device_extension>(SICKLE_EXTENSION_SUB_DEVICES);
}

/// The device or affinity domain whose compute units it takes.
const device_state* home_of(const device_state* device) {
  while (device->parent != nullptr && device->affinity_domain == not_applicable) device = device->parent;
  return device;
}

/// `place` tells apart the results of one request. A null handle is made here.
const device_state& sub_device(const device_state& parent, info::partition_property how,
                               info::partition_affinity_domain domain, std::uint32_t place, std::uint32_t units,
                               sickle_device handle) {
  using request = std::tuple<const device_state*, info::partition_property, info::partition_affinity_domain,
                             std::uint32_t, std::uint32_t>;
  static auto* const mutex = new std::mutex;
  static auto* const made = new std::map<request, device_state>;
  const std::scoped_lock lock{*mutex};
  const request wanted{&parent, how, domain, place, units};
  if (const auto found = made->find(wanted); found != made->end()) return found->second;

  device_state part = parent;
  part.handle = handle;
  if (handle == nullptr)
    parent.backend().check(extension_of(parent)->create(home_of(&parent)->handle, units, &part.handle),
                           "make a sub-device");
  part.parent = &parent;
  part.partitioned_by = how;
  part.affinity_domain = domain;
  part.info.compute_units = units;
  part.info.concurrent_lanes = 1;  // Each lane may use all of its compute units.
  return made->emplace(wanted, part).first->second;
}

/// Widest first, each with its level in the plugin interface.
constexpr std::pair<info::partition_affinity_domain, std::uint32_t> levels[] = {
    {numa, 0}, {L4_cache, 4}, {L3_cache, 3}, {L2_cache, 2}, {L1_cache, 1}};

/// None if the device cannot be divided so. A share of compute units is in no particular place, and so cannot.
std::vector<const device_state*> parts_by(const device_state& parent, info::partition_affinity_domain wanted) {
  const auto* const table = parent.backend().extension<sickle_affinity_extension>(SICKLE_EXTENSION_AFFINITY);
  if (table == nullptr || max_sub_devices(parent) == 0 || home_of(&parent) != &parent) return {};
  for (const auto& [domain, level] : levels) {
    if (wanted != domain && wanted != next_partitionable) continue;
    const sickle_device* handles = nullptr;
    const std::uint32_t* units = nullptr;
    std::uint32_t count = 0;
    parent.backend().check(table->divide(parent.handle, level, &handles, &units, &count), "find affinity domains");
    // A quota can leave a device fewer compute units than it has domains.
    if ((wanted == next_partitionable && count < 2) || count > max_sub_devices(parent)) continue;
    std::vector<const device_state*> parts(count);
    for (std::uint32_t i = 0; i < count; ++i)
      parts[i] =
          &sub_device(parent, info::partition_property::partition_by_affinity_domain, domain, i, units[i], handles[i]);
    return parts;
  }
  return {};
}

}  // namespace

std::uint32_t max_sub_devices(const device_state& device) {
  return extension_of(device) != nullptr && device.info.compute_units > 1 ? device.info.compute_units : 0;
}

std::vector<const device_state*> partition(const device_state& parent, info::partition_property how,
                                           const std::vector<std::size_t>& counts) {
  if (max_sub_devices(parent) == 0)
    fail(errc::feature_not_supported, "{} cannot be divided into sub-devices", parent.label());
  std::vector<const device_state*> parts;
  std::uint32_t taken = 0;
  for (const std::size_t count : counts) {
    if (count > parent.info.compute_units - taken)
      fail(errc::invalid, "{} has only {} compute units for its sub-devices", parent.label(),
           parent.info.compute_units);
    if (count != 0) parts.push_back(&sub_device(parent, how, not_applicable, taken, count, nullptr));
    taken += count;
  }
  if (parts.empty()) fail(errc::invalid, "a sub-device needs at least one compute unit");
  return parts;
}

std::vector<const device_state*> partition(const device_state& parent, info::partition_affinity_domain domain) {
  std::vector<const device_state*> parts = parts_by(parent, domain);
  if (parts.empty())
    fail(errc::feature_not_supported, "{} cannot be divided by this affinity domain: see partition_affinity_domains",
         parent.label());
  return parts;
}

std::vector<info::partition_affinity_domain> affinity_domains(const device_state& device) {
  std::vector domains{numa, L4_cache, L3_cache, L2_cache, L1_cache, next_partitionable};
  std::erase_if(domains, [&](info::partition_affinity_domain each) { return parts_by(device, each).empty(); });
  return domains;
}

}  // namespace sycl::detail
