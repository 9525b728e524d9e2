// What common/streams/details.cpp needs of HIP.
#pragma once

#include "common/streams/backend.hpp"

namespace sickle::plugin::vendor {

using uuid = hipUUID;

inline constexpr auto peer_access = hipDevP2PAttrAccessSupported;
inline constexpr auto peer_atomics = hipDevP2PAttrNativeAtomicSupported;
inline constexpr result peer_already_enabled = hipErrorPeerAccessAlreadyEnabled;
inline constexpr result peer_not_enabled = hipErrorPeerAccessNotEnabled;

struct detail_symbols {
  const vendor_library& library = api().library;

  SICKLE_VENDOR_FUNCTION_AS(device_uuid, hipDeviceGetUuid)
  SICKLE_VENDOR_FUNCTION_AS(pci_address, hipDeviceGetPCIBusId)
  SICKLE_VENDOR_FUNCTION_AS(memory_info, hipMemGetInfo)
  SICKLE_VENDOR_FUNCTION_AS(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)
  SICKLE_VENDOR_FUNCTION_AS(peer_attribute, hipDeviceGetP2PAttribute)
  SICKLE_VENDOR_FUNCTION_AS(enable_peer, hipDeviceEnablePeerAccess)
  SICKLE_VENDOR_FUNCTION_AS(disable_peer, hipDeviceDisablePeerAccess)
};

inline void describe_memory(int ordinal, sickle_device_details& details) {
  hipDeviceProp_t properties{};
  check(api().hipGetDeviceProperties(&properties, ordinal), "read the properties of GPU ", ordinal);
  details.memory_clock_mhz = properties.memoryClockRate / 1000;
  details.memory_bus_width = properties.memoryBusWidth;
}

}  // namespace sickle::plugin::vendor
