// CUDA's Driver API, under the names that common/streams uses.
#pragma once

#include <cuda.h>
#include <sycl/plugin.h>

#include "common/vendor_library.hpp"

namespace sickle::plugin::vendor {

inline constexpr const char* backend_name = "cuda";
inline constexpr const char* platform_name = "NVIDIA CUDA";
inline constexpr const char* company = "NVIDIA";

using result = CUresult;
using context = CUcontext;
using module = CUmodule;
using function = CUfunction;
using stream = CUstream;
using event = CUevent;

inline CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

inline constexpr unsigned stream_non_blocking = CU_STREAM_NON_BLOCKING;
inline constexpr unsigned event_untimed = CU_EVENT_DISABLE_TIMING;
inline constexpr auto function_max_group_size = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
inline constexpr auto function_local_memory_size = CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
inline constexpr auto function_private_memory_size = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
inline constexpr bool copies_slices = true;

struct symbols {
  vendor_library library{"NVIDIA's driver", {"libcuda.so.1"}};

  SICKLE_VENDOR_FUNCTION_AS(free, cuMemFree)
  SICKLE_VENDOR_FUNCTION_AS(free_host, cuMemFreeHost)
  SICKLE_VENDOR_FUNCTION_AS(module_load, cuModuleLoadData)
  SICKLE_VENDOR_FUNCTION_AS(module_unload, cuModuleUnload)
  SICKLE_VENDOR_FUNCTION_AS(module_function, cuModuleGetFunction)
  SICKLE_VENDOR_FUNCTION_AS(function_attribute, cuFuncGetAttribute)
  SICKLE_VENDOR_FUNCTION_AS(stream_create, cuStreamCreate)
  SICKLE_VENDOR_FUNCTION_AS(stream_destroy, cuStreamDestroy)
  SICKLE_VENDOR_FUNCTION_AS(stream_wait, cuStreamSynchronize)
  SICKLE_VENDOR_FUNCTION_AS(stream_await, cuStreamWaitEvent)
  SICKLE_VENDOR_FUNCTION_AS(fill_8, cuMemsetD8Async)
  SICKLE_VENDOR_FUNCTION_AS(fill_16, cuMemsetD16Async)
  SICKLE_VENDOR_FUNCTION_AS(fill_32, cuMemsetD32Async)
  SICKLE_VENDOR_FUNCTION_AS(event_create, cuEventCreate)
  SICKLE_VENDOR_FUNCTION_AS(event_destroy, cuEventDestroy)
  SICKLE_VENDOR_FUNCTION_AS(event_record, cuEventRecord)
  SICKLE_VENDOR_FUNCTION_AS(event_query, cuEventQuery)
  SICKLE_VENDOR_FUNCTION_AS(event_wait, cuEventSynchronize)
  // CUDA 13's header gives these two names to versions that drivers before 12.8 and 12.2 lack.
  SICKLE_VENDOR_SYMBOL(event_interval, "cuEventElapsedTime", CUresult(float*, CUevent, CUevent))
  SICKLE_VENDOR_SYMBOL(prefetch, "cuMemPrefetchAsync", CUresult(CUdeviceptr, size_t, CUdevice, CUstream))

  SICKLE_VENDOR_FUNCTION(cuInit)
  SICKLE_VENDOR_FUNCTION(cuDriverGetVersion)
  SICKLE_VENDOR_FUNCTION(cuGetErrorName)
  SICKLE_VENDOR_FUNCTION(cuGetErrorString)
  SICKLE_VENDOR_FUNCTION(cuDeviceGet)
  SICKLE_VENDOR_FUNCTION(cuDeviceGetCount)
  SICKLE_VENDOR_FUNCTION(cuDeviceGetName)
  SICKLE_VENDOR_FUNCTION(cuDeviceGetAttribute)
  SICKLE_VENDOR_FUNCTION(cuDeviceTotalMem)
  SICKLE_VENDOR_FUNCTION(cuDevicePrimaryCtxRetain)
  SICKLE_VENDOR_FUNCTION(cuCtxGetCurrent)
  SICKLE_VENDOR_FUNCTION(cuCtxPushCurrent)
  SICKLE_VENDOR_FUNCTION(cuCtxPopCurrent)
  SICKLE_VENDOR_FUNCTION(cuMemAlloc)
  SICKLE_VENDOR_FUNCTION(cuMemAllocManaged)
  SICKLE_VENDOR_FUNCTION(cuMemHostAlloc)
  SICKLE_VENDOR_FUNCTION(cuLinkCreate)
  SICKLE_VENDOR_FUNCTION(cuLinkAddData)
  SICKLE_VENDOR_FUNCTION(cuLinkComplete)
  SICKLE_VENDOR_FUNCTION(cuLinkDestroy)
  SICKLE_VENDOR_FUNCTION(cuFuncSetAttribute)
  SICKLE_VENDOR_FUNCTION(cuLaunchKernelEx)
  SICKLE_VENDOR_FUNCTION(cuLaunchHostFunc)
  SICKLE_VENDOR_FUNCTION(cuMemcpyAsync)
  SICKLE_VENDOR_FUNCTION(cuMemcpy3DAsync)
  SICKLE_VENDOR_FUNCTION(cuPointerGetAttribute)
  SICKLE_VENDOR_FUNCTION(cuGraphCreate)
  SICKLE_VENDOR_FUNCTION(cuGraphDestroy)
  SICKLE_VENDOR_FUNCTION(cuGraphAddMemcpyNode)
  SICKLE_VENDOR_FUNCTION(cuGraphAddMemsetNode)
  SICKLE_VENDOR_FUNCTION(cuGraphInstantiateWithFlags)
  SICKLE_VENDOR_FUNCTION(cuGraphExecMemcpyNodeSetParams)
  SICKLE_VENDOR_FUNCTION(cuGraphExecMemsetNodeSetParams)
  SICKLE_VENDOR_FUNCTION(cuGraphExecDestroy)
  SICKLE_VENDOR_FUNCTION(cuGraphLaunch)
  // From CUDA 12.3 and 12.4.
  CUresult (*function_name)(const char**, CUfunction) = decltype(function_name)(library.find("cuFuncGetName"));
  CUresult (*parameter_info)(CUfunction, size_t, size_t*,
                             size_t*) = decltype(parameter_info)(library.find("cuFuncGetParamInfo"));
  // The first versions of these, which every driver has.
  SICKLE_VENDOR_SYMBOL(advise, "cuMemAdvise", CUresult(CUdeviceptr, size_t, CUmem_advise, CUdevice))
  SICKLE_VENDOR_SYMBOL(add_kernel_node, "cuGraphAddKernelNode",
                       CUresult(CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS_v1*))
  SICKLE_VENDOR_SYMBOL(set_kernel_node, "cuGraphExecKernelNodeSetParams",
                       CUresult(CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v1*))
};

CUDA_MEMCPY3D box_of(const sickle_copy& copy);
extern const sickle_batch_extension batch_table;
extern const sickle_foreign_code_extension foreign_code_table;

}  // namespace sickle::plugin::vendor
