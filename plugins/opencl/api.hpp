// The OpenCL functions that the plugin calls, all through the ICD loader, and what their results mean.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <vector>

#include "common/vendor_error.hpp"
#include "common/vendor_library.hpp"

namespace sickle::plugin {

struct symbols {
  vendor_library library{"The OpenCL ICD loader", {"libOpenCL.so.1"}};

  SICKLE_VENDOR_FUNCTION(clGetPlatformIDs)
  SICKLE_VENDOR_FUNCTION(clGetPlatformInfo)
  SICKLE_VENDOR_FUNCTION(clGetExtensionFunctionAddressForPlatform)
  SICKLE_VENDOR_FUNCTION(clGetDeviceIDs)
  SICKLE_VENDOR_FUNCTION(clGetDeviceInfo)
  SICKLE_VENDOR_FUNCTION(clCreateContext)
  SICKLE_VENDOR_FUNCTION(clGetContextInfo)
  SICKLE_VENDOR_FUNCTION(clRetainContext)
  SICKLE_VENDOR_FUNCTION(clReleaseContext)
  SICKLE_VENDOR_FUNCTION(clSVMAlloc)
  SICKLE_VENDOR_FUNCTION(clSVMFree)
  SICKLE_VENDOR_FUNCTION(clCreateBuffer)
  SICKLE_VENDOR_FUNCTION(clGetMemObjectInfo)
  SICKLE_VENDOR_FUNCTION(clGetImageInfo)
  SICKLE_VENDOR_FUNCTION(clRetainMemObject)
  SICKLE_VENDOR_FUNCTION(clReleaseMemObject)
  SICKLE_VENDOR_FUNCTION(clCreateProgramWithSource)
  SICKLE_VENDOR_FUNCTION(clCreateProgramWithBinary)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clCreateProgramWithIL)
  SICKLE_VENDOR_FUNCTION(clBuildProgram)
  SICKLE_VENDOR_FUNCTION(clCompileProgram)
  SICKLE_VENDOR_FUNCTION(clLinkProgram)
  SICKLE_VENDOR_FUNCTION(clRetainProgram)
  SICKLE_VENDOR_FUNCTION(clGetProgramInfo)
  SICKLE_VENDOR_FUNCTION(clGetProgramBuildInfo)
  SICKLE_VENDOR_FUNCTION(clReleaseProgram)
  SICKLE_VENDOR_FUNCTION(clCreateKernel)
  SICKLE_VENDOR_FUNCTION(clCreateKernelsInProgram)
  SICKLE_VENDOR_FUNCTION(clRetainKernel)
  SICKLE_VENDOR_FUNCTION(clGetKernelInfo)
  SICKLE_VENDOR_FUNCTION(clGetKernelWorkGroupInfo)
  SICKLE_VENDOR_FUNCTION(clSetKernelArg)
  SICKLE_VENDOR_FUNCTION(clSetKernelArgSVMPointer)
  SICKLE_VENDOR_FUNCTION(clSetKernelExecInfo)
  SICKLE_VENDOR_FUNCTION(clReleaseKernel)
  SICKLE_VENDOR_FUNCTION(clCreateCommandQueueWithProperties)
  SICKLE_VENDOR_FUNCTION(clGetCommandQueueInfo)
  SICKLE_VENDOR_FUNCTION(clRetainCommandQueue)
  SICKLE_VENDOR_FUNCTION(clReleaseCommandQueue)
  SICKLE_VENDOR_FUNCTION(clFlush)
  SICKLE_VENDOR_FUNCTION(clEnqueueNDRangeKernel)
  SICKLE_VENDOR_FUNCTION(clEnqueueNativeKernel)
  SICKLE_VENDOR_FUNCTION(clEnqueueSVMMemcpy)
  SICKLE_VENDOR_FUNCTION(clEnqueueSVMMemFill)
  SICKLE_VENDOR_FUNCTION(clEnqueueReadBuffer)
  SICKLE_VENDOR_FUNCTION(clEnqueueWriteBuffer)
  SICKLE_VENDOR_FUNCTION(clEnqueueReadImage)
  SICKLE_VENDOR_FUNCTION(clEnqueueWriteImage)
  SICKLE_VENDOR_FUNCTION(clEnqueueMapBuffer)
  SICKLE_VENDOR_FUNCTION(clEnqueueUnmapMemObject)
  SICKLE_VENDOR_FUNCTION(clEnqueueMarkerWithWaitList)
  SICKLE_VENDOR_FUNCTION(clEnqueueBarrierWithWaitList)
  SICKLE_VENDOR_FUNCTION(clWaitForEvents)
  SICKLE_VENDOR_FUNCTION(clSetEventCallback)
  SICKLE_VENDOR_FUNCTION(clGetEventInfo)
  SICKLE_VENDOR_FUNCTION(clGetEventProfilingInfo)
  SICKLE_VENDOR_FUNCTION(clRetainEvent)
  SICKLE_VENDOR_FUNCTION(clReleaseEvent)
};

