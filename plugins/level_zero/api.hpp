// The Level Zero functions that the plugin calls, all through the loader and none newer than API 1.1.
#pragma once

#include <level_zero/ze_api.h>

#include <cstring>

#include "common/vendor_error.hpp"
#include "common/vendor_library.hpp"

namespace sickle::plugin {

struct symbols {
  vendor_library library{"The Level Zero loader", {"libze_loader.so.1"}};

  SICKLE_VENDOR_FUNCTION(zeInit)
  SICKLE_VENDOR_FUNCTION(zeDriverGet)
  SICKLE_VENDOR_FUNCTION(zeDriverGetApiVersion)
  SICKLE_VENDOR_FUNCTION(zeDriverGetProperties)
  SICKLE_VENDOR_FUNCTION(zeDriverGetExtensionProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGet)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetComputeProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetModuleProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetCommandQueueGroupProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetMemoryProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetMemoryAccessProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetCacheProperties)
  SICKLE_VENDOR_FUNCTION(zeDeviceGetGlobalTimestamps)
  SICKLE_VENDOR_FUNCTION(zeContextCreateEx)
  SICKLE_VENDOR_FUNCTION(zeContextDestroy)
  SICKLE_VENDOR_FUNCTION(zeMemAllocDevice)
  SICKLE_VENDOR_FUNCTION(zeMemAllocHost)
  SICKLE_VENDOR_FUNCTION(zeMemAllocShared)
  SICKLE_VENDOR_FUNCTION(zeMemFree)
  SICKLE_VENDOR_FUNCTION(zeModuleCreate)
  SICKLE_VENDOR_FUNCTION(zeModuleGetNativeBinary)
  SICKLE_VENDOR_FUNCTION(zeModuleDestroy)
  SICKLE_VENDOR_FUNCTION(zeModuleBuildLogGetString)
  SICKLE_VENDOR_FUNCTION(zeModuleBuildLogDestroy)
  SICKLE_VENDOR_FUNCTION(zeKernelCreate)
  SICKLE_VENDOR_FUNCTION(zeKernelGetName)
  SICKLE_VENDOR_FUNCTION(zeKernelGetProperties)
  SICKLE_VENDOR_FUNCTION(zeKernelSetIndirectAccess)
  SICKLE_VENDOR_FUNCTION(zeKernelSetGroupSize)
  SICKLE_VENDOR_FUNCTION(zeKernelSetArgumentValue)
  SICKLE_VENDOR_FUNCTION(zeKernelDestroy)
  SICKLE_VENDOR_FUNCTION(zeCommandListCreateImmediate)
  SICKLE_VENDOR_FUNCTION(zeCommandListAppendBarrier)
  SICKLE_VENDOR_FUNCTION(zeCommandListAppendLaunchKernel)
  SICKLE_VENDOR_FUNCTION(zeCommandListAppendMemoryCopy)
  SICKLE_VENDOR_FUNCTION(zeCommandListAppendMemoryCopyRegion)
  SICKLE_VENDOR_FUNCTION(zeCommandListAppendMemoryFill)
  SICKLE_VENDOR_FUNCTION(zeCommandListAppendMemoryPrefetch)
  SICKLE_VENDOR_FUNCTION(zeCommandListDestroy)
  SICKLE_VENDOR_FUNCTION(zeEventPoolCreate)
  SICKLE_VENDOR_FUNCTION(zeEventPoolDestroy)
  SICKLE_VENDOR_FUNCTION(zeEventCreate)
  SICKLE_VENDOR_FUNCTION(zeEventQueryStatus)
  SICKLE_VENDOR_FUNCTION(zeEventHostSynchronize)
  SICKLE_VENDOR_FUNCTION(zeEventHostReset)
  SICKLE_VENDOR_FUNCTION(zeEventQueryKernelTimestamp)
  SICKLE_VENDOR_FUNCTION(zeEventDestroy)
};

/// Loads the loader on first use.
inline const symbols& api() {
  static const symbols table;
  return table;
}

failure failure_of(ze_result_t code);

/// `action` completes "cannot ...".
template <typename... Action>
void check(ze_result_t code, const Action&... action) {
  if (code != ZE_RESULT_SUCCESS) [[unlikely]]
    fail_to(failure_of(code), action...);
}

/// A descriptor or a set of properties that is zero but for its type.
template <typename Struct>
Struct tagged(ze_structure_type_t type) {
  Struct blank;
  std::memset(&blank, 0, sizeof blank);
  blank.stype = type;
  return blank;
}

using owned_context = vendor_handle<ze_context_handle_t, api, &symbols::zeContextDestroy>;
using owned_module = vendor_handle<ze_module_handle_t, api, &symbols::zeModuleDestroy>;
using owned_build_log = vendor_handle<ze_module_build_log_handle_t, api, &symbols::zeModuleBuildLogDestroy>;
using owned_kernel = vendor_handle<ze_kernel_handle_t, api, &symbols::zeKernelDestroy>;
using owned_list = vendor_handle<ze_command_list_handle_t, api, &symbols::zeCommandListDestroy>;
using owned_event_pool = vendor_handle<ze_event_pool_handle_t, api, &symbols::zeEventPoolDestroy>;
using owned_event = vendor_handle<ze_event_handle_t, api, &symbols::zeEventDestroy>;

}  // namespace sickle::plugin
