// The functions of namespace sycl::opencl, and OpenCL's own header.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <sycl/sycl.hpp>

namespace sycl {
namespace detail {

SICKLE_API bundle_base adopt_programs(backend which, const std::vector<std::uintptr_t>& natives, const context& owner,
                                      const std::vector<device>& devices, bundle_state state);
SICKLE_API bundle_base adopt_kernels(backend which, const std::vector<std::uintptr_t>& natives, const context& owner,
                                     const std::vector<device>& devices);

}  // namespace detail

namespace opencl {

template <bundle_state State>
kernel_bundle<State> create_bundle(const context& owner, const std::vector<device>& devices,
                                   const std::vector<cl_program>& programs) {
  return detail::state_access::make<kernel_bundle<State>>(
      detail::adopt_programs(backend::opencl, detail::as_numbers(programs), owner, devices, State));
}

inline kernel_bundle<bundle_state::executable> create_bundle(const context& owner, const std::vector<device>& devices,
                                                             const std::vector<cl_kernel>& kernels) {
  return detail::state_access::make<kernel_bundle<bundle_state::executable>>(
      detail::adopt_kernels(backend::opencl, detail::as_numbers(kernels), owner, devices));
}

inline bool has_extension(const platform& asked, const std::string& extension) {
  detail::check_backend(backend::opencl, asked.get_backend());
  return asked.has_extension(extension);
}
inline bool has_extension(const device& asked, const std::string& extension) {
  detail::check_backend(backend::opencl, asked.get_backend());
  return asked.has_extension(extension);
}

inline ::cl_int get_error_code(const exception& error) {
  return static_cast<::cl_int>(detail::vendor_code_of(error, backend::opencl));
}

#define SICKLE_REFERENCE_COUNT(type, query, name)                                           \
  inline ::cl_uint get_reference_count(type object) {                                       \
    ::cl_uint count = 0;                                                                    \
    if (query(object, name, sizeof count, &count, nullptr) != CL_SUCCESS)                   \
      detail::raise(errc::invalid, "get_reference_count: the handle is not a live " #type); \
    return count;                                                                           \
  }
SICKLE_REFERENCE_COUNT(cl_command_queue, clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_context, clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_device_id, clGetDeviceInfo, CL_DEVICE_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_event, clGetEventInfo, CL_EVENT_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_kernel, clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_mem, clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_program, clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT)
SICKLE_REFERENCE_COUNT(cl_sampler, clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT)
#undef SICKLE_REFERENCE_COUNT

}  // namespace opencl
}  // namespace sycl