/// Loads the ICD loader on first use.
inline const symbols& api() {
  static const symbols table;
  return table;
}

/// cl_intel_unified_shared_memory, as one platform has it.
struct usm_symbols {
  struct {
    cl_platform_id platform;
    void* find(const char* symbol) const { return api().clGetExtensionFunctionAddressForPlatform(platform, symbol); }
  } library;

  SICKLE_OPTIONAL_VENDOR_FUNCTION(clDeviceMemAllocINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clHostMemAllocINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clSharedMemAllocINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clMemFreeINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clSetKernelArgMemPointerINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clEnqueueMemcpyINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clEnqueueMemFillINTEL)
  SICKLE_OPTIONAL_VENDOR_FUNCTION(clEnqueueMigrateMemINTEL)

  /// Migrating is only a hint.
  bool is_complete() const {
    return clDeviceMemAllocINTEL && clHostMemAllocINTEL && clSharedMemAllocINTEL && clMemFreeINTEL &&
           clSetKernelArgMemPointerINTEL && clEnqueueMemcpyINTEL && clEnqueueMemFillINTEL;
  }
};

failure failure_of(cl_int code);

/// `action` completes "cannot ...".
template <typename... Action>
void check(cl_int code, const Action&... action) {
  if (code != CL_SUCCESS) [[unlikely]]
    fail_to(failure_of(code), action...);
}

using owned_context = vendor_handle<cl_context, api, &symbols::clReleaseContext>;
using owned_buffer = vendor_handle<cl_mem, api, &symbols::clReleaseMemObject>;
using owned_program = vendor_handle<cl_program, api, &symbols::clReleaseProgram>;
using owned_kernel = vendor_handle<cl_kernel, api, &symbols::clReleaseKernel>;
using owned_queue = vendor_handle<cl_command_queue, api, &symbols::clReleaseCommandQueue>;
using owned_event = vendor_handle<cl_event, api, &symbols::clReleaseEvent>;

// These call a clGet*Info function. A driver refuses what it does not know, which reads as zero or as empty.

template <typename T, typename Query, typename... Subject>
T query_value(Query query, Subject... subject) {
  T value{};
  return query(subject..., sizeof(T[1]), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <typename T, typename Query, typename... Subject>
std::vector<T> query_list(Query query, Subject... subject) {
  size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::vector<T> values(size / sizeof(T[1]));
  if (query(subject..., values.size() * sizeof(T[1]), values.data(), nullptr) != CL_SUCCESS) values.clear();
  return values;
}

/// Without the spaces that some drivers pad names with.
template <typename Query, typename... Subject>
std::string query_text(Query query, Subject... subject) {
  const std::vector<char> letters = query_list<char>(query, subject...);
  std::string text(letters.begin(), letters.end());
  constexpr std::string_view padding(" \n\0", 3);
  return text.erase(text.find_last_not_of(padding) + 1).erase(0, text.find_first_not_of(padding));
}

}  // namespace sickle::plugin
