#include "runtime/stream/stream_buffer.hpp"

#include <cstdio>

#include "runtime/memory/copy_plan.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/stream/stream_text.hpp"

namespace sycl::detail {

stream_buffer::stream_buffer(executor& device, std::size_t capacity) : device_(&device), capacity_(capacity) {
  const std::size_t size = (1 + capacity) * sizeof(stream_record);
  records_.reset(static_cast<stream_record*>(device.memory().allocate_or_throw(size)),
                 [&device, size](void* block) { device.memory().deallocate(SICKLE_MEMORY_DEVICE, block, size); });
  const stream_record none{};
  device.copy_now(contiguous_copy(records(), SICKLE_MEMORY_DEVICE, &none, SICKLE_MEMORY_PAGEABLE, sizeof none));
}

void stream_buffer::print() const {
  const auto fetch = [this](std::size_t first, std::size_t count) {
    std::vector<stream_record> copy(count);
    device_->copy_now(contiguous_copy(copy.data(), SICKLE_MEMORY_PAGEABLE, records() + first, SICKLE_MEMORY_DEVICE,
                                      count * sizeof(stream_record)));
    return copy;
  };
  const std::size_t count = std::min(fetch(0, 1).front().value, capacity_);
  if (count == 0) return;
  const std::string text = stream_text(fetch(1, count));
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

command_ref make_stream_printer(const command_ref& kernel, std::vector<stream_buffer> streams) {
  command_ref printer = command::make(kernel->device, kernel->queue);
  printer->runs_on_host = true;
  printer->predecessors.push_back(kernel);
  if (kernel->times) printer->times = std::make_unique<command_times>(*kernel->device);
  printer->action = housekeeping_action{[kernel, times = printer->times.get(), streams = std::move(streams)] {
    if (times != nullptr) times->marks.swap(kernel->times->marks);
    for (const stream_buffer& stream : streams) stream.print();
  }};
  return printer;
}

}  // namespace sycl::detail
