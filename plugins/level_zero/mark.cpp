// A mark refers to the event of its latest recording.
#include "common/clock.hpp"
#include "handles.hpp"

using namespace sickle::plugin;

// The driver does not say which of the host's clocks it reads, so ours is read right after.
clock_anchor sickle_device_t::anchor() {
  constexpr uint64_t lifetime = 1'000'000'000, prompt_call = 50'000;  // Nanoseconds. The two clocks drift apart.
  const std::lock_guard lock(anchor_mutex_);
  if (anchor_.host_time != 0 && monotonic_nanoseconds() - anchor_.host_time < lifetime) return anchor_;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const uint64_t before = monotonic_nanoseconds();
    uint64_t unnamed_clock = 0;
    check(api().zeDeviceGetGlobalTimestamps(handle, &unnamed_clock, &anchor_.device_ticks), "read the device's clock");
    anchor_.host_time = monotonic_nanoseconds();
    if (anchor_.host_time - before < prompt_call) break;
  }
  return anchor_;
}

namespace sickle::plugin {

sickle_mark mark_create(sickle_context /*context*/, sickle_device device, uint32_t flags) {
  return new sickle_mark_t{device, (flags & SICKLE_MARK_TIMED) != 0, {}, {}, {}};
}

void mark_destroy(sickle_mark mark) { delete mark; }

bool mark_is_done(sickle_mark mark) { return is_signalled(mark->end); }

void mark_wait(sickle_mark mark) { wait_for(mark->end); }

// Timestamps may have as few as 32 bits, which wrap within minutes. Differences from an earlier moment do not.
time_span mark_times(sickle_mark mark) {
  if (!mark->start) fail(SICKLE_INVALID_ARGUMENT, "only a timed mark that was recorded has times");
  const auto ticks_of = [](const shared_event& event) {
    ze_kernel_timestamp_result_t stamps{};
    check(api().zeEventQueryKernelTimestamp(event.get(), &stamps), "read an event's time");
    return stamps.global;
  };
  const auto between = [&device = *mark->device](uint64_t earlier, uint64_t later) {
    return uint64_t(double((later - earlier) & device.tick_mask) * device.tick_nanoseconds);
  };
  const uint64_t first = ticks_of(mark->start).kernelStart, last = ticks_of(mark->end).kernelEnd;
  const uint64_t start = mark->anchor.host_time + between(mark->anchor.device_ticks, first);
  return {start, start + between(first, last)};
}

}  // namespace sickle::plugin
