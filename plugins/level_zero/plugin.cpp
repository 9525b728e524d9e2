// The plugin's name and extensions.
#include "common/details.hpp"
#include "handles.hpp"

namespace sickle::plugin {
namespace {

void native_platform(sickle_device device, uintptr_t* handle) { *handle = uintptr_t(device->driver); }
void native_device(sickle_device device, uintptr_t* handle) { *handle = uintptr_t(device->handle); }
void native_context(sickle_context context, sickle_device /*device*/, uintptr_t* handle) {
  *handle = uintptr_t(context->native.get());
}
void native_lane(sickle_lane lane, uintptr_t* list) { *list = uintptr_t(give_out_list(lane)); }

void native_mark(sickle_mark mark, uintptr_t* event) { *event = uintptr_t(mark->end.get()); }
void native_kernel(sickle_kernel kernel, uintptr_t* native, uintptr_t* module) {
  *native = uintptr_t(kernel->native.get());
  *module = uintptr_t(kernel->module);
}

void adopt_lane(sickle_context context, sickle_device device, uintptr_t list, sickle_lane* lane) {
  if (list == 0) fail(SICKLE_INVALID_ARGUMENT, "the command list is null");
  sickle_lane_t& adopted = *(*lane = new sickle_lane_t);
  adopted.context = context;
  adopted.device = device;
  adopted.is_given_out = adopted.is_borrowed = true;
  adopted.list.reset(ze_command_list_handle_t(list));
}

void adopt_mark(sickle_context context, sickle_device device, uintptr_t event, sickle_mark* mark) {
  if (event == 0) fail(SICKLE_INVALID_ARGUMENT, "the event is null");
  *mark = mark_create(context, device, 0);
  (*mark)->end = shared_event(shared_event(), ze_event_handle_t(event));
}

void run_native(sickle_lane lane, void (*task)(void*), void* argument) {
  give_out_list(lane);  // From here on, barriers surround each of the lane's own commands.
  task(argument);
}

constexpr sickle_native_command_extension native_command_table{sizeof(sickle_native_command_extension),
                                                               guarded<run_native>};

constexpr sickle_native_extension native_table{sizeof(sickle_native_extension), guarded<native_device>,
                                               guarded<native_context>, guarded<native_lane>};
constexpr sickle_native_exchange_extension exchange_table{sizeof(sickle_native_exchange_extension),
                                                          guarded<native_platform>,
                                                          guarded<native_mark>,
                                                          nullptr,
                                                          guarded<adopt_lane>,
                                                          guarded<adopt_mark>};
constexpr sickle_foreign_code_extension foreign_code_table{sizeof(sickle_foreign_code_extension),
                                                           guarded<native_kernel>,
                                                           guarded<describe_foreign>,
                                                           guarded<launch_foreign>,
                                                           nullptr,
                                                           nullptr,
                                                           nullptr,
                                                           nullptr};
constexpr sickle_prefetch_extension prefetch_table{sizeof(sickle_prefetch_extension), guarded<prefetch>};

}  // namespace

const char* const name = "level_zero";

const void* extension(std::string_view name) noexcept {
  if (name == SICKLE_EXTENSION_DEVICE_DETAILS) return &device_details_table;
  if (name == SICKLE_EXTENSION_NATIVE_COMMANDS) return &native_command_table;
  if (name == SICKLE_EXTENSION_PEERS) return &peer_table;
  if (name == SICKLE_EXTENSION_NATIVE) return &native_table;
  if (name == SICKLE_EXTENSION_NATIVE_EXCHANGE) return &exchange_table;
  if (name == SICKLE_EXTENSION_FOREIGN_CODE) return &foreign_code_table;
  return name == SICKLE_EXTENSION_PREFETCH ? &prefetch_table : nullptr;
}

}  // namespace sickle::plugin
