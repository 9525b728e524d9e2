// The extensions for a device's details and its peers.
#include "common/details.hpp"

#include <fstream>

#include "common/streams/handles.hpp"
#include "vendor_details.hpp"

namespace sickle::plugin {
namespace {

using vendor::check;

/// Loaded on first use, so that no program needs them of its driver unless it asks.
const vendor::detail_symbols& api() {
  static const vendor::detail_symbols table;
  return table;
}

void describe(sickle_device device, sickle_device_details& details) {
  vendor::uuid uuid{};
  if (int{api().device_uuid(&uuid, device->ordinal)} == vendor::success) std::ranges::copy(uuid.bytes, details.uuid);
  char address[32] = {};
  if (int{api().pci_address(address, sizeof address, device->ordinal)} == vendor::success) {
    std::transform(address, address + sizeof details.pci_address - 1, details.pci_address,
                   [](char letter) { return char(std::tolower(letter)); });
    std::ifstream(std::string("/sys/bus/pci/devices/") + details.pci_address + "/device") >> std::hex >>
        details.device_id;
  }
  vendor::describe_memory(device->ordinal, details);
  details.tells_free_memory = 1;
}

void free_memory(sickle_device device, uint64_t* size) {
  const device_scope scope(device);
  size_t total = 0;
  check(api().memory_info(size, &total), "measure free memory");
}

void resident_groups(sickle_device device, sickle_kernel kernel, uint32_t group_size, uint64_t local_memory_size,
                     uint64_t* count) {
  const device_scope scope(device);
  const sickle_device_info& info = device->description.info;
  check(vendor::allow_local_memory(kernel->function, int(info.local_memory_size) - kernel->static_local_memory_size),
        "give a kernel all local memory");
  int per_unit = 0;
  check(api().occupancy(&per_unit, kernel->function, int(group_size), local_memory_size), "measure occupancy");
  *count = uint64_t(per_unit) * info.compute_units;
}

void peer_abilities(sickle_device device, sickle_device peer, uint32_t* abilities) {
  const auto bit_if = [&](auto attribute, uint32_t bit) {
    int value = 0;
    check(api().peer_attribute(&value, attribute, device->ordinal, peer->ordinal), "ask about GPU ", peer->ordinal);
    return value != 0 ? bit : 0;
  };
  *abilities = bit_if(vendor::peer_access, SICKLE_PEER_ACCESS) | bit_if(vendor::peer_atomics, SICKLE_PEER_ATOMICS);
}

void set_peer_access(sickle_device device, sickle_device peer, uint32_t wanted) {
  const vendor::context other = peer->context();
  const device_scope scope(device);
  const vendor::result code = wanted ? api().enable_peer(other, 0) : api().disable_peer(other);
  // The program's other libraries share the context, and may have done the same.
  if (code != vendor::peer_already_enabled && code != vendor::peer_not_enabled)
    check(code, "change the access to GPU ", peer->ordinal);
}

}  // namespace

const sickle_device_details_extension device_details_table{sizeof(sickle_device_details_extension), describer<describe>,
                                                           guarded<free_memory>, guarded<resident_groups>};
const sickle_peer_extension peer_table{sizeof(sickle_peer_extension), guarded<peer_abilities>,
                                       guarded<set_peer_access>};

}  // namespace sickle::plugin
