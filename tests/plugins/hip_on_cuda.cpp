// A stand-in for HIP's runtime that forwards to the CUDA driver, so that the HIP plugin can run on an NVIDIA GPU.
// It takes PTX, so it tests the plugin's calls and nothing of AMD's code. It refuses what HIP refuses and CUDA does
// not.
#include <cuda.h>

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <cstdio>
#include <memory>

namespace {

thread_local int current_device = 0;

/// Makes the call with the thread's HIP device current. The two number their results alike.
template <typename... Parameters, typename... Arguments>
hipError_t forward(CUresult (*function)(Parameters...), Arguments... arguments) {
  static CUcontext contexts[64];
  CUcontext context = __atomic_load_n(&contexts[current_device], __ATOMIC_ACQUIRE);
  CUresult result = context ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&context, current_device);
  __atomic_store_n(&contexts[current_device], context, __ATOMIC_RELEASE);
  if (result == CUDA_SUCCESS) result = cuCtxPushCurrent(context);
  if (result != CUDA_SUCCESS) return hipError_t(result);
  result = function(Parameters(arguments)...);
  cuCtxPopCurrent(&context);
  return hipError_t(result);
}

const char* describe(CUresult (*function)(CUresult, const char**), hipError_t error) {
  const char* text = nullptr;
  function(CUresult(error), &text);
  return text ? text : "hipErrorUnknown";
}

}  // namespace

static_assert(hipStreamNonBlocking == CU_STREAM_NON_BLOCKING && hipEventDisableTiming == CU_EVENT_DISABLE_TIMING &&
              hipMemAttachGlobal == CU_MEM_ATTACH_GLOBAL && hipHostMallocPortable == CU_MEMHOSTALLOC_PORTABLE &&
              hipHostMallocMapped == CU_MEMHOSTALLOC_DEVICEMAP &&
              int{HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES} == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);

const char* hipGetErrorName(hipError_t error) { return describe(cuGetErrorName, error); }
const char* hipGetErrorString(hipError_t error) { return describe(cuGetErrorString, error); }

hipError_t hipRuntimeGetVersion(int* version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) {
  return cuInit(0) == CUDA_SUCCESS ? hipError_t(cuDeviceGetCount(count)) : hipErrorNoDevice;
}

hipError_t hipGetDevice(int* device) {
  *device = current_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (int count = 0; hipGetDeviceCount(&count) != hipSuccess || device < 0 || device >= count)
    return hipErrorInvalidDevice;
  current_device = device;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const auto attribute = [&](int which) {
    int value = 0;
    cuDeviceGetAttribute(&value, CUdevice_attribute(which), device);
    return value;
  };
  *properties = {};
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sm_%d%d",
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  properties->sharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  properties->warpSize = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  properties->maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  properties->clockRate = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  properties->multiProcessorCount = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  properties->l2CacheSize = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  properties->memPitch = attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH);
  properties->concurrentManagedAccess = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  for (int axis = 0; axis < 3; ++axis) {
    properties->maxThreadsDim[axis] = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
    properties->maxGridSize[axis] = attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
  }
  cuDeviceTotalMem(&properties->totalGlobalMem, device);
  return hipError_t(cuDeviceGetName(properties->name, sizeof properties->name, device));
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) { return forward(cuDeviceGetUuid, uuid, device); }
hipError_t hipDeviceGetPCIBusId(char* address, int size, int device) {
  return forward(cuDeviceGetPCIBusId, address, size, device);
}
hipError_t hipMemGetInfo(size_t* available, size_t* total) { return forward(cuMemGetInfo, available, total); }
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* count, hipFunction_t function, int size,
                                                              size_t local_memory_size) {
  return forward(cuOccupancyMaxActiveBlocksPerMultiprocessor, count, function, size, local_memory_size);
}
hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr /*which*/, int /*device*/, int /*peer*/) {
  *value = 0;
  return hipSuccess;
}
hipError_t hipDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return hipErrorInvalidDevice; }
hipError_t hipDeviceDisablePeerAccess(int /*peer*/) { return hipErrorPeerAccessNotEnabled; }

