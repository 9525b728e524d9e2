#include "runtime/scheduler/backend_context.hpp"

#include "runtime/scheduler/fork.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

struct context_table {
  std::mutex mutex;
  std::map<std::vector<const device_state*>, backend_context*> by_devices;
  std::vector<backend_context*> all;

  static context_table& get() {
    static auto* const instance = new context_table;
    return *instance;
  }
};

sickle_context make_native_context(const std::vector<const device_state*>& devices) {
  std::vector<sickle_device> handles(devices.size());
  std::ranges::transform(devices, handles.begin(), &device_state::handle);
  const plugin& backend = devices.front()->backend();
  sickle_context context = nullptr;
  backend.check(backend->context_create(handles.data(), handles.size(), &context), "make a context");
  return context;
}

}  // namespace

backend_context& backend_context::of(std::vector<const device_state*> devices) {
  refuse_if_forked();
  for (const device_state*& device : devices) device = &device->root();
  std::ranges::sort(devices, {}, &device_state::number);
  devices.erase(std::ranges::unique(devices).begin(), devices.end());
  context_table& table = context_table::get();
  const std::scoped_lock lock{table.mutex};
  auto found = table.by_devices.find(devices);
  if (found == table.by_devices.end()) {
    table.all.push_back(new backend_context{make_native_context(devices), devices});
    found = table.by_devices.emplace(devices, table.all.back()).first;
  }
  return *found->second;
}

backend_context& backend_context::adopt(sickle_context native, const std::vector<const device_state*>& devices) {
  context_table& table = context_table::get();
  const std::scoped_lock lock{table.mutex};
  return *table.all.emplace_back(new backend_context{native, devices});
}

std::vector<backend_context*> backend_context::all() {
  context_table& table = context_table::get();
  const std::scoped_lock lock{table.mutex};
  return table.all;
}

backend_context::backend_context(sickle_context native, const std::vector<const device_state*>& devices) {
  for (const device_state* device : devices) executors_.emplace_back(*this, native, *device);
}

std::vector<const device_state*> backend_context::devices() const {
  std::vector<const device_state*> states(executors_.size());
  std::ranges::transform(executors_, states.begin(), [](const executor& each) { return &each.device(); });
  return states;
}

executor& backend_context::executor_for(const device_state& device) {
  const auto is_its = [&](const executor& each) { return &each.device() == &device; };
  if (device.parent == nullptr) return *std::ranges::find_if(executors_, is_its);
  const std::scoped_lock lock{sub_devices_mutex_};
  const auto found = std::ranges::find_if(sub_device_executors_, is_its);
  return found != sub_device_executors_.end()
             ? *found
             : sub_device_executors_.emplace_back(*this, executors_.front().context(), device);
}

std::vector<lane*> backend_context::all_lanes() {
  std::vector<lane*> lanes;
  const std::scoped_lock lock{sub_devices_mutex_};
  for (std::deque<executor>* group : {&executors_, &sub_device_executors_})
    for (executor& device : *group) device.add_lanes_to(lanes);
  return lanes;
}

void backend_context::add(queue_state& queue) {
  const std::scoped_lock lock{queues_mutex_};
  queues_.insert(&queue);
}

void backend_context::remove(queue_state& queue) {
  const std::scoped_lock lock{queues_mutex_};
  queues_.erase(&queue);
}

command_list<command_ref> backend_context::unfinished_work() {
  command_list<command_ref> work;
  {
    // Queues first: a command that leaves a queue meanwhile is then found on its lane.
    const std::scoped_lock lock{queues_mutex_};
    for (queue_state* queue : queues_) queue->add_latest_held(work);
  }
  for (lane* each : all_lanes())
    if (!each->check_reached(each->last_issued())) access_tracker<command_ref>::add(work, each->last_command());
  return work;
}

void backend_context::for_each_queue(const std::function<void(queue_state&)>& visit) {
  const std::scoped_lock lock{queues_mutex_};
  for (queue_state* queue : queues_) visit(*queue);
}

std::uint64_t backend_context::finish_lanes() {
  std::uint64_t total = 0;
  for (lane* each : all_lanes()) {
    const sequence last = each->last_issued();
    each->wait(last);
    total += last;
  }
  return total;
}

}  // namespace sycl::detail
