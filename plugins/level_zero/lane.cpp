// Lanes are immediate command lists. A list may run its commands in any order, so each one signals an event, and waits
// for that of the one before. A mark is then just a reference to such an event.
#include <utility>

#include "common/foreign_groups.hpp"
#include "common/host_copy.hpp"
#include "handles.hpp"

namespace sickle::plugin {
namespace {

/// How many commands go by between looks for events to reuse.
constexpr uint64_t retire_interval = 16;

/// A command's event is free once the next command, which waits for it, is done.
void retire(std::deque<sickle_lane_t::link>& chain) {
  while (chain.size() > 1 && is_signalled(chain[1].signalled)) chain.pop_front();
}

/// One command of the plugin interface, which may take several of Level Zero's.
class command {
 public:
  command(sickle_lane lane, sickle_mark mark) : lock_(lane->mutex), lane_(*lane), mark_(mark) {
    if (!mark || !mark->is_timed) return;
    mark->start.reset();
    mark->anchor = lane->device->anchor();
  }

  /// Appends through `call(list, signalled event, wait count, awaited events)`.
  template <typename Call>
  void add(const char* what, Call call, shared_event awaited = nullptr) {
    if (lane_.is_given_out) add_full_barrier();
    link(what, call, std::move(awaited));
    if (lane_.is_given_out) add_full_barrier();
  }

  /// Orders the commands that take no part in the chain too.
  void add_full_barrier() {
    link("a barrier", [](ze_command_list_handle_t list, ze_event_handle_t signalled, auto... /*waits*/) {
      return api().zeCommandListAppendBarrier(list, signalled, 0, nullptr);
    });
  }

  /// An event that stands for all that is appended.
  shared_event end() {
    if (lane_.chain.empty() || lane_.is_given_out) add_full_barrier();
    return lane_.chain.back().signalled;
  }

 private:
  template <typename Call>
  void link(const char* what, Call call, shared_event awaited = nullptr) {
    if (++lane_.appended % retire_interval == 0) retire(lane_.chain);
    const bool is_timed = mark_ && mark_->is_timed;
    shared_event signalled = (is_timed ? lane_.context->timed_events : lane_.context->events).take();
    ze_event_handle_t waits[2];
    uint32_t count = 0;
    if (!lane_.chain.empty()) waits[count++] = lane_.chain.back().signalled.get();
    if (awaited) waits[count++] = awaited.get();

    check(call(lane_.list.get(), signalled.get(), count, count != 0 ? waits : nullptr), "queue ", what);
    if (mark_) mark_->end = signalled;
    if (is_timed && !mark_->start) mark_->start = signalled;
    lane_.chain.push_back({std::move(signalled), std::move(awaited)});
  }

