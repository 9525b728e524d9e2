// The driver's one device, and what it says of itself.
#include <algorithm>
#include <chrono>
#include <cstring>

#include "driver.hpp"

struct _ze_driver_handle_t {};
struct _ze_device_handle_t {};

namespace test_driver {
namespace {

constexpr uint64_t ticks_per_second = 19'200'000;

_ze_driver_handle_t the_driver;
_ze_device_handle_t the_device;

template <typename T>
T opencl_value(cl_device_id device, cl_device_info name) {
  T value{};
  clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
  return value;
}

/// Kernels get the process's own pointers, so the OpenCL device must reach all memory.
void start(ze_init_flags_t /*flags*/) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (const cl_platform_id platform : platforms) {
    cl_device_id device = nullptr;
    if (!platform || clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) != CL_SUCCESS) continue;
    if (opencl_value<std::array<char, 1024>>(device, CL_DEVICE_IL_VERSION)[0] != 0 &&
        (opencl_value<cl_bitfield>(device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
      state().device = device;
      return;
    }
  }
  succeed_if(false, ZE_RESULT_ERROR_UNINITIALIZED);
}

/// Answers a call that lists things: with their count, or with `describe(item, index)` for as many as there is room.
template <typename Item>
void list(uint32_t available, uint32_t* count, Item* items, auto describe) {
  const bool wants_items = items && *count != 0;
  if (*count == 0 || *count > available) *count = available;
  for (uint32_t index = 0; wants_items && index < *count; ++index) describe(items[index], index);
}

void get_drivers(uint32_t* count, ze_driver_handle_t* drivers) {
  list(1, count, drivers, [](ze_driver_handle_t& driver, uint32_t /*index*/) { driver = &the_driver; });
}

void get_api_version(ze_driver_handle_t /*driver*/, ze_api_version_t* version) { *version = ZE_API_VERSION_1_3; }

void get_driver_properties(ze_driver_handle_t /*driver*/, ze_driver_properties_t* properties) {
  require_type(properties, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  properties->driverVersion = 1;
}

void get_extensions(ze_driver_handle_t /*driver*/, uint32_t* count, ze_driver_extension_properties_t* /*extensions*/) {
  *count = 0;
}

void get_devices(ze_driver_handle_t /*driver*/, uint32_t* count, ze_device_handle_t* devices) {
  list(1, count, devices, [](ze_device_handle_t& device, uint32_t /*index*/) { device = &the_device; });
}

void get_properties(ze_device_handle_t /*device*/, ze_device_properties_t* properties) {
  const bool wants_rate = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  if (!wants_rate) require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  properties->type = ZE_DEVICE_TYPE_GPU;
  properties->maxMemAllocSize = max_allocation_size;
  properties->numSlices = properties->numSubslicesPerSlice = 1;
  properties->numEUsPerSubslice = opencl_value<cl_uint>(state().device, CL_DEVICE_MAX_COMPUTE_UNITS);
  properties->timerResolution = wants_rate ? ticks_per_second : 1'000'000'000 / ticks_per_second;
  properties->timestampValidBits = properties->kernelTimestampValidBits = 32;
  std::ranges::copy("Sickle's test driver", properties->name);
}

void get_compute_properties(ze_device_handle_t /*device*/, ze_device_compute_properties_t* properties) {
  require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  properties->maxTotalGroupSize = max_group_size;
  properties->maxGroupSizeX = properties->maxGroupSizeY = properties->maxGroupSizeZ = max_group_size;
  properties->maxGroupCountX = properties->maxGroupCountY = properties->maxGroupCountZ = max_group_count;
  properties->maxSharedLocalMemory = local_memory_size;
  constexpr std::array<uint32_t, 3> sub_group_sizes{8, 16, 32};
  properties->numSubGroupSizes = sub_group_sizes.size();
  std::ranges::copy(sub_group_sizes, properties->subGroupSizes);
}

void get_module_properties(ze_device_handle_t /*device*/, ze_device_module_properties_t* properties) {
  require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  require(!properties->pNext, "only the structs of extensions that the driver lists are chained");
  properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
  properties->flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  if (opencl_value<cl_bitfield>(state().device, CL_DEVICE_HALF_FP_CONFIG))
    properties->flags |= ZE_DEVICE_MODULE_FLAG_FP16;
  properties->maxArgumentsSize = max_arguments_size;
}

void get_queue_groups(ze_device_handle_t /*device*/, uint32_t* count, ze_command_queue_group_properties_t* groups) {
  list(2, count, groups, [](ze_command_queue_group_properties_t& group, uint32_t index) {
    require_type(&group, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
    group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (index == compute_group) group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    group.maxMemoryFillPatternSize = max_fill_pattern;
    group.numQueues = 1;
  });
}

void get_memories(ze_device_handle_t /*device*/, uint32_t* count, ze_device_memory_properties_t* memories) {
  list(1, count, memories, [](ze_device_memory_properties_t& memory, uint32_t /*index*/) {
    require_type(&memory, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
    memory.totalSize = opencl_value<cl_ulong>(state().device, CL_DEVICE_GLOBAL_MEM_SIZE);
  });
}

void get_caches(ze_device_handle_t /*device*/, uint32_t* count, ze_device_cache_properties_t* caches) {
  list(1, count, caches, [](ze_device_cache_properties_t& cache, uint32_t /*index*/) {
    require_type(&cache, ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES);
    cache.cacheSize = opencl_value<cl_ulong>(state().device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  });
}

void get_memory_access(ze_device_handle_t /*device*/, ze_device_memory_access_properties_t* access) {
  require_type(access, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  access->hostAllocCapabilities = access->deviceAllocCapabilities = access->sharedSingleDeviceAllocCapabilities =
      ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
}

void get_timestamps(ze_device_handle_t /*device*/, uint64_t* host, uint64_t* device) {
  *host = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  *device = ticks();
}

}  // namespace

uint64_t ticks() {
  using namespace std::chrono;
  static const auto first_wrap = steady_clock::now() + 10ms;
  return uint32_t(floor<duration<int64_t, std::ratio<1, ticks_per_second>>>(steady_clock::now() - first_wrap).count());
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Global, ze_global_dditable_t) { table.pfnInit = entry<start>; }

TEST_DRIVER_TABLE(Driver, ze_driver_dditable_t) {
  table.pfnGet = entry<get_drivers>;
  table.pfnGetApiVersion = entry<get_api_version>;
  table.pfnGetProperties = entry<get_driver_properties>;
  table.pfnGetExtensionProperties = entry<get_extensions>;
}

TEST_DRIVER_TABLE(Device, ze_device_dditable_t) {
  table.pfnGet = entry<get_devices>;
  table.pfnGetProperties = entry<get_properties>;
  table.pfnGetComputeProperties = entry<get_compute_properties>;
  table.pfnGetModuleProperties = entry<get_module_properties>;
  table.pfnGetCommandQueueGroupProperties = entry<get_queue_groups>;
  table.pfnGetMemoryProperties = entry<get_memories>;
  table.pfnGetCacheProperties = entry<get_caches>;
  table.pfnGetMemoryAccessProperties = entry<get_memory_access>;
  table.pfnGetGlobalTimestamps = entry<get_timestamps>;
}
