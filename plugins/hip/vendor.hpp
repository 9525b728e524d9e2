// HIP's runtime, under the names that common/streams uses.
#pragma once

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__  // Overloads would hide the types of the C functions.
#include <hip/hip_runtime_api.h>

#include "common/vendor_library.hpp"

namespace sickle::plugin::vendor {

inline constexpr const char* backend_name = "hip";
inline constexpr const char* platform_name = "AMD HIP";
inline constexpr const char* company = "AMD";

using result = hipError_t;
/// HIP has deprecated its contexts; a thread has a current device instead.
using context = int;
using module = hipModule_t;
using function = hipFunction_t;
using stream = hipStream_t;
using event = hipEvent_t;

inline void* address(const void* pointer) { return const_cast<void*>(pointer); }

inline constexpr unsigned stream_non_blocking = hipStreamNonBlocking;
inline constexpr unsigned event_untimed = hipEventDisableTiming;
inline constexpr auto function_max_group_size = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
inline constexpr auto function_local_memory_size = HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
inline constexpr auto function_private_memory_size = HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
/// The 3-D call takes hipMemoryType, whose values changed in ROCm 6.
inline constexpr bool copies_slices = false;

struct symbols {
  vendor_library library{"AMD's HIP runtime",
                         {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"}};

  SICKLE_VENDOR_FUNCTION_AS(free, hipFree)
  SICKLE_VENDOR_FUNCTION_AS(free_host, hipHostFree)
  SICKLE_VENDOR_FUNCTION_AS(module_load, hipModuleLoadData)
  SICKLE_VENDOR_FUNCTION_AS(module_unload, hipModuleUnload)
  SICKLE_VENDOR_FUNCTION_AS(module_function, hipModuleGetFunction)
  SICKLE_VENDOR_FUNCTION_AS(function_attribute, hipFuncGetAttribute)
  SICKLE_VENDOR_FUNCTION_AS(stream_create, hipStreamCreateWithFlags)
  SICKLE_VENDOR_FUNCTION_AS(stream_destroy, hipStreamDestroy)
  SICKLE_VENDOR_FUNCTION_AS(stream_wait, hipStreamSynchronize)
  SICKLE_VENDOR_FUNCTION_AS(stream_await, hipStreamWaitEvent)
  SICKLE_VENDOR_FUNCTION_AS(fill_8, hipMemsetD8Async)
  SICKLE_VENDOR_FUNCTION_AS(fill_16, hipMemsetD16Async)
  SICKLE_VENDOR_FUNCTION_AS(fill_32, hipMemsetD32Async)
  SICKLE_VENDOR_FUNCTION_AS(event_create, hipEventCreateWithFlags)
  SICKLE_VENDOR_FUNCTION_AS(event_destroy, hipEventDestroy)
  SICKLE_VENDOR_FUNCTION_AS(event_record, hipEventRecord)
  SICKLE_VENDOR_FUNCTION_AS(event_query, hipEventQuery)
  SICKLE_VENDOR_FUNCTION_AS(event_wait, hipEventSynchronize)
  SICKLE_VENDOR_FUNCTION_AS(event_interval, hipEventElapsedTime)
  SICKLE_VENDOR_FUNCTION_AS(prefetch, hipMemPrefetchAsync)

  SICKLE_VENDOR_FUNCTION(hipRuntimeGetVersion)
  SICKLE_VENDOR_FUNCTION(hipGetErrorName)
  SICKLE_VENDOR_FUNCTION(hipGetErrorString)
  SICKLE_VENDOR_FUNCTION(hipGetDeviceCount)
  // Each layout of hipDeviceProp_t has its own symbol, and later runtimes keep the earlier ones.
  SICKLE_VENDOR_FUNCTION(hipGetDeviceProperties)
  SICKLE_VENDOR_FUNCTION(hipGetDevice)
  SICKLE_VENDOR_FUNCTION(hipSetDevice)
  SICKLE_VENDOR_FUNCTION(hipModuleLaunchKernel)
  SICKLE_VENDOR_FUNCTION(hipStreamAddCallback)
  SICKLE_VENDOR_FUNCTION(hipMemcpyAsync)
  SICKLE_VENDOR_FUNCTION(hipMemcpy2DAsync)
  SICKLE_VENDOR_FUNCTION(hipMalloc)
  SICKLE_VENDOR_FUNCTION(hipHostMalloc)
  SICKLE_VENDOR_FUNCTION(hipMallocManaged)
  SICKLE_VENDOR_FUNCTION(hipPointerGetAttributes)
};

}  // namespace sickle::plugin::vendor
