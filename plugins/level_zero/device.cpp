// Finds and describes the devices of every driver, and makes contexts.
#include "handles.hpp"

using namespace sickle::plugin;

namespace {

constexpr uint32_t intel_vendor_id = 0x8086;

/// Calls `get(owner, count, items)` for the count, and then for the items, which start out as `blank`.
template <typename Item, typename... Owner>
std::vector<Item> list(Item blank, auto get, Owner... owner) {
  uint32_t count = 0;
  check(get(owner..., &count, nullptr), "ask the driver what it has");
  std::vector<Item> items(count, blank);
  if (count != 0) check(get(owner..., &count, items.data()), "ask the driver what it has");
  items.resize(count);
  return items;
}

template <typename Properties, typename Owner>
Properties read(ze_result_t (*get)(Owner, Properties*), Owner owner, ze_structure_type_t type, void* next = nullptr) {
  auto properties = tagged<Properties>(type);
  properties.pNext = next;
  check(get(owner, &properties), "read a device's properties");
  return properties;
}

std::vector<sickle_device> find_devices() {
  if (const ze_result_t code = api().zeInit(0); code != ZE_RESULT_SUCCESS)
    fail(SICKLE_UNAVAILABLE, "the Level Zero loader finds no driver with a device (", failure_of(code).what(), ")");
  std::vector<sickle_device> found;
  uint32_t driver_index = 0;
  for (const ze_driver_handle_t driver : list(ze_driver_handle_t{}, api().zeDriverGet)) {
    for (const ze_device_handle_t device : list(ze_device_handle_t{}, api().zeDeviceGet, driver))
      found.push_back(new sickle_device_t(driver, driver_index, device));
    ++driver_index;
  }
  return found;
}

}  // namespace

sickle_device_t::sickle_device_t(ze_driver_handle_t driver, uint32_t driver_index, ze_device_handle_t handle)
    : driver(driver), handle(handle) {
  info.platform_index = driver_index;
  info.platform_name = "Level Zero";
  info.platform_vendor = info.vendor = info.name = "unknown";
  info.concurrent_lanes = 4;
  info.lane_depth = 512;  // Each unfinished command holds an event.
  // A driver for another kind of device, such as an NPU, may refuse questions. That must not hide the other devices.
  try {
    describe_driver();
    describe_hardware();
    describe_kernels();
    describe_memory();
    choose_queue_group();
  } catch (const failure& refusal) {
    info.unusable_reason = (obstacle_ = refusal.what()).c_str();
  }
}

void sickle_device_t::describe_driver() {
  check(api().zeDriverGetApiVersion(driver, &api_version_), "read the driver's version");
  version_ = std::to_string(ZE_MAJOR_VERSION(api_version_)) + "." + std::to_string(ZE_MINOR_VERSION(api_version_));
  driver_version_ =
      std::to_string(read(api().zeDriverGetProperties, driver, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES).driverVersion);
  info.platform_version = info.version = version_.c_str();
  info.driver_version = driver_version_.c_str();
}

