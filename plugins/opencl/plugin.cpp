// The plugin's name and extensions.
#include <algorithm>

#include "common/details.hpp"
#include "handles.hpp"

namespace sickle::plugin {
namespace {

/// SYCL has the program release what get_native gives it.
template <typename Handle>
Handle retained(cl_int (*retain)(Handle), Handle handle) {
  check(retain(handle), "share an OpenCL object");
  return handle;
}

void native_context(sickle_context context, sickle_device /*device*/, uintptr_t* native) {
  *native = uintptr_t(retained(api().clRetainContext, context->native()));
}

void native_lane(sickle_lane lane, uintptr_t* native) {
  *native = uintptr_t(retained(api().clRetainCommandQueue, give_out_queue(lane)));
}

void native_mark(sickle_mark mark, uintptr_t* native) {
  *native = mark->end ? uintptr_t(retained(api().clRetainEvent, mark->end.get())) : 0;
}

void adopt_context(uintptr_t native, sickle_context* context, const sickle_device** members, uint32_t* count) {
  const auto given = cl_context(native);
  std::size_t size = 0;
  check(api().clGetContextInfo(given, CL_CONTEXT_DEVICES, 0, nullptr, &size), "list a context's devices");
  std::vector<cl_device_id> ids(size / sizeof(cl_device_id));
  check(api().clGetContextInfo(given, CL_CONTEXT_DEVICES, size, ids.data(), nullptr), "list a context's devices");

  std::vector<sickle_device> known;
  std::ranges::copy_if(devices(), std::back_inserter(known),
                       [&](sickle_device device) { return std::ranges::find(ids, device->id) != ids.end(); });
  *context = new sickle_context_t(known, owned_context(retained(api().clRetainContext, given)));
  *members = (*context)->devices.data();
  *count = known.size();
}

template <typename T>
T queue_value(cl_command_queue queue, cl_command_queue_info name) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles.
  check(api().clGetCommandQueueInfo(queue, name, sizeof value, &value, nullptr), "examine a command queue");
  return value;
}

void adopt_lane(sickle_context context, sickle_device device, uintptr_t native, sickle_lane* lane) {
  const auto given = cl_command_queue(native);
  if (queue_value<cl_context>(given, CL_QUEUE_CONTEXT) != context->native() ||
      queue_value<cl_device_id>(given, CL_QUEUE_DEVICE) != device->id)
    fail(SICKLE_INVALID_ARGUMENT, "the command queue belongs to another context or device");
  if ((queue_value<cl_command_queue_properties>(given, CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) !=
      0)
    fail(SICKLE_UNSUPPORTED, "the command queue is out of order; make one that is in order");
  auto adopted = std::make_unique<sickle_lane_t>();
  adopted->context = context;
  adopted->device = device;
  adopted->queue.reset(retained(api().clRetainCommandQueue, given));
  adopted->is_given_out = true;
  *lane = adopted.release();
}

void adopt_mark(sickle_context context, sickle_device device, uintptr_t native, sickle_mark* mark) {
  owned_event shared(retained(api().clRetainEvent, cl_event(native)));
  *mark = mark_create(context, device, 0);
  (*mark)->end = std::move(shared);
}

void run_native(sickle_lane lane, void (*task)(void*), void* argument) {
  const cl_command_queue queue = give_out_queue(lane);
  task(argument);
  check(api().clFlush(queue), "start a native command");
}

constexpr sickle_native_command_extension native_command_table{sizeof(sickle_native_command_extension),
                                                               guarded<run_native>};

constexpr sickle_native_extension native_table{
    .size = sizeof(sickle_native_extension),
    .device = guarded<+[](sickle_device device, uintptr_t* id) { *id = uintptr_t(device->id); }>,
    .context = guarded<native_context>,
    .lane = guarded<native_lane>,
};

constexpr sickle_native_exchange_extension exchange_table{
    .size = sizeof(sickle_native_exchange_extension),
    .platform = guarded<+[](sickle_device device, uintptr_t* id) { *id = uintptr_t(device->platform); }>,
    .mark = guarded<native_mark>,
    .adopt_context = guarded<adopt_context>,
    .adopt_lane = guarded<adopt_lane>,
    .adopt_mark = guarded<adopt_mark>,
};

constexpr sickle_native_details_extension details_table{
    .size = sizeof(sickle_native_details_extension),
    .last_error_code = last_vendor_code,
    .extensions = guarded<+[](sickle_device device, const char** of_platform, const char** of_device) {
      *of_platform = device->platform_extensions.c_str();
      *of_device = device->extensions.c_str();
    }>,
};

constexpr sickle_prefetch_extension prefetch_table{sizeof(sickle_prefetch_extension), guarded<prefetch>};

}  // namespace

const char* const name = "opencl";

const void* extension(std::string_view name) noexcept {
  if (name == SICKLE_EXTENSION_DEVICE_DETAILS) return &device_details_table;
  if (name == SICKLE_EXTENSION_NATIVE_COMMANDS) return &native_command_table;
  if (name == SICKLE_EXTENSION_NATIVE) return &native_table;
  if (name == SICKLE_EXTENSION_NATIVE_EXCHANGE) return &exchange_table;
  if (name == SICKLE_EXTENSION_NATIVE_DETAILS) return &details_table;
  if (name == SICKLE_EXTENSION_FOREIGN_CODE) return &foreign_code_table;
  if (name == SICKLE_EXTENSION_FOREIGN_MEMORY) return &foreign_memory_table;
  if (name == SICKLE_EXTENSION_PREFETCH) return &prefetch_table;
  return nullptr;
}

}  // namespace sickle::plugin