hipError_t hipMalloc(void** pointer, size_t size) { return forward(cuMemAlloc, pointer, size); }
hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return forward(cuMemAllocManaged, pointer, size, flags);
}
hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return forward(cuMemHostAlloc, pointer, size, flags & ~hipHostMallocCoherent);
}
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return forward(cuPointerGetAttribute, &attributes->devicePointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, pointer);
}
hipError_t hipFree(void* pointer) { return forward(cuMemFree, pointer); }
hipError_t hipHostFree(void* pointer) { return forward(cuMemFreeHost, pointer); }

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return forward(cuModuleLoadData, module, image);
}
hipError_t hipModuleUnload(hipModule_t module) { return forward(cuModuleUnload, module); }
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return forward(cuModuleGetFunction, function, module, name);
}
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute which, hipFunction_t function) {
  return forward(cuFuncGetAttribute, value, which, function);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned width,
                                 unsigned height, unsigned depth, unsigned local_memory_size, hipStream_t stream,
                                 void** parameters, void** extra) {
  if (parameters || !extra || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
      extra[4] != HIP_LAUNCH_PARAM_END) {
    return hipErrorInvalidValue;
  }
  if (uint64_t{x} * width > UINT32_MAX) return hipErrorInvalidConfiguration;
  // As the one parameter, not as CUDA's buffer, in which an over-aligned parameter does not start at offset 0.
  return forward(cuLaunchKernel, function, x, y, z, width, height, depth, local_memory_size, stream, &extra[1],
                 nullptr);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return forward(cuStreamCreate, stream, flags);
}
hipError_t hipStreamDestroy(hipStream_t stream) { return forward(cuStreamDestroy, stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return forward(cuStreamSynchronize, stream); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return flags == 0 ? forward(cuStreamWaitEvent, stream, event, flags) : hipErrorInvalidValue;
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags) {
  struct call {
    hipStreamCallback_t callback;
    void* data;
  };
  const CUstreamCallback relay = [](CUstream on, CUresult status, void* pending) {
    const std::unique_ptr<call> due(static_cast<call*>(pending));
    due->callback(reinterpret_cast<hipStream_t>(on), hipError_t(status), due->data);
  };
  return forward(cuStreamAddCallback, stream, relay, new call{callback, data}, flags);
}

hipError_t hipMemcpyAsync(void* destination, const void* source, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return kind == hipMemcpyDefault ? forward(cuMemcpyAsync, destination, source, size, stream) : hipErrorNotSupported;
}

hipError_t hipMemcpy2DAsync(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  if (width > destination_pitch || width > source_pitch) return hipErrorInvalidPitchValue;
  if (kind != hipMemcpyDefault) return hipErrorNotSupported;
  CUDA_MEMCPY3D box{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  box.srcDevice = CUdeviceptr(source);
  box.dstDevice = CUdeviceptr(destination);
  box.srcPitch = source_pitch;
  box.dstPitch = destination_pitch;
  box.WidthInBytes = width;
  box.Height = box.srcHeight = box.dstHeight = height;
  box.Depth = 1;
  return forward(cuMemcpy3DAsync, &box, stream);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t first, unsigned char value, size_t count, hipStream_t stream) {
  return forward(cuMemsetD8Async, first, value, count, stream);
}
hipError_t hipMemsetD16Async(hipDeviceptr_t first, unsigned short value, size_t count, hipStream_t stream) {
  return forward(cuMemsetD16Async, first, value, count, stream);
}
hipError_t hipMemsetD32Async(hipDeviceptr_t first, int value, size_t count, hipStream_t stream) {
  return forward(cuMemsetD32Async, first, value, count, stream);
}

hipError_t hipMemPrefetchAsync(const void* first, size_t size, int device, hipStream_t stream) {
  if (size == 0) return hipErrorInvalidValue;
  return forward(cuMemPrefetchAsync_v2, first, size, CUmemLocation{CU_MEM_LOCATION_TYPE_DEVICE, device}, 0, stream);
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) { return forward(cuEventCreate, event, flags); }
hipError_t hipEventDestroy(hipEvent_t event) { return forward(cuEventDestroy, event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return forward(cuEventRecord, event, stream); }
hipError_t hipEventQuery(hipEvent_t event) { return forward(cuEventQuery, event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return forward(cuEventSynchronize, event); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
  return forward(cuEventElapsedTime, milliseconds, start, end);
}
