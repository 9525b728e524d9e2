// The plugin's name and extensions.
#include "handles.hpp"

namespace sickle::plugin {
namespace {

void native_platform(sickle_device device, uintptr_t* handle) { *handle = uintptr_t(device->driver); }
void native_device(sickle_device device, uintptr_t* handle) { *handle = uintptr_t(device->handle); }
void native_context(sickle_context context, sickle_device /*device*/, uintptr_t* handle) {
  *handle = uintptr_t(context->native.get());
}
void native_lane(sickle_lane lane, uintptr_t* list) { *list = uintptr_t(give_out_list(lane)); }

constexpr sickle_native_extension native_table{sizeof(sickle_native_extension), guarded<native_device>,
                                               guarded<native_context>, guarded<native_lane>};
constexpr sickle_native_exchange_extension exchange_table{
    sizeof(sickle_native_exchange_extension), guarded<native_platform>, nullptr, nullptr, nullptr, nullptr};
constexpr sickle_prefetch_extension prefetch_table{sizeof(sickle_prefetch_extension), guarded<prefetch>};

}  // namespace

const char* const name = "level_zero";

const void* extension(std::string_view name) noexcept {
  if (name == SICKLE_EXTENSION_NATIVE) return &native_table;
  if (name == SICKLE_EXTENSION_NATIVE_EXCHANGE) return &exchange_table;
  return name == SICKLE_EXTENSION_PREFETCH ? &prefetch_table : nullptr;
}

}  // namespace sickle::plugin
