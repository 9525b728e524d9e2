// Lanes are streams that do not synchronise with the program's default stream.
#include "common/host_copy.hpp"
#include "common/streams/handles.hpp"

namespace sickle::plugin {
namespace {

using vendor::api;
using vendor::check;

/// A kernel must ask before it uses more.
constexpr uint64_t default_local_memory_limit = 48 << 10;

bool is_on_host(sickle_memory_kind kind) { return kind == SICKLE_MEMORY_HOST || kind == SICKLE_MEMORY_PAGEABLE; }

/// The drivers' own copies from host to host hold the caller until the stream has drained.
void copy_between_host_memories(const sickle_copy& copy, vendor::stream stream) {
  auto pending = std::make_unique<sickle_copy>(copy);
  const auto task = [](void* argument) {
    const std::unique_ptr<sickle_copy> due(static_cast<sickle_copy*>(argument));
    copy_on_host(*due, 0, due->extent[0] * due->extent[1] * due->extent[2]);
  };
  check(vendor::call_on_host(task, pending.get(), stream), "queue a copy");
  std::ignore = pending.release();
}

/// Takes apart the slices, and then the rows, that lie further apart than the driver can step.
void copy_within_pitch(const sickle_copy& copy, uint64_t max_pitch, vendor::stream stream) {
  const int outer = copy.extent[2] > 1 ? 2 : 1;
  if (copy.extent[outer] == 1) {
    return check(vendor::copy_row(copy.destination, copy.source, copy.extent[0], stream), "queue a copy");
  }
  const uint64_t destination_step = copy.destination_pitch[outer - 1], source_step = copy.source_pitch[outer - 1];
  if (std::max(destination_step, source_step) <= max_pitch && (outer == 1 || vendor::copies_slices)) {
    return check(vendor::copy_rows(copy, stream), "queue a strided copy");
  }
  sickle_copy part = copy;
  part.extent[outer] = 1;
  for (uint64_t index = 0; index < copy.extent[outer]; ++index) {
    part.destination = static_cast<std::byte*>(copy.destination) + index * destination_step;
    part.source = static_cast<const std::byte*>(copy.source) + index * source_step;
    copy_within_pitch(part, max_pitch, stream);
  }
}

vendor::result start_fill(const sickle_fill& fill, vendor::stream stream) {
  const auto destination = vendor::address(fill.destination);
  switch (fill.element_size) {
    case 1: return api().fill_8(destination, fill.value, fill.count, stream);
    case 2: return api().fill_16(destination, fill.value, fill.count, stream);
    default: return api().fill_32(destination, fill.value, fill.count, stream);
  }
}

}  // namespace

owned_stream make_stream() {
  vendor::stream stream{};
  check(api().stream_create(&stream, vendor::stream_non_blocking), "create a stream");
  return owned_stream(stream);
}

sickle_lane lane_create(sickle_context /*context*/, sickle_device device) {
  const device_scope scope(device);
  return new sickle_lane_t{device, make_stream()};
}

void lane_destroy(sickle_lane lane) {
  if (lane->is_borrowed) std::ignore = lane->stream.release();
  destroy_on_device(lane);
}

void lane_finish(sickle_lane lane) {
  const device_scope scope(lane->device);
  check(api().stream_wait(lane->stream.get()), "finish the device's commands");
}

void make_room_for_local_memory(sickle_device device, const sickle_launch& launch) {
  sickle_kernel_t& kernel = *launch.kernel;
  if (launch.local_memory_size + kernel.static_local_memory_size <= default_local_memory_limit ||
      kernel.may_use_all_local_memory)
    return;
  const int size = int(device->description.info.local_memory_size) - kernel.static_local_memory_size;
  check(vendor::allow_local_memory(kernel.function, size), "give a kernel ", size, " bytes of local memory");
  kernel.may_use_all_local_memory = true;
}

void launch(sickle_lane lane, const sickle_launch& launch, sickle_mark mark) {
  queue(lane, mark, [&](vendor::stream stream) {
    make_room_for_local_memory(lane->device, launch);
    check(vendor::launch(launch.kernel->function, launch, stream), "launch a kernel");
  });
}

void copy(sickle_lane lane, const sickle_copy& copy, sickle_mark mark) {
  queue(lane, mark, [&](vendor::stream stream) {
    if (is_on_host(copy.destination_kind) && is_on_host(copy.source_kind))
      return copy_between_host_memories(copy, stream);
    copy_within_pitch(copy, lane->device->description.max_pitch, stream);
  });
}

void fill(sickle_lane lane, const sickle_fill& fill, sickle_mark mark) {
  queue(lane, mark, [&](vendor::stream stream) { check(start_fill(fill, stream), "queue a fill"); });
}

void prefetch(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark) {
  queue(lane, mark, [&](vendor::stream stream) {
    if (!lane->device->description.can_prefetch || size == 0) return;
    check(api().prefetch(vendor::address(pointer), size, lane->device->ordinal, stream), "queue a prefetch");
  });
}

void record(sickle_lane lane, sickle_mark mark) {
  queue(lane, mark, [](vendor::stream /*stream*/) {});
}

void await(sickle_lane lane, sickle_mark mark) {
  queue(lane, nullptr,
        [&](vendor::stream stream) { check(api().stream_await(stream, mark->end.get(), 0), "order two streams"); });
}

}  // namespace sickle::plugin
