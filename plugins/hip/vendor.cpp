// What is HIP's own in the HIP plugin.
#include <algorithm>
#include <memory>
#include <tuple>

#include "common/streams/backend.hpp"

namespace sickle::plugin::vendor {

std::string explain(result code) {
  const std::string name = api().hipGetErrorName(code), meaning = api().hipGetErrorString(code);
  return meaning == name ? name : meaning + " (" + name + ")";
}

int count_devices() {
  int count = 0;
  if (const result code = api().hipGetDeviceCount(&count); code != hipSuccess) {
    fail(SICKLE_UNAVAILABLE, "AMD's HIP runtime finds no GPU: ", explain(code));
  }
  return count;
}

device_description describe(int ordinal) {
  hipDeviceProp_t properties{};
  int runtime = 0;
  check(api().hipGetDeviceProperties(&properties, ordinal), "read the properties of GPU ", ordinal);
  check(api().hipRuntimeGetVersion(&runtime), "read the runtime's version");
  // With its features, as in gfx90a:sramecc+:xnack-. A HIP that runs over CUDA names one of NVIDIA's, and takes PTX.
  const std::string architecture = properties.gcnArchName;

  device_description found{
      .name = *properties.name ? properties.name : architecture,
      .version = architecture,
      .driver_version = "HIP " + std::to_string(runtime / 10'000'000) + "." + std::to_string(runtime / 100'000 % 100),
      .architecture = architecture,
      .formats = {architecture.starts_with("sm_") ? SICKLE_CODE_PTX : SICKLE_CODE_AMDGPU},
      .sub_group_size = uint32_t(properties.warpSize),
      .max_pitch = std::min<uint64_t>(properties.memPitch, INT32_MAX),
      .can_prefetch = properties.concurrentManagedAccess != 0,
  };
  sickle_device_info& info = found.info;
  // Without HMM, hipMallocManaged gives host memory that the device reaches in place, which serves as shared memory.
  info.abilities = SICKLE_HAS_SHARED_MEMORY | (properties.ECCEnabled ? SICKLE_HAS_ERROR_CORRECTION : 0);
  info.vendor_id = 0x1002;
  info.compute_units = properties.multiProcessorCount;
  info.clock_mhz = properties.clockRate / 1000;
  info.cache_line_size = 64;
  info.cache_size = properties.l2CacheSize;
  info.global_memory_size = properties.totalGlobalMem;
  info.local_memory_size = properties.sharedMemPerBlock;
  info.max_closure_size = 4096 - 256;  // The runtime's own arguments follow the closure.
  info.max_group_size = properties.maxThreadsPerBlock;
  std::ranges::copy(properties.maxThreadsDim, info.max_local_size);
  // Older runtimes report more groups on the slower axes than newer ones accept.
  for (int axis = 0; axis < 3; ++axis) {
    info.max_group_count[axis] = std::min(properties.maxGridSize[axis], axis == 0 ? INT32_MAX : UINT16_MAX);
  }
  info.max_global_size = UINT32_MAX;
  info.concurrent_lanes = 4;  // The runtime spreads streams over this many hardware queues.
  info.lane_depth = 256;
  info.pageable_upload_limit = 0;
  return found;
}

context open_context(int ordinal) { return ordinal; }

bool enter(context wanted, context& previous) {
  check(api().hipGetDevice(&previous), "reach the GPU");
  if (previous == wanted) return false;
  check(api().hipSetDevice(wanted), "reach GPU ", wanted);
  return true;
}

void leave(context previous) { std::ignore = api().hipSetDevice(previous); }

result allocate(sickle_memory_kind kind, uint64_t size, void** pointer) {
  switch (kind) {
    case SICKLE_MEMORY_HOST:
      return api().hipHostMalloc(pointer, size, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
    case SICKLE_MEMORY_SHARED: return api().hipMallocManaged(pointer, size, hipMemAttachGlobal);
    default: return api().hipMalloc(pointer, size);
  }
}

// ROCm 5 refuses a pointer that it does not know, and ROCm 6 gives it no device address.
bool is_ordinary_memory(const void* pointer) {
  hipPointerAttribute_t attributes{};
  return api().hipPointerGetAttributes(&attributes, pointer) != hipSuccess || attributes.devicePointer == nullptr;
}

const void* own_extension(std::string_view /*name*/) noexcept { return nullptr; }

bool prepare_image(sickle_code_format /*format*/, std::vector<std::byte>& /*code*/) { return false; }

result allow_local_memory(function /*kernel*/, int /*size*/) { return hipSuccess; }

// The argument goes as a buffer, the one way that every version documents.
result launch(function kernel, const sickle_launch& launch, stream on) {
  size_t size = launch.closure_size;
  void* arguments[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, address(launch.closure), HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                       HIP_LAUNCH_PARAM_END};
  const auto [x, y, z] = launch.group_count;
  const auto [width, height, depth] = launch.local_size;
  if (x * width > UINT32_MAX) {
    fail(SICKLE_INVALID_ARGUMENT, "HIP takes fewer than 2^32 work-items along one axis, not ", x * width);
  }
  return api().hipModuleLaunchKernel(kernel, x, y, z, width, height, depth, launch.local_memory_size, on, nullptr,
                                     arguments);
}

result copy_row(void* destination, const void* source, uint64_t size, stream on) {
  return api().hipMemcpyAsync(destination, source, size, hipMemcpyDefault, on);
}

result copy_rows(const sickle_copy& copy, stream on) {
  return api().hipMemcpy2DAsync(copy.destination, copy.destination_pitch[0], copy.source, copy.source_pitch[0],
                                copy.extent[0], copy.extent[1], hipMemcpyDefault, on);
}

// hipLaunchHostFunc is missing from ROCm 5.2.
result call_on_host(void (*task)(void*), void* argument, stream on) {
  using call = std::pair<void (*)(void*), void*>;
  auto pending = std::make_unique<call>(task, argument);
  const auto callback = [](stream /*on*/, result /*status*/, void* data) {
    const std::unique_ptr<call> due(static_cast<call*>(data));
    due->first(due->second);
  };
  const result code = api().hipStreamAddCallback(on, callback, pending.get(), 0);
  if (code == hipSuccess) std::ignore = pending.release();
  return code;
}

}  // namespace sickle::plugin::vendor
