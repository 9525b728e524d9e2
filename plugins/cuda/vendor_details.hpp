// What common/streams/details.cpp needs of CUDA.
#pragma once

#include "common/streams/backend.hpp"

namespace sickle::plugin::vendor {

using uuid = CUuuid;

inline constexpr auto peer_access = CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED;
inline constexpr auto peer_atomics = CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED;
inline constexpr result peer_already_enabled = CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
inline constexpr result peer_not_enabled = CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;

struct detail_symbols {
  const vendor_library& library = api().library;

  SICKLE_VENDOR_FUNCTION_AS(device_uuid, cuDeviceGetUuid)
  SICKLE_VENDOR_FUNCTION_AS(pci_address, cuDeviceGetPCIBusId)
  SICKLE_VENDOR_FUNCTION_AS(memory_info, cuMemGetInfo)
  SICKLE_VENDOR_FUNCTION_AS(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor)
  SICKLE_VENDOR_FUNCTION_AS(peer_attribute, cuDeviceGetP2PAttribute)
  SICKLE_VENDOR_FUNCTION_AS(enable_peer, cuCtxEnablePeerAccess)
  SICKLE_VENDOR_FUNCTION_AS(disable_peer, cuCtxDisablePeerAccess)
};

inline void describe_memory(int ordinal, sickle_device_details& details) {
  int kilohertz = 0, bits = 0;
  api().cuDeviceGetAttribute(&kilohertz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, ordinal);
  api().cuDeviceGetAttribute(&bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, ordinal);
  details.memory_clock_mhz = kilohertz / 1000;
  details.memory_bus_width = bits;
}

}  // namespace sickle::plugin::vendor
