// Lanes, and the calls that queue commands on them.
#include <algorithm>
#include <cstring>

#include "host/device.hpp"
#include "host/mark.hpp"
#include "host/thread_pool.hpp"

namespace sickle::plugin {
namespace {

template <typename Command>
Command& push(sickle_lane lane, command_kind kind, sickle_mark mark, std::size_t extra = 0) {
  return lane->commands().push<Command>(kind, mark && mark->is_timed ? &mark->times : nullptr, extra);
}

void submit(sickle_lane lane, sickle_mark mark) {
  const uint64_t position = lane->publish();
  if (mark) mark->point = {lane, position};
  thread_pool::announce(*lane);
}

void check_geometry(const sickle_launch& launch) {
  int64_t groups = 1;
  for (const uint64_t count : launch.group_count) {
    if (__builtin_mul_overflow(groups, count, &groups)) {
      fail(SICKLE_INVALID_ARGUMENT, "a launch on the host takes fewer than 2^63 work-groups");
    }
  }
  const uint64_t items = uint64_t{launch.local_size[0]} * launch.local_size[1] * launch.local_size[2];
  if (items > max_group_size || launch.local_memory_size > local_memory_capacity) {
    fail(SICKLE_INVALID_ARGUMENT, "a work-group on the host has at most ", max_group_size, " work-items and ",
         local_memory_capacity, " bytes of local memory, not ", items, " and ", launch.local_memory_size);
  }
}

}  // namespace

sickle_lane lane_create(sickle_context /*context*/, sickle_device device) {
  sickle_lane lane = thread_pool::instance().create_lane();
  lane->limit_threads(device->thread_limit, device->cpus);
  return lane;
}

void lane_destroy(sickle_lane lane) { thread_pool::instance().destroy_lane(lane); }

void lane_finish(sickle_lane lane) { thread_pool::instance().wait({lane, lane->queued()}); }

void launch(sickle_lane lane, const sickle_launch& launch, sickle_mark mark) {
  check_geometry(launch);
  const std::size_t alignment = std::max<std::size_t>(launch.closure_alignment, alignof(launch_command));
  const std::size_t most_padding = alignment - alignof(launch_command);
  auto& added = push<launch_command>(lane, command_kind::launch, mark, most_padding + launch.closure_size);
  void* closure = reinterpret_cast<void*>((reinterpret_cast<uintptr_t>(&added + 1) + alignment - 1) & -alignment);
  if (launch.closure_size != 0) std::memcpy(closure, launch.closure, launch.closure_size);
  added.kernel = launch.kernel;
  added.closure = closure;
  for (int axis = 0; axis < 3; ++axis) {
    added.grid.group_count[axis] = launch.group_count[axis];
    added.grid.local_size[axis] = launch.local_size[axis];
  }
  added.grid.sub_group_size = launch.sub_group_size;
  submit(lane, mark);
}

void copy(sickle_lane lane, const sickle_copy& copy, sickle_mark mark) {
  push<copy_command>(lane, command_kind::copy, mark).copy = copy;
  submit(lane, mark);
}

void fill(sickle_lane lane, const sickle_fill& fill, sickle_mark mark) {
  push<fill_command>(lane, command_kind::fill, mark).fill = fill;
  submit(lane, mark);
}

void record(sickle_lane lane, sickle_mark mark) {
  if (mark->is_timed) {
    push<command>(lane, command_kind::nothing, mark);
    submit(lane, mark);
  } else {
    mark->point = {lane, lane->queued()};
  }
}

void await(sickle_lane lane, sickle_mark mark) {
  if (mark->point.lane == lane || is_reached(mark->point)) return;
  push<await_command>(lane, command_kind::await, nullptr).point = mark->point;
  submit(lane, nullptr);
}

}  // namespace sickle::plugin
