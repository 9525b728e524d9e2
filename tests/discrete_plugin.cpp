// Two pretend GPUs over the host plugin. Their memory is small and their own, and their lanes are shallow, so that a
// machine with no GPU still tests transfers, parking and running out of memory.
#include <dlfcn.h>
#include <sycl/plugin.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>

#include "fast_path_tables.hpp"

namespace {

constexpr std::uint64_t memory_size = 256 << 20;

const sickle_plugin* host;
sickle_device host_device;

struct device_memory {
  std::mutex mutex;
  std::map<void*, std::uint64_t> blocks;
  std::uint64_t used = 0;
};
auto& memories = *new std::array<device_memory, 2>;

device_memory& memory_of(sickle_device device) { return *reinterpret_cast<device_memory*>(device); }

sickle_status list_devices(const sickle_device** devices, std::uint32_t* count) {
  static const sickle_device list[] = {reinterpret_cast<sickle_device>(&memories[0]),
                                       reinterpret_cast<sickle_device>(&memories[1])};
  const sickle_status status = host->devices(devices, count);
  host_device = (*devices)[0];
  *devices = list;
  *count = 2;
  return status;
}

sickle_status describe(sickle_device /*device*/, sickle_device_info* info) {
  const sickle_status status = host->device_info(host_device, info);
  info->type = SICKLE_DEVICE_GPU;
  info->abilities &= ~std::uint64_t{SICKLE_HAS_SYSTEM_MEMORY};
  info->global_memory_size = info->max_allocation_size = memory_size;
  info->concurrent_lanes = 4;
  info->lane_depth = 16;
  info->pageable_upload_limit = 64;
  info->target_count = 1;  // No host functions: like a GPU, it needs sycl++.
  return status;
}

sickle_status allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, std::uint64_t size,
                       std::uint64_t alignment, void** pointer) {
  device_memory& memory = memory_of(device);
  const std::scoped_lock lock{memory.mutex};
  if (size > memory_size - (kind == SICKLE_MEMORY_HOST ? 0 : memory.used)) return SICKLE_OUT_OF_MEMORY;
  const sickle_status status = host->allocate(context, host_device, kind, size, alignment, pointer);
  if (status != SICKLE_OK) return status;
  std::memset(*pointer, 0xA5, size);  // So that a missing transfer shows.
  memory.blocks[*pointer] = size;
  if (kind != SICKLE_MEMORY_HOST) memory.used += size;
  return status;
}

sickle_status deallocate(sickle_context context, sickle_device device, sickle_memory_kind kind, void* pointer) {
  device_memory& memory = memory_of(device);
  const std::scoped_lock lock{memory.mutex};
  const std::uint64_t size = memory.blocks.extract(pointer).mapped();
  std::memset(pointer, 0x5A, size);  // So that an early free shows.
  if (kind != SICKLE_MEMORY_HOST) memory.used -= size;
  return host->deallocate(context, host_device, kind, pointer);
}

constexpr sickle_peer_extension peer_table{sizeof(sickle_peer_extension),
                                           [](sickle_device, sickle_device, std::uint32_t* abilities) -> sickle_status {
                                             *abilities = SICKLE_PEER_ACCESS;
                                             return SICKLE_OK;
                                           },
                                           nullptr};

}  // namespace

const sickle_plugin* sickle_plugin_entry(std::uint32_t version) {
  host = reinterpret_cast<sickle_plugin_entry_function>(dlsym(dlopen(HOST_PLUGIN, RTLD_NOW), "sickle_plugin_entry"))(
      version);
  static sickle_plugin table = *host;
  table.name = "discrete";
  table.extension = [](const char* name) -> const void* {
    if (std::strcmp(name, SICKLE_EXTENSION_PEERS) == 0) return &peer_table;
    return fast_path_table(table, name);
  };
  table.devices = list_devices;
  table.device_info = describe;
  table.allocate = allocate;
  table.deallocate = deallocate;
  table.context_create = [](const sickle_device*, std::uint32_t, sickle_context* context) {
    return host->context_create(&host_device, 1, context);
  };
  table.module_load = [](sickle_context context, sickle_device, auto... rest) {
    return host->module_load(context, host_device, rest...);
  };
  table.lane_create = [](sickle_context context, sickle_device, auto... rest) {
    return host->lane_create(context, host_device, rest...);
  };
  table.mark_create = [](sickle_context context, sickle_device, auto... rest) {
    return host->mark_create(context, host_device, rest...);
  };
  return &table;
}
