// Modules and kernels, which are OpenCL's programs and kernels.
#include <algorithm>

#include "driver.hpp"

struct _ze_module_handle_t : test_driver::object {
  using object::object;
  ~_ze_module_handle_t() override { clReleaseProgram(native); }
  cl_program native = nullptr;
};

struct _ze_module_build_log_handle_t : test_driver::object {
  std::string text;
};

namespace test_driver {
namespace {

void create_module(ze_context_handle_t context, ze_device_handle_t /*device*/, const ze_module_desc_t* wanted,
                   ze_module_handle_t* module, ze_module_build_log_handle_t* log) {
  require_type(wanted, ZE_STRUCTURE_TYPE_MODULE_DESC);
  live(context);
  const cl_device_id device = state().device;
  const uint8_t* code = wanted->pInputModule;
  const bool is_native = wanted->format == ZE_MODULE_FORMAT_NATIVE;
  constexpr size_t minor_version_offset = 5;
  require(is_native || (wanted->inputSize > minor_version_offset && code[minor_version_offset] <= 2),
          "a module's SPIR-V is no newer than spirvVersionSupported");
  const cl_program program =
      is_native ? clCreateProgramWithBinary(state().context, 1, &device, &wanted->inputSize, &code, nullptr, nullptr)
                : clCreateProgramWithIL(state().context, code, wanted->inputSize, nullptr);
  const bool is_built = program && clBuildProgram(program, 1, &device, "", nullptr, nullptr) == CL_SUCCESS;
  if (log) {
    std::vector<char> text(1 << 16);
    if (program) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, text.size() - 1, text.data(), nullptr);
    (*log = new _ze_module_build_log_handle_t)->text = text.data();
  }
  if (program && !is_built) clReleaseProgram(program);
  succeed_if(is_built, is_native ? ZE_RESULT_ERROR_INVALID_NATIVE_BINARY : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  (*module = new _ze_module_handle_t(context))->native = program;
}

void get_binary(ze_module_handle_t module, size_t* size, uint8_t* binary) {
  const size_t room = *size;
  clGetProgramInfo(live(module).native, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, nullptr);
  if (!binary) return;
  require(room >= *size, "a binary's buffer is large enough", ZE_RESULT_ERROR_INVALID_SIZE);
  clGetProgramInfo(module->native, CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr);
}

void get_log(ze_module_build_log_handle_t log, size_t* size, char* text) {
  const size_t needed = live(log).text.size() + 1;
  if (text) std::copy_n(log->text.c_str(), std::min(*size, needed), text);
  *size = needed;
}

void create_kernel(ze_module_handle_t module, const ze_kernel_desc_t* wanted, ze_kernel_handle_t* kernel) {
  require_type(wanted, ZE_STRUCTURE_TYPE_KERNEL_DESC);
  const cl_kernel native = clCreateKernel(live(module).native, wanted->pKernelName, nullptr);
  succeed_if(native, ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
  cl_uint count = 0;
  clGetKernelInfo(native, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  *kernel = new _ze_kernel_handle_t(module);
  (*kernel)->native = native;
  (*kernel)->arguments.resize(count);
}

void get_kernel_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t* properties) {
  require_type(properties, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  properties->numKernelArgs = live(kernel).arguments.size();
  size_t limit = 0;
  clGetKernelWorkGroupInfo(kernel->native, state().device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr);
  properties->maxSubgroupSize = 16;
  properties->maxNumSubgroups = std::min<size_t>(limit, max_group_size) / properties->maxSubgroupSize;
}

void get_kernel_name(ze_kernel_handle_t kernel, size_t* size, char* name) {
  clGetKernelInfo(live(kernel).native, CL_KERNEL_FUNCTION_NAME, name ? *size : 0, name, size);
}

void set_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  const uint64_t size = uint64_t{x} * y * z;
  require(size != 0 && size <= max_group_size, "a group's size is within the device's limits",
          ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  live(kernel).group_size = {x, y, z};
}

void set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void* value) {
  require(index < live(kernel).arguments.size(), "only arguments that the kernel has are set",
          ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  require(clSetKernelArg(kernel->native, index, size, value) == CL_SUCCESS, "an argument has its parameter's size",
          ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  kernel->arguments[index] = {size, value ? std::string(static_cast<const char*>(value), size) : ""};
}

void set_indirect_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  live(kernel).indirect_access = flags;
}

}  // namespace
}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Module, ze_module_dditable_t) {
  table.pfnCreate = entry<create_module>;
  table.pfnGetNativeBinary = entry<get_binary>;
  table.pfnDestroy = entry<destroy<_ze_module_handle_t>>;
}

TEST_DRIVER_TABLE(ModuleBuildLog, ze_module_build_log_dditable_t) {
  table.pfnGetString = entry<get_log>;
  table.pfnDestroy = entry<destroy<_ze_module_build_log_handle_t>>;
}

TEST_DRIVER_TABLE(Kernel, ze_kernel_dditable_t) {
  table.pfnCreate = entry<create_kernel>;
  table.pfnGetName = entry<get_kernel_name>;
  table.pfnGetProperties = entry<get_kernel_properties>;
  table.pfnSetGroupSize = exclusive_entry<set_group_size>;
  table.pfnSetArgumentValue = exclusive_entry<set_argument>;
  table.pfnSetIndirectAccess = exclusive_entry<set_indirect_access>;
  table.pfnDestroy = entry<destroy<_ze_kernel_handle_t>>;
}
