// The checked devices, over the host plugin. All their lanes are one, so commands run in the order of their issue.
#include <sycl/detail/host_abi.h>

#include <cstring>

#include "checker.hpp"

namespace sickle::inspect {
namespace {

struct checked_host {
  sickle_plugin plugin;
  sickle_device device = nullptr;
  uint64_t memory_size = 0;
  sickle_code_target target{};
  const sickle_code_target* targets[1] = {&target};

  std::once_flag started;
  std::mutex mutex;  ///< One call at a time may queue a command.
  sickle_lane lane = nullptr;
  sickle_kernel work_runner = nullptr;
};

checked_host& host = *new checked_host{};
/// Programs that insist on either kind can then be checked.
char stand_ins[2];
const sickle_device gpu = reinterpret_cast<sickle_device>(&stand_ins[0]);
const sickle_device cpu = reinterpret_cast<sickle_device>(&stand_ins[1]);

sickle_device real(sickle_device device) { return device == gpu || device == cpu ? host.device : device; }

sickle_status list_devices(const sickle_device** devices, uint32_t* count) {
  static const sickle_device both[] = {gpu, cpu};
  const sickle_status status = host.plugin.devices(devices, count);
  if (status != SICKLE_OK) return status;
  host.device = **devices;
  *devices = both;
  *count = std::size(both);
  return status;
}

sickle_status describe(sickle_device device, sickle_device_info* info) {
  const sickle_status status = host.plugin.device_info(host.device, info);
  if (status != SICKLE_OK) return status;
  host.memory_size = info->global_memory_size;
  host.target = *info->targets[0];
  host.target.options = "check,work-items=fibers";
  info->targets = host.targets;
  info->target_count = 1;
  info->type = device == gpu ? SICKLE_DEVICE_GPU : SICKLE_DEVICE_CPU;
  info->platform_index = device == gpu ? 0 : 1;
  info->abilities &= ~uint64_t{SICKLE_HAS_SYSTEM_MEMORY};
  return status;
}

void run_work(const void* closure, sickle_host_group* /*group*/) {
  const std::unique_ptr<std::function<void()>> work{*static_cast<std::function<void()>* const*>(closure)};
  (*work)();
}

sickle_status make_context(const sickle_device* /*devices*/, uint32_t /*count*/, sickle_context* context) {
  sickle_status status = host.plugin.context_create(&host.device, 1, context);
  std::call_once(host.started, [&] {
    const sickle_host_entry entry = run_work;
    sickle_module module = nullptr;
    sickle_kernel_info unused{sizeof unused, 0, 0, 0};
    if (status == SICKLE_OK) status = host.plugin.lane_create(*context, host.device, &host.lane);
    if (status == SICKLE_OK)
      status = host.plugin.module_load(*context, host.device, SICKLE_CODE_HOST_FUNCTION, &entry, sizeof entry, &module);
    if (status == SICKLE_OK) status = host.plugin.module_kernel(module, "", &host.work_runner, &unused);
  });
  return status;
}

/// Needs the lock.
sickle_status queue_work(std::function<void()> work) {
  auto* const kept = new std::function{std::move(work)};
  const sickle_launch launch{
      sizeof launch, host.work_runner, {1, 1, 1}, {1, 1, 1}, SICKLE_HOST_SUB_GROUP_SIZE, 0, &kept,
      sizeof(void*), alignof(void*),   nullptr,   0};
  return host.plugin.launch(host.lane, &launch, nullptr);
}

sickle_status launch_checked(sickle_lane /*lane*/, const sickle_launch* given, sickle_mark mark) {
  const std::shared_ptr<checked_launch> checked = checker::get().starting_launch(*given);
  const check::launch* const address = checked.get();
  std::string closure{static_cast<const char*>(given->closure), given->closure_size};
  closure.resize(check::launch_offset(given->closure_size));
  closure.append(reinterpret_cast<const char*>(&address), sizeof(void*));
  sickle_launch launch = *given;
  launch.closure = closure.data();
  launch.closure_size = closure.size();

  const std::scoped_lock lock{host.mutex};
  sickle_status status = queue_work([checked] { checker::get().prepare(*checked); });
  if (status == SICKLE_OK) status = host.plugin.launch(host.lane, &launch, mark);
  return status == SICKLE_OK ? queue_work([kept_until_then = checked] {}) : status;
}

sickle_status copy_checked(sickle_lane /*lane*/, const sickle_copy* given, sickle_mark mark) {
  sickle_copy copy = *given;
  copy.destination = checker::get().memory.storage_of(copy.destination);
  copy.source = checker::get().memory.storage_of(copy.source);
  const std::scoped_lock lock{host.mutex};
  return host.plugin.copy(host.lane, &copy, mark);
}

sickle_status fill_checked(sickle_lane /*lane*/, const sickle_fill* given, sickle_mark mark) {
  sickle_fill fill = *given;
  fill.destination = checker::get().memory.storage_of(fill.destination);
  const std::scoped_lock lock{host.mutex};
  return host.plugin.fill(host.lane, &fill, mark);
}

sickle_status allocate(sickle_context /*context*/, sickle_device /*device*/, sickle_memory_kind kind, uint64_t size,
                       uint64_t /*alignment*/, void** pointer) {
  const block* const made = size <= host.memory_size ? checker::get().memory.allocate(kind, size) : nullptr;
  if (made == nullptr) return SICKLE_OUT_OF_MEMORY;
  *pointer = reinterpret_cast<void*>(made->first);
  return SICKLE_OK;
}

sickle_status deallocate(sickle_context /*context*/, sickle_device /*device*/, sickle_memory_kind /*kind*/,
                         void* pointer) {
  checker::get().release(*checker::get().memory.find(pointer));
  return SICKLE_OK;
}

}  // namespace

void run_in_turn(std::function<void()> work) {
  const std::scoped_lock lock{host.mutex};
  queue_work(std::move(work));
}

void adapt_host_plugin(sickle_plugin& table) {
  host.plugin = table;
  table.devices = list_devices;
  table.device_info = describe;
  table.context_create = make_context;
  table.allocate = allocate;
  table.deallocate = deallocate;
  table.launch = launch_checked;
  table.copy = copy_checked;
  table.fill = fill_checked;
  table.module_load = [](sickle_context context, sickle_device device, auto... rest) {
    return host.plugin.module_load(context, real(device), rest...);
  };
  table.mark_create = [](sickle_context context, sickle_device device, auto... rest) {
    return host.plugin.mark_create(context, real(device), rest...);
  };
  table.lane_create = [](sickle_context, sickle_device, sickle_lane* lane) -> sickle_status {
    *lane = host.lane;
    return SICKLE_OK;
  };
  table.lane_destroy = [](sickle_lane) -> sickle_status { return SICKLE_OK; };
  table.await = [](sickle_lane, sickle_mark) -> sickle_status { return SICKLE_OK; };
  table.record = [](sickle_lane lane, sickle_mark mark) {
    const std::scoped_lock lock{host.mutex};
    return host.plugin.record(lane, mark);
  };
}

}  // namespace sickle::inspect
