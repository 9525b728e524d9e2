// The extension for a device's details. A driver that lacks one refuses the question, which leaves 0.
#include "common/details.hpp"

#include "handles.hpp"

namespace sickle::plugin {
namespace {

template <typename T>
T value(sickle_device device, cl_device_info name) {
  return query_value<T>(api().clGetDeviceInfo, device->id, name);
}

/// In KiB: all that is free, and then the largest block.
uint64_t free_kibibytes(sickle_device device) {
  const auto sizes =
      query_list<size_t>(api().clGetDeviceInfo, device->id, cl_device_info{CL_DEVICE_GLOBAL_FREE_MEMORY_AMD});
  return sizes.empty() ? 0 : sizes.front();
}

void describe(sickle_device device, sickle_device_details& details) {
  std::ranges::copy(value<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR), details.uuid);
  if (cl_device_pci_bus_info_khr place{};
      api().clGetDeviceInfo(device->id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof place, &place, nullptr) == CL_SUCCESS)
    set_pci_address(details, place.pci_domain, place.pci_bus, place.pci_device, place.pci_function);
  details.tells_free_memory = free_kibibytes(device) != 0;
  if (device->info.type != SICKLE_DEVICE_GPU) return;
  details.device_id = value<cl_uint>(device, CL_DEVICE_ID_INTEL);
  details.slices = value<cl_uint>(device, CL_DEVICE_NUM_SLICES_INTEL);
  details.subslices_per_slice = value<cl_uint>(device, CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL);
  details.eus_per_subslice = value<cl_uint>(device, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
  details.threads_per_eu = value<cl_uint>(device, CL_DEVICE_NUM_THREADS_PER_EU_INTEL);
}

void free_memory(sickle_device device, uint64_t* size) { *size = free_kibibytes(device) << 10; }

}  // namespace

const sickle_device_details_extension device_details_table{sizeof(sickle_device_details_extension), describer<describe>,
                                                           guarded<free_memory>, nullptr};

}  // namespace sickle::plugin
