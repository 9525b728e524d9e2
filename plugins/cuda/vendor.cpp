// What is CUDA's own in the CUDA plugin.
#include <cstdlib>
#include <memory>

#include "common/streams/handles.hpp"
#include "local_memory.hpp"

namespace sickle::plugin::vendor {
namespace {

constexpr uint32_t concurrent_streams = 16;

CUdevice device_at(int ordinal) {
  CUdevice device{};
  check(api().cuDeviceGet(&device, ordinal), "find GPU ", ordinal);
  return device;
}

std::string dotted(int major, int minor) { return std::to_string(major) + "." + std::to_string(minor); }

void keep_on_host(sickle_device device, const void* pointer, uint64_t size, uint32_t keep) {
  if (!device->description.can_prefetch) fail(SICKLE_UNSUPPORTED, "this GPU moves all shared memory at each launch");
  const device_scope scope(device);
  const auto advise = [&](CUmem_advise advice, CUdevice subject) {
    check(api().advise(address(pointer), size, advice, subject), "place shared memory");
  };
  advise(keep != 0 ? CU_MEM_ADVISE_SET_PREFERRED_LOCATION : CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, CU_DEVICE_CPU);
  advise(keep != 0 ? CU_MEM_ADVISE_SET_ACCESSED_BY : CU_MEM_ADVISE_UNSET_ACCESSED_BY, device_at(device->ordinal));
}

constexpr sickle_placement_extension placement_table{sizeof(sickle_placement_extension), guarded<keep_on_host>};

}  // namespace

const void* own_extension(std::string_view name) noexcept {
  if (name == SICKLE_EXTENSION_BATCHES) return &batch_table;
  if (name == SICKLE_EXTENSION_FOREIGN_CODE) return &foreign_code_table;
  return name == SICKLE_EXTENSION_PLACEMENT ? &placement_table : nullptr;
}

std::string explain(result code) {
  const char *name = nullptr, *meaning = nullptr;
  api().cuGetErrorName(code, &name);
  api().cuGetErrorString(code, &meaning);
  return name && meaning ? std::string(meaning) + " (" + name + ")" : "CUDA error " + std::to_string(code);
}

int count_devices() {
  const symbols& cuda = api();
  if (const result code = cuda.cuInit(0); code != CUDA_SUCCESS) {
    fail(SICKLE_UNAVAILABLE, "NVIDIA's driver does not start: ", explain(code));
  }
  int count = 0;
  check(cuda.cuDeviceGetCount(&count), "count the GPUs");
  return count;
}

device_description describe(int ordinal) {
  const CUdevice device = device_at(ordinal);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(api().cuDeviceGetAttribute(&value, which, device), "read attribute ", int{which}, " of GPU ", ordinal);
    return uint32_t(value);
  };
  char name[256] = {};
  int driver = 0;
  size_t memory_size = 0;
  check(api().cuDeviceGetName(name, sizeof name - 1, device), "read the name of GPU ", ordinal);
  check(api().cuDriverGetVersion(&driver), "read the driver's version");
  check(api().cuDeviceTotalMem(&memory_size, device), "read the memory size of GPU ", ordinal);
  const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

  device_description found{
      .name = name,
      .version = dotted(major, minor),
      .driver_version = "CUDA " + dotted(driver / 1000, driver % 1000 / 10),
      .architecture = "sm_" + std::to_string(major * 10 + minor),
      .formats = {SICKLE_CODE_CUBIN, SICKLE_CODE_PTX},
      .sub_group_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .max_pitch = attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
      .can_prefetch = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0,
  };
  sickle_device_info& info = found.info;
  if (attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)) info.abilities |= SICKLE_HAS_SHARED_MEMORY;
  if (attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)) info.abilities |= SICKLE_HAS_SHARED_ATOMICS;
  if (attribute(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)) info.abilities |= SICKLE_HAS_HOST_ATOMICS;
  if (attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)) info.abilities |= SICKLE_HAS_ERROR_CORRECTION;
  if (attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED) {
    info.unusable_reason = "its compute mode is set to prohibited; see nvidia-smi --compute-mode";
  }
  info.vendor_id = 0x10de;
  info.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info.clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info.cache_line_size = 128;
  info.cache_size = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info.global_memory_size = memory_size;
  info.local_memory_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  info.max_closure_size = major >= 7 && driver >= 12010 ? 32764 : 4096;
  info.max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  for (int axis = 0; axis < 3; ++axis) {
    info.max_local_size[axis] = attribute(CUdevice_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis));
    info.max_group_count[axis] = attribute(CUdevice_attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis));
  }
  info.concurrent_lanes = concurrent_streams;
  // A hardware queue blocks at about 1,020 commands, or 4 MiB of pageable uploads, and all streams share eight.
  info.lane_depth = 256;
  info.pageable_upload_limit = 4096;
  return found;
}

