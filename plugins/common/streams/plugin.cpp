// The plugin's name and extensions, and what the driver's results mean.
#include "common/details.hpp"
#include "common/streams/handles.hpp"

namespace sickle::plugin {
namespace {

constexpr sickle_prefetch_extension prefetch_table{sizeof(sickle_prefetch_extension), guarded<prefetch>};

void is_ordinary_memory(sickle_device device, const void* pointer, uint32_t* answer) {
  const device_scope scope(device);
  *answer = vendor::is_ordinary_memory(pointer) ? 1 : 0;
}

constexpr sickle_staging_extension staging_table{sizeof(sickle_staging_extension), guarded<is_ordinary_memory>};

void run_native(sickle_lane lane, void (*task)(void*), void* argument) {
  const device_scope scope(lane->device);
  task(argument);
}

constexpr sickle_native_command_extension native_command_table{sizeof(sickle_native_command_extension),
                                                               guarded<run_native>};

constexpr sickle_native_extension native_table{
    .size = sizeof(sickle_native_extension),
    .device = guarded<+[](sickle_device device, uintptr_t* native) { *native = device->ordinal; }>,
    .context = guarded<+[](sickle_context /*context*/, sickle_device device, uintptr_t* native) {
      *native = uintptr_t(device->context());
    }>,
    .lane = guarded<+[](sickle_lane lane, uintptr_t* native) { *native = uintptr_t(lane->stream.get()); }>,
};

void adopt_lane(sickle_context /*context*/, sickle_device device, uintptr_t native, sickle_lane* lane) {
  *lane = new sickle_lane_t{device, owned_stream(vendor::stream(native)), true};
}

void adopt_mark(sickle_context /*context*/, sickle_device device, uintptr_t native, sickle_mark* mark) {
  *mark = new sickle_mark_t{device, nullptr, owned_event(vendor::event(native)), {}, true};
}

/// The vendors have no platforms, and a device has the one context that their own runtimes use.
constexpr sickle_native_exchange_extension exchange_table{
    .size = sizeof(sickle_native_exchange_extension),
    .platform = nullptr,
    .mark = guarded<+[](sickle_mark mark, uintptr_t* native) { *native = uintptr_t(mark->end.get()); }>,
    .adopt_context = nullptr,
    .adopt_lane = guarded<adopt_lane>,
    .adopt_mark = guarded<adopt_mark>,
};

}  // namespace

const char* const name = vendor::backend_name;

const void* extension(std::string_view name) noexcept {
  if (name == SICKLE_EXTENSION_DEVICE_DETAILS) return &device_details_table;
  if (name == SICKLE_EXTENSION_NATIVE_COMMANDS) return &native_command_table;
  if (name == SICKLE_EXTENSION_PEERS) return &peer_table;
  if (name == SICKLE_EXTENSION_PREFETCH) return &prefetch_table;
  if (name == SICKLE_EXTENSION_NATIVE) return &native_table;
  if (name == SICKLE_EXTENSION_NATIVE_EXCHANGE) return &exchange_table;
  if (name == SICKLE_EXTENSION_STAGING) return &staging_table;
  return vendor::own_extension(name);
}

sickle_status vendor::status_of(int code) {
  switch (code) {
    case out_of_memory: return SICKLE_OUT_OF_MEMORY;
    case not_supported: return SICKLE_UNSUPPORTED;
    case invalid_value:
    case not_found:
    case out_of_resources: return SICKLE_INVALID_ARGUMENT;
    case invalid_image:
    case no_binary_for_gpu:
    case invalid_ptx:
    case unsupported_ptx:
    case invalid_source:
    case unresolved_symbol:
    case image_init_failed: return SICKLE_INVALID_CODE;
    case shut_down:
    case uncorrectable_ecc:
    case illegal_address:
    case timed_out:
    case context_destroyed:
    case assertion_failed: return SICKLE_DEVICE_LOST;
    default: return code >= first_kernel_fault && code <= last_kernel_fault ? SICKLE_DEVICE_LOST : SICKLE_FAILED;
  }
}

}  // namespace sickle::plugin