void sickle_device_t::describe_hardware() {
  // From 1.2 on, the timer's rate can be had exactly; before, only its period in whole nanoseconds.
  const bool gives_rate = api_version_ >= ZE_API_VERSION_1_2;
  const auto device = read(api().zeDeviceGetProperties, handle,
                           gives_rate ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  info.name = name_.assign(device.name, strnlen(device.name, sizeof device.name)).c_str();
  info.type = device.type == ZE_DEVICE_TYPE_GPU   ? SICKLE_DEVICE_GPU
              : device.type == ZE_DEVICE_TYPE_CPU ? SICKLE_DEVICE_CPU
                                                  : SICKLE_DEVICE_ACCELERATOR;
  info.vendor_id = device.vendorId;
  if (device.vendorId == intel_vendor_id) info.platform_vendor = info.vendor = "Intel(R) Corporation";
  info.compute_units = device.numSlices * device.numSubslicesPerSlice * device.numEUsPerSubslice;
  info.clock_mhz = device.coreClockRate;
  info.max_allocation_size = device.maxMemAllocSize - 1;  // An allocation must be less than that.
  if (device.flags & ZE_DEVICE_PROPERTY_FLAG_ECC) info.abilities |= SICKLE_HAS_ERROR_CORRECTION;
  if (api_version_ < ZE_API_VERSION_1_1) fail(SICKLE_UNSUPPORTED, "its driver is older than Level Zero 1.1");

  const uint32_t bits = std::min({device.timestampValidBits, device.kernelTimestampValidBits, 64U});
  if (device.timerResolution == 0 || bits == 0) return;
  tick_nanoseconds = gives_rate ? 1e9 / double(device.timerResolution) : double(device.timerResolution);
  tick_mask = UINT64_MAX >> (64 - bits);
  info.abilities |= SICKLE_HAS_TIMED_MARKS;
}

void sickle_device_t::describe_kernels() {
  const auto extensions = list(ze_driver_extension_properties_t{}, api().zeDriverGetExtensionProperties, driver);
  const bool knows_float_atomics = std::ranges::any_of(
      extensions, [](const auto& extension) { return std::string_view(extension.name) == ZE_FLOAT_ATOMICS_EXT_NAME; });
  auto atomics = tagged<ze_float_atomic_ext_properties_t>(ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
  const auto modules = read(api().zeDeviceGetModuleProperties, handle, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES,
                            knows_float_atomics ? &atomics : nullptr);
  if (modules.spirvVersionSupported == 0) fail(SICKLE_UNSUPPORTED, "it lacks SPIR-V");
  if (modules.flags & ZE_DEVICE_MODULE_FLAG_FP16) info.abilities |= SICKLE_HAS_FP16;
  if (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) info.abilities |= SICKLE_HAS_FP64;
  if (modules.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) info.abilities |= SICKLE_HAS_ATOMIC64;
  info.max_closure_size = local_arguments::room_for_closure(modules.maxArgumentsSize);

  const auto compute = read(api().zeDeviceGetComputeProperties, handle, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  info.local_memory_size = compute.maxSharedLocalMemory;
  info.max_group_size = compute.maxTotalGroupSize;
  std::ranges::copy(std::array{compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ},
                    info.max_local_size);
  std::ranges::copy(std::array{compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ},
                    info.max_group_count);
  sub_group_sizes_ = usable_sub_group_sizes({compute.subGroupSizes, compute.subGroupSizes + compute.numSubGroupSizes});
  if (sub_group_sizes_.empty()) fail(SICKLE_UNSUPPORTED, "it lacks sub-groups");
  info.sub_group_sizes = sub_group_sizes_.data();
  info.sub_group_size_count = sub_group_sizes_.size();

  const auto can_add = [](ze_device_fp_atomic_ext_flags_t flags) {
    return (flags & ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD) && (flags & ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD);
  };
  const bool has_float_atomics =
      can_add(atomics.fp32Flags) && (!(info.abilities & SICKLE_HAS_FP64) || can_add(atomics.fp64Flags));
  options_ = spirv_dialect{ZE_MINOR_VERSION(modules.spirvVersionSupported), true, sub_group_sizes_[0],
                           has_float_atomics, info.abilities}
                 .options();
  target_.options = options_.c_str();
  info.targets = &target_list_;
  info.target_count = 1;
}

void sickle_device_t::describe_memory() {
  for (const auto& memory : list(tagged<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES),
                                 api().zeDeviceGetMemoryProperties, handle))
    info.global_memory_size += memory.totalSize;
  for (const auto& cache : list(tagged<ze_device_cache_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES),
                                api().zeDeviceGetCacheProperties, handle))
    info.cache_size = std::max(info.cache_size, cache.cacheSize);
  info.cache_line_size = 64;  // Level Zero does not say, and it is so on all of Intel's GPUs.
  if (info.type == SICKLE_DEVICE_GPU) info.abilities |= SICKLE_HAS_DEDICATED_LOCAL_MEMORY;

  const auto access =
      read(api().zeDeviceGetMemoryAccessProperties, handle, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  const ze_memory_access_cap_flags_t host = access.hostAllocCapabilities;
  const ze_memory_access_cap_flags_t shared = access.sharedSingleDeviceAllocCapabilities;
  if (host & ZE_MEMORY_ACCESS_CAP_FLAG_RW) info.abilities |= SICKLE_HAS_HOST_MEMORY;
  if (host & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC) info.abilities |= SICKLE_HAS_HOST_ATOMICS;
  if (shared & ZE_MEMORY_ACCESS_CAP_FLAG_RW) info.abilities |= SICKLE_HAS_SHARED_MEMORY;
  if (shared & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC) info.abilities |= SICKLE_HAS_SHARED_ATOMICS;
}

void sickle_device_t::choose_queue_group() {
  const auto groups =
      list(tagged<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
           api().zeDeviceGetCommandQueueGroupProperties, handle);
  const auto found = std::ranges::find_if(groups, [](const ze_command_queue_group_properties_t& group) {
    return (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) &&
           (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY) &&
           group.maxMemoryFillPatternSize >= sizeof(sickle_fill::value);
  });
  if (found == groups.end()) fail(SICKLE_UNSUPPORTED, "it lacks a queue that can compute, copy and fill");
  queue_group = found - groups.begin();
}

namespace sickle::plugin {

std::span<const sickle_device> devices() {
  // Never destroyed: static destructors may still use the devices.
  static const auto& list = *new std::vector(find_devices());
  return list;
}

sickle_device_info device_info(sickle_device device) { return device->info; }

sickle_context context_create(std::span<const sickle_device> devices) {
  if (devices.empty()) fail(SICKLE_INVALID_ARGUMENT, "a context needs a device");
  std::vector<ze_device_handle_t> handles(devices.size());
  std::ranges::transform(devices, handles.begin(), &sickle_device_t::handle);
  const auto wanted = tagged<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  ze_context_handle_t context = nullptr;
  check(api().zeContextCreateEx(devices[0]->driver, &wanted, handles.size(), handles.data(), &context),
        "create a context");
  return new sickle_context_t{devices[0],
                              owned_context(context),
                              {context, handles, 0},
                              {context, handles, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP}};
}

void context_destroy(sickle_context context) { delete context; }

}  // namespace sickle::plugin
