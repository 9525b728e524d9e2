// Marks are events: one that keeps no time, or two that do.
#include <algorithm>
#include <cmath>

#include "common/clock.hpp"
#include "common/streams/handles.hpp"

namespace sickle::plugin {
namespace {

using vendor::api;
using vendor::check;

/// In nanoseconds. The two clocks drift apart, and intervals come as floats, which lose microseconds within a minute.
constexpr uint64_t anchor_lifetime = 1'000'000'000;

owned_event make_event(bool is_timed) {
  vendor::event event{};
  check(api().event_create(&event, is_timed ? 0 : vendor::event_untimed), "create an event");
  return owned_event(event);
}

int64_t nanoseconds_between(const owned_event& first, const owned_event& second) {
  float milliseconds = 0;
  check(api().event_interval(&milliseconds, first.get(), second.get()), "read an event's time");
  return std::llround(double{milliseconds} * 1e6);
}

/// The host reads its clock after the event, so times err on the late side: no command starts before it was queued.
void renew(clock_anchor& anchor) {
  if (!anchor.event) {
    anchor.stream = make_stream();
    anchor.event = make_event(true);
  }
  constexpr uint64_t prompt_round_trip = 50'000;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const uint64_t before = monotonic_nanoseconds();
    check(api().event_record(anchor.event.get(), anchor.stream.get()), "record an event");
    check(api().event_wait(anchor.event.get()), "read the device's clock");
    anchor.host_time = monotonic_nanoseconds();
    if (anchor.host_time - before < prompt_round_trip) break;
  }
}

}  // namespace

sickle_mark mark_create(sickle_context /*context*/, sickle_device device, uint32_t flags) {
  const device_scope scope(device);
  const bool is_timed = (flags & SICKLE_MARK_TIMED) != 0;
  return new sickle_mark_t{device, is_timed ? make_event(true) : nullptr, make_event(is_timed), {}};
}

void mark_destroy(sickle_mark mark) {
  if (mark->is_borrowed) std::ignore = mark->end.release();
  destroy_on_device(mark);
}

bool mark_is_done(sickle_mark mark) {
  const device_scope scope(mark->device);
  const vendor::result code = api().event_query(mark->end.get());
  if (int{code} == vendor::not_ready) return false;
  check(code, "finish the device's commands");
  return true;
}

void mark_wait(sickle_mark mark) {
  const device_scope scope(mark->device);
  check(api().event_wait(mark->end.get()), "finish the device's commands");
}

time_span mark_times(sickle_mark mark) {
  if (!mark->start) fail(SICKLE_INVALID_ARGUMENT, "only a timed mark has times");
  const device_scope scope(mark->device);
  clock_anchor& anchor = mark->device->anchor;
  const std::lock_guard lock(anchor.mutex);
  if (!mark->times) {
    if (!anchor.event || monotonic_nanoseconds() - anchor.host_time > anchor_lifetime) renew(anchor);
    const uint64_t end = anchor.host_time + nanoseconds_between(anchor.event, mark->end);
    mark->times = {end - std::max<int64_t>(nanoseconds_between(mark->start, mark->end), 0), end};
  }
  return *mark->times;
}

}  // namespace sickle::plugin
