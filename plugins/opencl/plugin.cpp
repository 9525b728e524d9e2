// The plugin's name and extensions.
#include "handles.hpp"

namespace sickle::plugin {

const char* const name = "opencl";

const void* extension(std::string_view name) noexcept {
  static constexpr sickle_native_extension native{
      .size = sizeof(sickle_native_extension),
      .device = guarded<+[](sickle_device device, uintptr_t* id) { *id = uintptr_t(device->id); }>,
      .context = guarded<+[](sickle_context context, sickle_device /*device*/, uintptr_t* handle) {
        *handle = uintptr_t(context->native());
      }>,
      .lane = guarded<+[](sickle_lane lane, uintptr_t* queue) { *queue = uintptr_t(give_out_queue(lane)); }>,
  };
  static constexpr sickle_prefetch_extension prefetching{sizeof(sickle_prefetch_extension), guarded<prefetch>};
  if (name == SICKLE_EXTENSION_NATIVE) return &native;
  if (name == SICKLE_EXTENSION_PREFETCH) return &prefetching;
  return nullptr;
}

}  // namespace sickle::plugin