context open_context(int ordinal) {
  context primary{};
  check(api().cuDevicePrimaryCtxRetain(&primary, device_at(ordinal)), "start GPU ", ordinal);
  return primary;
}

bool enter(context wanted, context& previous) {
  check(api().cuCtxGetCurrent(&previous), "reach the GPU");
  if (previous == wanted) return false;
  check(api().cuCtxPushCurrent(wanted), "reach the GPU");
  return previous != nullptr;  // A thread with no context keeps this one, as under the CUDA runtime.
}

void leave(context previous) { api().cuCtxPopCurrent(&previous); }

result allocate(sickle_memory_kind kind, uint64_t size, void** pointer) {
  if (kind == SICKLE_MEMORY_HOST) {
    return api().cuMemHostAlloc(pointer, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  }
  CUdeviceptr block = 0;
  const result code = kind == SICKLE_MEMORY_SHARED ? api().cuMemAllocManaged(&block, size, CU_MEM_ATTACH_GLOBAL)
                                                   : api().cuMemAlloc(&block, size);
  *pointer = reinterpret_cast<void*>(block);
  return code;
}

bool is_ordinary_memory(const void* pointer) {
  unsigned type = 0;
  return api().cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address(pointer)) ==
         CUDA_ERROR_INVALID_VALUE;
}

// Loading PTX directly would compile it too, but only the linker hands the cubin back.
bool prepare_image(sickle_code_format format, std::vector<std::byte>& code) {
  if (format != SICKLE_CODE_PTX) return false;
  char log[2048] = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log - 1)};
  CUlinkState state{};
  check(api().cuLinkCreate(std::size(options), options, values, &state), "start the driver's compiler");
  const std::unique_ptr<CUlinkState_st, decltype(symbols::cuLinkDestroy)> owner(state, api().cuLinkDestroy);
  void* cubin = nullptr;
  size_t size = 0;
  result outcome =
      api().cuLinkAddData(state, CU_JIT_INPUT_PTX, code.data(), code.size(), "kernels", 0, nullptr, nullptr);
  if (outcome == CUDA_SUCCESS) outcome = api().cuLinkComplete(state, &cubin, &size);
  if (outcome != CUDA_SUCCESS) {
    const sickle_status status = status_of(outcome);
    fail(status == SICKLE_OUT_OF_MEMORY || status == SICKLE_DEVICE_LOST ? status : SICKLE_INVALID_CODE,
         "NVIDIA's driver cannot compile the PTX: ", explain(outcome), *log ? "\n" : "", log);
  }
  code.assign(static_cast<const std::byte*>(cubin), static_cast<const std::byte*>(cubin) + size);
  return true;
}

result allow_local_memory(function kernel, int size) {
  return api().cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, size);
}

result launch(function kernel, const sickle_launch& launch, stream on) {
  void* parameters[] = {const_cast<void*>(launch.closure)};
  const auto [x, y, z] = launch.group_count;
  const auto [width, height, depth] = launch.local_size;
  const CUlaunchConfig config{
      unsigned(x), unsigned(y), unsigned(z), width, height, depth, dynamic_local_memory(launch), on, nullptr, 0};
  return api().cuLaunchKernelEx(&config, kernel, parameters, nullptr);
}

result copy_row(void* destination, const void* source, uint64_t size, stream on) {
  return api().cuMemcpyAsync(address(destination), address(source), size, on);
}

CUDA_MEMCPY3D box_of(const sickle_copy& copy) {
  const auto type = [](sickle_memory_kind kind) {
    return kind == SICKLE_MEMORY_PAGEABLE ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
  };
  const auto height = [&](const uint64_t (&pitch)[2]) {
    return copy.extent[2] > 1 ? pitch[1] / pitch[0] : copy.extent[1];
  };
  CUDA_MEMCPY3D box{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
  box.srcMemoryType = type(copy.source_kind);
  box.srcHost = copy.source;
  box.srcDevice = address(copy.source);
  box.srcPitch = copy.source_pitch[0];
  box.srcHeight = height(copy.source_pitch);
  box.dstMemoryType = type(copy.destination_kind);
  box.dstHost = copy.destination;
  box.dstDevice = address(copy.destination);
  box.dstPitch = copy.destination_pitch[0];
  box.dstHeight = height(copy.destination_pitch);
  box.WidthInBytes = copy.extent[0];
  box.Height = copy.extent[1];
  box.Depth = copy.extent[2];
  return box;
}

// Even for one slice: the 2-D call may refuse pitches that cuMemAllocPitch did not choose.
result copy_rows(const sickle_copy& copy, stream on) {
  const CUDA_MEMCPY3D box = box_of(copy);
  return api().cuMemcpy3DAsync(&box, on);
}

result call_on_host(void (*task)(void*), void* argument, stream on) {
  return api().cuLaunchHostFunc(on, task, argument);
}

}  // namespace sickle::plugin::vendor
