// Lanes are in-order queues. Events and profiling cost time, so a lane asks for them only once they are wanted.
#include <utility>

#include "common/host_copy.hpp"
#include "handles.hpp"

namespace sickle::plugin {
namespace {

owned_event share(const owned_event& event) {
  check(api().clRetainEvent(event.get()), "keep an event");
  return owned_event(event.get());
}

/// Queues a command through `call(queue, event)`, and starts it.
template <typename Call>
void enqueue(sickle_lane_t& lane, bool wants_event, const char* what, Call call) {
  cl_event event = nullptr;
  check(call(lane.queue.get(), wants_event ? &event : nullptr), "queue ", what);
  lane.last.reset(event);
  check(api().clFlush(lane.queue.get()), "start ", what);
}

cl_int enqueue_marker(cl_command_queue queue, cl_event* event) {
  return api().clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

/// An event that stands for all that is queued. A marker is a command of its own, which the last one's event saves.
owned_event end_of(sickle_lane_t& lane) {
  if (!lane.last || lane.is_given_out) enqueue(lane, true, "a marker", enqueue_marker);
  return share(lane.last);
}

void enqueue_wait(sickle_lane_t& lane, cl_event awaited) {
  enqueue(lane, false, "a wait", [&](cl_command_queue queue, cl_event* event) {
    return api().clEnqueueBarrierWithWaitList(queue, 1, &awaited, event);
  });
}

/// Profiling cannot be turned on later, so the lane goes on in a new queue.
void start_profiling(sickle_lane_t& lane) {
  if (lane.is_profiling || lane.is_given_out) return;
  owned_queue queue = make_queue(lane.context, lane.device, true);
  const owned_event earlier = end_of(lane);
  lane.queue.swap(queue);
  lane.is_profiling = true;
  enqueue_wait(lane, earlier.get());
  lane.former_queue = std::move(queue);
}

/// One command of the plugin interface, which may take several of OpenCL's.
class command {
 public:
  command(sickle_lane lane, sickle_mark mark) : lock_(lane->mutex), lane_(*lane), mark_(mark) {
    if (!mark || !mark->is_timed) return;
    start_profiling(lane_);
    mark->start.reset();
    mark->times.reset();
  }

  template <typename Call>
  void add(const char* what, Call call) {
    enqueue(lane_, std::exchange(lane_.expects_record, false) || mark_, what, call);
    if (!mark_) return;
    mark_->lane = &lane_;
    mark_->end = share(lane_.last);
    if (mark_->is_timed && !mark_->start) mark_->start = share(lane_.last);
  }

 private:
  std::lock_guard<std::mutex> lock_;
  sickle_lane_t& lane_;
  sickle_mark mark_;
};

cl_int enqueue_host_copy(sickle_copy copy, cl_command_queue queue, cl_event* event) {
  const auto task = [](void* argument) {
    sickle_copy due;
    std::memcpy(&due, argument, sizeof due);
    copy_on_host(due, 0, copied_bytes(due));
  };
  return api().clEnqueueNativeKernel(queue, task, &copy, sizeof copy, 0, nullptr, nullptr, 0, nullptr, event);
}

bool is_mapped(const sickle_device_t& device, sickle_memory_kind kind) {
  return device.reaches_mapped_buffers && (kind == SICKLE_MEMORY_HOST || kind == SICKLE_MEMORY_SHARED);
}

/// OpenCL has no strided copy of SVM or USM, and would take a mapped buffer for pageable memory.
bool needs_a_kernel(const sickle_device_t& device, const sickle_copy& copy) {
  if (copy.destination_kind == SICKLE_MEMORY_PAGEABLE || copy.source_kind == SICKLE_MEMORY_PAGEABLE) return false;
  return copy.extent[1] > 1 || is_mapped(device, copy.destination_kind) || is_mapped(device, copy.source_kind);
}

}  // namespace

owned_queue make_queue(sickle_context context, sickle_device device, bool is_profiling) {
  const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_int code = CL_SUCCESS;
  owned_queue queue(api().clCreateCommandQueueWithProperties(context->native(), device->id,
                                                             is_profiling ? profiling : nullptr, &code));
  check(code, "create a queue");
  return queue;
}

sickle_lane lane_create(sickle_context context, sickle_device device) {
  auto lane = std::make_unique<sickle_lane_t>();
  lane->context = context;
  lane->device = device;
  lane->queue = make_queue(context, device, false);
  return lane.release();
}

void lane_destroy(sickle_lane lane) { delete lane; }

cl_command_queue give_out_queue(sickle_lane lane) {
  const std::lock_guard lock(lane->mutex);
  start_profiling(*lane);  // From here on the queue cannot change.
  lane->is_given_out = true;
  return lane->queue.get();
}

// Not clFinish, which may go on to wait for what other threads queue meanwhile.
void lane_finish(sickle_lane lane) {
  std::unique_lock lock(lane->mutex);
  lane->expects_record = true;
  const owned_event end = end_of(*lane);
  lock.unlock();
  wait_for(end.get());
}

void launch(sickle_lane lane, const sickle_launch& launch, sickle_mark mark) {
  size_t global[3], local[3];
  for (int axis = 0; axis < 3; ++axis) {
    local[axis] = launch.local_size[axis];
    global[axis] = launch.group_count[axis] * local[axis];
  }
  command launching(lane, mark);
  sickle_kernel_t& kernel = *launch.kernel;
  const cl_kernel native = kernel.native.get();
  const std::lock_guard lock(kernel.mutex);
  check(api().clSetKernelArg(native, 0, launch.closure_size, launch.closure), "pass a kernel its closure");
  kernel.local_arguments.update(launch.local_memory_size, [&](uint32_t argument, uint64_t size) {
    check(api().clSetKernelArg(native, argument, size, nullptr), "give a kernel ", size, " bytes of local memory");
  });
  const auto listed = list_blocks(kernel, lane->context);
  launching.add("a kernel", [&](cl_command_queue queue, cl_event* event) {
    return api().clEnqueueNDRangeKernel(queue, native, 3, nullptr, global, local, 0, nullptr, event);
  });
}

void launch_foreign(sickle_lane lane, const sickle_foreign_launch* launch, sickle_mark mark) {
  static std::mutex mutex;  // From the first argument until the launch is queued.
  command launching(lane, mark);
  const std::lock_guard lock(mutex);
  set_arguments(*launch, lane->device);
  launching.add("a kernel", [&](cl_command_queue queue, cl_event* event) {
    return api().clEnqueueNDRangeKernel(queue, cl_kernel(launch->kernel), launch->dimensions, launch->offset,
                                        launch->global_size, launch->local_size[0] != 0 ? launch->local_size : nullptr,
                                        0, nullptr, event);
  });
}

void copy(sickle_lane lane, const sickle_copy& copy, sickle_mark mark) {
  const sickle_device_t& device = *lane->device;
  if (copy.extent[1] > 1 && device.memory == memory_model::system && device.runs_host_functions)
    return command(lane, mark).add("a strided copy", [&](auto... rest) { return enqueue_host_copy(copy, rest...); });
  if (needs_a_kernel(device, copy)) return launch(lane, transfer(lane, copy).launch, mark);

  command copying(lane, mark);
  const auto copy_row = device.memory == memory_model::usm ? device.usm.clEnqueueMemcpyINTEL : api().clEnqueueSVMMemcpy;
  for_each_row(copy, 0, copied_bytes(copy), [&](void* destination, const void* source, uint64_t length) {
    copying.add("a copy", [&](cl_command_queue queue, cl_event* event) {
      return copy_row(queue, CL_FALSE, destination, source, length, 0, nullptr, event);
    });
  });
}

void fill(sickle_lane lane, const sickle_fill& fill, sickle_mark mark) {
  const sickle_device_t& device = *lane->device;
  if (device.reaches_mapped_buffers && is_in_mapped_buffer(lane->context, fill.destination))
    return launch(lane, transfer(lane, fill).launch, mark);
  const auto start = device.memory == memory_model::usm ? device.usm.clEnqueueMemFillINTEL : api().clEnqueueSVMMemFill;
  command(lane, mark).add("a fill", [&](cl_command_queue queue, cl_event* event) {
    return start(queue, fill.destination, &fill.value, fill.element_size, fill.count * fill.element_size, 0, nullptr,
                 event);
  });
}

void prefetch(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark) {
  const sickle_device_t& device = *lane->device;
  const auto migrate = device.memory == memory_model::usm ? device.usm.clEnqueueMigrateMemINTEL : nullptr;
  command(lane, mark).add("a prefetch", [&](cl_command_queue queue, cl_event* event) {
    // It is a hint, and drivers differ in which ranges and flags they take.
    const bool is_taken = migrate && migrate(queue, pointer, size, 0, 0, nullptr, event) == CL_SUCCESS;
    return is_taken ? CL_SUCCESS : enqueue_marker(queue, event);
  });
}

void record(sickle_lane lane, sickle_mark mark) {
  if (mark->is_timed) return command(lane, mark).add("a marker", enqueue_marker);
  const std::lock_guard lock(lane->mutex);
  lane->expects_record = true;
  mark->lane = lane;
  mark->end = end_of(*lane);
}

void await(sickle_lane lane, sickle_mark mark) {
  const std::lock_guard lock(lane->mutex);
  enqueue_wait(*lane, mark->end.get());
}

}  // namespace sickle::plugin
