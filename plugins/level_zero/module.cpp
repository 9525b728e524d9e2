// Modules. A kernel is one ze_kernel_handle_t, which launches take turns with.
#include "handles.hpp"

namespace sickle::plugin {
namespace {

std::string text_of(const owned_build_log& log) {
  size_t size = 0;
  if (!log || api().zeModuleBuildLogGetString(log.get(), &size, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::string text(size, '\0');
  api().zeModuleBuildLogGetString(log.get(), &size, text.data());
  return text.substr(0, text.find('\0'));
}

}  // namespace

sickle_module module_load(sickle_context context, sickle_device device, sickle_code_format format,
                          std::span<const std::byte> code) {
  if (format != SICKLE_CODE_NATIVE && format != SICKLE_CODE_SPIRV)
    fail(SICKLE_UNSUPPORTED, device->info.name, " takes SPIR-V, not code of format ", format);
  auto module = std::make_unique<sickle_module_t>();
  module->device = device;
  module->was_compiled = format == SICKLE_CODE_SPIRV;
  if (module->was_compiled) check_spirv_header(code);

  auto wanted = tagged<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  wanted.format = module->was_compiled ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE;
  wanted.inputSize = code.size();
  wanted.pInputModule = reinterpret_cast<const uint8_t*>(code.data());
  wanted.pBuildFlags = "";
  ze_module_handle_t native = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  const ze_result_t outcome = api().zeModuleCreate(context->native.get(), device->handle, &wanted, &native, &log);
  check(outcome, "compile kernels for ", device->info.name, ", whose log says \"", text_of(owned_build_log(log)), '"');
  module->native.reset(native);
  return module.release();
}

std::span<const std::byte> module_binary(sickle_module module) {
  if (!module->was_compiled) fail(SICKLE_UNSUPPORTED, "the module was loaded from native code");
  const std::lock_guard lock(module->mutex);
  if (module->binary.empty()) {
    size_t size = 0;
    check(api().zeModuleGetNativeBinary(module->native.get(), &size, nullptr), "read a module's binary");
    std::vector<std::byte> binary(size);
    check(api().zeModuleGetNativeBinary(module->native.get(), &size, reinterpret_cast<uint8_t*>(binary.data())),
          "read a module's binary");
    module->binary = std::move(binary);
  }
  return module->binary;
}

void allow_indirect_access(ze_kernel_handle_t kernel) {
  check(api().zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                    ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED),
        "let a kernel follow pointers");
}

ze_kernel_properties_t properties_of(ze_kernel_handle_t kernel) {
  auto properties = tagged<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  check(api().zeKernelGetProperties(kernel, &properties), "inspect a kernel");
  return properties;
}

// A kernel with narrow sub-groups runs out of hardware threads before the device's limit.
uint64_t max_group_size(sickle_device device, const ze_kernel_properties_t& kernel) {
  const uint64_t by_threads = uint64_t{kernel.maxSubgroupSize} * kernel.maxNumSubgroups;
  return std::min(device->info.max_group_size, by_threads != 0 ? by_threads : UINT64_MAX);
}

// Level Zero does not say which context or device a kernel is for.
void describe_foreign(sickle_context /*context*/, sickle_device device, uintptr_t kernel,
                      sickle_foreign_kernel_info* info) {
  const auto native = ze_kernel_handle_t(kernel);
  const ze_kernel_properties_t properties = properties_of(native);
  thread_local std::string name;
  size_t length = 0;
  check(api().zeKernelGetName(native, &length, nullptr), "inspect a kernel");
  name.assign(length, '\0');
  check(api().zeKernelGetName(native, &length, name.data()), "inspect a kernel");
  deliver({.size = 0,
           .name = name.c_str(),
           .attributes = "",
           .program = 0,
           .argument_count = properties.numKernelArgs,
           .required_local_size = {properties.requiredGroupSizeX, properties.requiredGroupSizeY,
                                   properties.requiredGroupSizeZ},
           .max_group_size = max_group_size(device, properties),
           .private_memory_size = properties.privateMemSize + properties.spillMemSize},
          info);
}

sickle_kernel module_kernel(sickle_module module, const char* symbol, sickle_kernel_info& info) {
  const ze_kernel_desc_t wanted{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, symbol};
  ze_kernel_handle_t native = nullptr;
  check(api().zeKernelCreate(module->native.get(), &wanted, &native), "get the kernel ", symbol);
  owned_kernel kernel(native);
  allow_indirect_access(native);
  const ze_kernel_properties_t properties = properties_of(native);
  const local_arguments locals(properties.numKernelArgs);
  info.max_group_size = max_group_size(module->device, properties);
  info.static_local_memory_size = properties.localMemSize + locals.overhead();
  info.private_memory_size = properties.privateMemSize + properties.spillMemSize;
  const std::lock_guard lock(module->mutex);
  return &module->kernels.try_emplace(symbol, std::move(kernel), locals, module->native.get()).first->second;
}

void module_destroy(sickle_module module) { delete module; }

}  // namespace sickle::plugin
