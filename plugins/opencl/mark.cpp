// A mark holds the event of its latest recording, since OpenCL's events are not reusable.
#include <future>

#include "common/clock.hpp"
#include "handles.hpp"

namespace sickle::plugin {
namespace {

/// In nanoseconds. The two clocks drift apart.
constexpr uint64_t offset_lifetime = 1'000'000'000;

uint64_t time_of(const owned_event& event, cl_profiling_info stage) {
  cl_ulong time = 0;
  check(api().clGetEventProfilingInfo(event.get(), stage, sizeof time, &time, nullptr), "read an event's time");
  return time;
}

/// The device's clock is read while a marker is queued, and the host's just after. So times err on the late side, and
/// no command starts before it was queued. clGetDeviceAndHostTimer is optional, and names no host clock.
void measure(clock_offset& clock) {
  uint64_t shortest = UINT64_MAX;
  for (int attempt = 0; attempt < 4; ++attempt) {
    cl_event queued = nullptr;
    const uint64_t before = monotonic_nanoseconds();
    check(api().clEnqueueMarkerWithWaitList(clock.queue.get(), 0, nullptr, &queued), "read the device's clock");
    const uint64_t after = monotonic_nanoseconds();
    const owned_event marker(queued);
    wait_for(queued);
    if (after - before >= shortest) continue;
    shortest = after - before;
    // Intel's CPU driver gives a marker no time of queueing, but submits it at once.
    const uint64_t queued_at = time_of(marker, CL_PROFILING_COMMAND_QUEUED);
    clock.nanoseconds = after - (queued_at != 0 ? queued_at : time_of(marker, CL_PROFILING_COMMAND_SUBMIT));
    clock.measured_at = after;
  }
}

/// Sleeps until the driver calls back, and so takes no part in running commands.
void wait_idly(cl_event event) {
  using outcome = std::promise<void>;
  auto done = std::make_unique<outcome>();
  const std::future<void> is_done = done->get_future();
  const auto call_back = [](cl_event /*event*/, cl_int /*stage*/, void* promise) {
    std::unique_ptr<outcome>(static_cast<outcome*>(promise))->set_value();
  };
  check(api().clSetEventCallback(event, CL_COMPLETE, call_back, done.get()), "finish the device's commands");
  std::ignore = done.release();
  is_done.wait();
}

bool has_later_commands(const sickle_mark_t& mark) {
  if (!mark.lane) return true;  // An adopted event may well have some.
  const std::lock_guard lock(mark.lane->mutex);
  return mark.lane->last != mark.end;
}

}  // namespace

void wait_for(cl_event event) { check(api().clWaitForEvents(1, &event), "finish the device's commands"); }

sickle_mark mark_create(sickle_context context, sickle_device device, uint32_t flags) {
  return new sickle_mark_t{context, device, (flags & SICKLE_MARK_TIMED) != 0, nullptr, {}, {}, {}};
}

void mark_destroy(sickle_mark mark) { delete mark; }

bool mark_is_done(sickle_mark mark) {
  cl_int stage = CL_QUEUED;
  check(api().clGetEventInfo(mark->end.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof stage, &stage, nullptr),
        "check on the device's commands");
  if (stage < 0) fail(SICKLE_DEVICE_LOST, "a command failed on the device: ", failure_of(stage).what());
  if (stage != CL_COMPLETE) return false;
  // Only a wait makes the command's writes visible, says the specification. The host's own caches need none.
  if (mark->device->info.type != SICKLE_DEVICE_CPU) wait_for(mark->end.get());
  return true;
}

// Intel's CPU driver makes a waiting thread one of its workers, until the queue is empty.
void mark_wait(sickle_mark mark) {
  if (mark->device->info.type != SICKLE_DEVICE_CPU || !has_later_commands(*mark)) return wait_for(mark->end.get());
  while (!mark_is_done(mark)) wait_idly(mark->end.get());
}

time_span mark_times(sickle_mark mark) {
  if (!mark->start) fail(SICKLE_INVALID_ARGUMENT, "only a timed mark that was recorded has times");
  const std::lock_guard lock(mark->context->clocks_mutex);
  if (!mark->times) {
    clock_offset& clock = mark->context->clocks[mark->device];
    if (!clock.queue) clock.queue = make_queue(mark->context, mark->device, true);
    if (clock.measured_at == 0 || monotonic_nanoseconds() - clock.measured_at > offset_lifetime) measure(clock);
    const uint64_t end = time_of(mark->end, CL_PROFILING_COMMAND_END);
    const uint64_t start = time_of(mark->start, CL_PROFILING_COMMAND_START);
    // Some drivers give a marker no start.
    mark->times = {(start == 0 ? end : std::min(start, end)) + clock.nanoseconds, end + clock.nanoseconds};
  }
  return *mark->times;
}

}  // namespace sickle::plugin
