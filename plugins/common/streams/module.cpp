// Modules and their kernels.
#include <algorithm>

#include "common/elf.hpp"
#include "common/streams/handles.hpp"

namespace sickle::plugin {

sickle_module module_load(sickle_context /*context*/, sickle_device device, sickle_code_format format,
                          std::span<const std::byte> code) {
  const vendor::device_description& description = device->description;
  if (format != SICKLE_CODE_NATIVE && std::ranges::count(description.formats, format) == 0) {
    fail(SICKLE_UNSUPPORTED, description.name, " does not take code of format ", format);
  }
  if (format != SICKLE_CODE_PTX) require_whole_elf(code);
  const device_scope scope(device);
  auto module = std::make_unique<sickle_module_t>();
  module->device = device;
  module->image.resize(code.size() + 1);
  std::ranges::copy(code, module->image.begin());
  module->was_compiled = vendor::prepare_image(format, module->image);
  vendor::module loaded{};
  vendor::check(vendor::api().module_load(&loaded, module->image.data()), "load kernels on ", description.name);
  module->loaded.reset(loaded);
  return module.release();
}

std::span<const std::byte> module_binary(sickle_module module) {
  if (!module->was_compiled) fail(SICKLE_UNSUPPORTED, "the module was loaded from native code");
  return module->image;
}

// Where the driver loads lazily, getting the function loads it. That may wait for the device, so it is not left to the
// first launch.
sickle_kernel module_kernel(sickle_module module, const char* symbol, sickle_kernel_info& info) {
  const device_scope scope(module->device);
  vendor::function function{};
  vendor::check(vendor::api().module_function(&function, module->loaded.get(), symbol), "get the kernel ", symbol);
  const auto attribute = [&](auto which) {
    int value = 0;
    vendor::check(vendor::api().function_attribute(&value, which, function), "inspect the kernel ", symbol);
    return value;
  };
  info.max_group_size = attribute(vendor::function_max_group_size);
  info.static_local_memory_size = attribute(vendor::function_local_memory_size);
  info.private_memory_size = attribute(vendor::function_private_memory_size);
  const std::lock_guard lock(module->mutex);
  return &module->kernels.try_emplace(symbol, function, int(info.static_local_memory_size)).first->second;
}

void module_destroy(sickle_module module) { destroy_on_device(module); }

}  // namespace sickle::plugin
