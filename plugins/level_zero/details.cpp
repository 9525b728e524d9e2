// The extensions for a device's details and its peers.
#include "common/details.hpp"

#include <level_zero/zes_api.h>

#include <cstdlib>
#include <optional>

#include "handles.hpp"

namespace sickle::plugin {
namespace {

struct detail_symbols {
  const vendor_library& library = api().library;

  SICKLE_VENDOR_FUNCTION(zeDeviceGetP2PProperties)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(zesDeviceEnumMemoryModules)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(zesMemoryGetState)
};

const detail_symbols& detail_api() {
  static const detail_symbols table;
  return table;
}

/// A device's handle serves the management interface only if this variable was set when the driver started.
std::optional<uint64_t> measure_free_memory(sickle_device device) {
  const char* const management = std::getenv("ZES_ENABLE_SYSMAN");
  const detail_symbols& zes = detail_api();
  if (!management || std::string_view(management) != "1" || !zes.zesDeviceEnumMemoryModules || !zes.zesMemoryGetState)
    return std::nullopt;
  uint32_t count = 0;
  if (zes.zesDeviceEnumMemoryModules(device->handle, &count, nullptr) != ZE_RESULT_SUCCESS || count == 0)
    return std::nullopt;
  std::vector<zes_mem_handle_t> modules(count);
  check(zes.zesDeviceEnumMemoryModules(device->handle, &count, modules.data()), "list a device's memories");
  uint64_t size = 0;
  for (const zes_mem_handle_t module : modules) {
    zes_mem_state_t state{ZES_STRUCTURE_TYPE_MEM_STATE, nullptr, ZES_MEM_HEALTH_UNKNOWN, 0, 0};
    if (zes.zesMemoryGetState(module, &state) != ZE_RESULT_SUCCESS) return std::nullopt;
    size += state.free;
  }
  return size;
}

void describe(sickle_device device, sickle_device_details& details) {
  auto properties = tagged<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  check(api().zeDeviceGetProperties(device->handle, &properties), "read a device's properties");
  std::ranges::copy(properties.uuid.id, details.uuid);
  details.device_id = properties.deviceId;
  details.eu_simd_width = properties.physicalEUSimdWidth;
  details.slices = properties.numSlices;
  details.subslices_per_slice = properties.numSubslicesPerSlice;
  details.eus_per_subslice = properties.numEUsPerSubslice;
  details.threads_per_eu = properties.numThreadsPerEU;

  auto memory = tagged<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
  uint32_t count = 1;
  check(api().zeDeviceGetMemoryProperties(device->handle, &count, &memory), "read a device's properties");
  details.memory_clock_mhz = memory.maxClockRate;
  details.memory_bus_width = memory.maxBusWidth;
  details.tells_free_memory = measure_free_memory(device).has_value();
}

void free_memory(sickle_device device, uint64_t* size) {
  const std::optional<uint64_t> measured = measure_free_memory(device);
  if (!measured) fail(SICKLE_UNSUPPORTED, "the driver does not tell; set ZES_ENABLE_SYSMAN=1");
  *size = *measured;
}

void peer_abilities(sickle_device device, sickle_device peer, uint32_t* abilities) {
  auto link = tagged<ze_device_p2p_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES);
  check(detail_api().zeDeviceGetP2PProperties(device->handle, peer->handle, &link), "ask about a peer");
  *abilities = (link.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS ? SICKLE_PEER_ACCESS : 0) |
               (link.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS ? SICKLE_PEER_ATOMICS : 0);
}

}  // namespace

const sickle_device_details_extension device_details_table{sizeof(sickle_device_details_extension), describer<describe>,
                                                           guarded<free_memory>, nullptr};
const sickle_peer_extension peer_table{sizeof(sickle_peer_extension), guarded<peer_abilities>, nullptr};

}  // namespace sickle::plugin