  std::lock_guard<std::mutex> lock_;
  sickle_lane_t& lane_;
  sickle_mark mark_;
};

/// A region's sizes and pitches have 32 bits.
bool fits_a_region(const sickle_copy& copy) {
  const int outer = copy.extent[2] > 1 ? 1 : 0;
  return std::max({copy.extent[1], copy.extent[2], copy.destination_pitch[outer], copy.source_pitch[outer]}) <=
         UINT32_MAX;
}

}  // namespace

sickle_lane lane_create(sickle_context context, sickle_device device) {
  auto wanted = tagged<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  wanted.ordinal = device->queue_group;
  wanted.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  auto lane = std::make_unique<sickle_lane_t>();
  lane->context = context;
  lane->device = device;
  ze_command_list_handle_t list = nullptr;
  check(api().zeCommandListCreateImmediate(context->native.get(), device->handle, &wanted, &list),
        "create a command list");
  lane->list.reset(list);
  return lane.release();
}

void lane_destroy(sickle_lane lane) {
  if (lane->is_borrowed) std::ignore = lane->list.release();
  delete lane;
}

ze_command_list_handle_t give_out_list(sickle_lane lane) {
  command locked(lane, nullptr);
  if (!std::exchange(lane->is_given_out, true) && !lane->chain.empty() && !is_signalled(lane->chain.back().signalled))
    locked.add_full_barrier();
  return lane->list.get();
}

void lane_finish(sickle_lane lane) {
  const shared_event end = command(lane, nullptr).end();
  wait_for(end);
}

void launch(sickle_lane lane, const sickle_launch& launch, sickle_mark mark) {
  command launching(lane, mark);
  sickle_kernel_t& kernel = *launch.kernel;
  const ze_kernel_handle_t native = kernel.native.get();
  const std::lock_guard lock(kernel.mutex);
  if (const auto size = std::to_array(launch.local_size); size != kernel.group_size) {
    check(api().zeKernelSetGroupSize(native, size[0], size[1], size[2]), "set a kernel's work-group size");
    kernel.group_size = size;
  }
  check(api().zeKernelSetArgumentValue(native, 0, launch.closure_size, launch.closure), "pass a kernel its closure");
  kernel.local_arguments.update(launch.local_memory_size, [&](uint32_t argument, uint64_t size) {
    check(api().zeKernelSetArgumentValue(native, argument, size, nullptr), "give a kernel its local memory");
  });
  const ze_group_count_t groups{uint32_t(launch.group_count[0]), uint32_t(launch.group_count[1]),
                                uint32_t(launch.group_count[2])};
  launching.add("a kernel", [&](ze_command_list_handle_t list, auto... events) {
    return api().zeCommandListAppendLaunchKernel(list, native, &groups, events...);
  });
}

void launch_foreign(sickle_lane lane, const sickle_foreign_launch* launch, sickle_mark mark) {
  static std::mutex mutex;  // From the first argument until the launch is appended.
  const auto kernel = ze_kernel_handle_t(launch->kernel);
  const foreign_groups groups(*launch, max_group_size(lane->device, properties_of(kernel)));
  command launching(lane, mark);
  const std::lock_guard lock(mutex);
  allow_indirect_access(kernel);
  check(api().zeKernelSetGroupSize(kernel, groups.size[0], groups.size[1], groups.size[2]),
        "set a kernel's work-group size");
  for (uint32_t index = 0; index < launch->argument_count; ++index) {
    const sickle_argument_kind kind = launch->argument_kinds[index];
    if (kind == SICKLE_ARGUMENT_UNSET) continue;
    const void* const value = kind == SICKLE_ARGUMENT_LOCAL ? nullptr : launch->argument_values[index];
    check(api().zeKernelSetArgumentValue(kernel, index, launch->argument_sizes[index], value),
          "set the kernel's argument ", index);
  }
  const ze_group_count_t count{groups.count[0], groups.count[1], groups.count[2]};
  launching.add("a kernel", [&](ze_command_list_handle_t list, auto... events) {
    return api().zeCommandListAppendLaunchKernel(list, kernel, &count, events...);
  });
}

void copy(sickle_lane lane, const sickle_copy& copy, sickle_mark mark) {
  command copying(lane, mark);
  if (copy.extent[1] > 1 && fits_a_region(copy)) {
    const auto [width, rows, slices] = copy.extent;
    const ze_copy_region_t region{0, 0, 0, uint32_t(width), uint32_t(rows), slices > 1 ? uint32_t(slices) : 0};
    return copying.add("a strided copy", [&](ze_command_list_handle_t list, auto... events) {
      return api().zeCommandListAppendMemoryCopyRegion(list, copy.destination, &region, copy.destination_pitch[0],
                                                       copy.destination_pitch[1], copy.source, &region,
                                                       copy.source_pitch[0], copy.source_pitch[1], events...);
    });
  }
  for_each_row(copy, 0, copied_bytes(copy), [&](void* destination, const void* source, uint64_t length) {
    copying.add("a copy", [&](ze_command_list_handle_t list, auto... events) {
      return api().zeCommandListAppendMemoryCopy(list, destination, source, length, events...);
    });
  });
}

void fill(sickle_lane lane, const sickle_fill& fill, sickle_mark mark) {
  command(lane, mark).add("a fill", [&](ze_command_list_handle_t list, auto... events) {
    return api().zeCommandListAppendMemoryFill(list, fill.destination, &fill.value, fill.element_size,
                                               fill.count * fill.element_size, events...);
  });
}

// A prefetch takes no events, so it stands between barriers.
void prefetch(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark) {
  command hinting(lane, mark);
  hinting.add_full_barrier();
  if (size != 0) check(api().zeCommandListAppendMemoryPrefetch(lane->list.get(), pointer, size), "queue a prefetch");
  hinting.add_full_barrier();
}

void record(sickle_lane lane, sickle_mark mark) {
  command marking(lane, mark);
  if (mark->is_timed) return marking.add_full_barrier();
  mark->end = marking.end();
}

void await(sickle_lane lane, sickle_mark mark) {
  command(lane, nullptr).add("a wait", api().zeCommandListAppendBarrier, mark->end);
}

}  // namespace sickle::plugin
