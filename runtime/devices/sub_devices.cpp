#include "runtime/devices/sub_devices.hpp"

#include <map>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {
namespace {

const sickle_sub_device_extension* extension_of(const device_state& device) {
  return device.backend().extension<sickle_sub_device_extension>(SICKLE_EXTENSION_SUB_DEVICES);
}

const device_state& sub_device(const device_state& parent, info::partition_property how, std::uint32_t first_unit,
                               std::uint32_t units) {
  using request = std::tuple<const device_state*, info::partition_property, std::uint32_t, std::uint32_t>;
  static auto* const mutex = new std::mutex;
  static auto* const made = new std::map<request, device_state>;
  const std::scoped_lock lock{*mutex};
  const request wanted{&parent, how, first_unit, units};
  if (const auto found = made->find(wanted); found != made->end()) return found->second;

  device_state part = parent;
  parent.backend().check(extension_of(parent)->create(parent.root().handle, units, &part.handle), "make a sub-device");
  part.parent = &parent;
  part.partitioned_by = how;
  part.info.compute_units = units;
  part.info.concurrent_lanes = 1;  // Each lane may use all of its compute units.
  return made->emplace(wanted, part).first->second;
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
    if (count != 0) parts.push_back(&sub_device(parent, how, taken, count));
    taken += count;
  }
  if (parts.empty()) fail(errc::invalid, "a sub-device needs at least one compute unit");
  return parts;
}

}  // namespace sycl::detail
