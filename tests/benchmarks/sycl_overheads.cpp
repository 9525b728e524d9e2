// Rows that time the runtime itself, in standard SYCL 2020.
#include <vector>

#include <sycl/sycl.hpp>

#include "row.hpp"

namespace {

class device_counter {
 public:
  explicit device_counter(sycl::queue& queue) : queue_(queue), address_(sycl::malloc_device<long>(1, queue)) {
    queue.memset(address_, 0, sizeof(long)).wait();
  }
  device_counter(const device_counter&) = delete;
  device_counter& operator=(const device_counter&) = delete;
  ~device_counter() { sycl::free(address_, queue_); }

  sycl::event bump() {
    return queue_.parallel_for(sycl::range<1>{1}, [count = address_](sycl::id<1>) { ++*count; });
  }
  long value() {
    long count = 0;
    queue_.copy(address_, &count, 1).wait();
    return count;
  }

 private:
  sycl::queue& queue_;
  long* address_;
};

sycl::queue in_order_queue() { return sycl::queue{sycl::property::queue::in_order{}}; }

}  // namespace

ROW(submit_and_wait) {
  sycl::queue queue = in_order_queue();
  device_counter counter{queue};
  const auto batch = [&] {
    for (int i = 0; i < row::round_trips; ++i) counter.bump().wait();
  };
  row::measure(state, row::round_trips, batch,
               [&](long batches) { return counter.value() == batches * row::round_trips; });
}

ROW(tiny_kernel_usm) {
  sycl::queue queue = in_order_queue();
  device_counter counter{queue};
  const auto batch = [&] {
    for (int i = 0; i < row::chain_length; ++i) counter.bump();
    queue.wait();
  };
  row::measure(state, row::chain_length, batch,
               [&](long batches) { return counter.value() == batches * row::chain_length; });
}

ROW(tiny_kernel_accessors) {
  sycl::queue queue;
  const long one = 1, two = 2, zero = 0;
  sycl::buffer<long> left{&one, 1}, right{&two, 1}, total{&zero, 1};
  const auto batch = [&] {
    for (int i = 0; i < row::chain_length; ++i)
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor a{left, group, sycl::read_only}, b{right, group, sycl::read_only};
        const sycl::accessor sum{total, group, sycl::read_write};
        group.parallel_for(sycl::range<1>{1}, [=](sycl::id<1> at) { sum[at] += a[at] + b[at]; });
      });
    queue.wait();
  };
  row::measure(state, row::chain_length, batch,
               [&](long batches) { return sycl::host_accessor{total}[0] == 3 * batches * row::chain_length; });
}

ROW(host_task_and_wait) {
  sycl::queue queue;
  long count = 0;
  const auto batch = [&] {
    for (int i = 0; i < row::round_trips; ++i)
      queue.submit([&](sycl::handler& group) { group.host_task([&count] { ++count; }); }).wait();
  };
  row::measure(state, row::round_trips, batch, [&](long batches) { return count == batches * row::round_trips; });
}

ROW(small_buffer_lifetime) {
  sycl::queue queue;
  std::vector<int> data(256, 0);
  const auto batch = [&] {
    for (int i = 0; i < row::round_trips; ++i) {
      sycl::buffer buffer{data};
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor values{buffer, group};
        group.parallel_for(buffer.get_range(), [=](sycl::id<1> at) { ++values[at]; });
      });
    }
  };
  row::measure(state, row::round_trips, batch,
               [&](long batches) { return data == std::vector<int>(data.size(), batches * row::round_trips); });
}

ROW(allocate_and_free) {
  const sycl::queue queue;
  long made = 0;
  const auto batch = [&] {
    for (int i = 0; i < row::round_trips; ++i) {
      void* const block = sycl::malloc_device(1 << 20, queue);
      made += block != nullptr ? 1 : 0;
      sycl::free(block, queue);
    }
  };
  row::measure(state, row::round_trips, batch, [&](long batches) { return made == batches * row::round_trips; });
}

ROW(independent_narrow_kernels) {
  sycl::queue queue;
  auto* const results = sycl::malloc_device<unsigned>(row::narrow_kernels, queue);
  const auto batch = [&] {
    for (unsigned i = 0; i < row::narrow_kernels; ++i)
      queue.single_task([=] { results[i] = row::scramble(i, row::narrow_steps); });
    queue.wait();
  };
  row::measure(state, 1, batch, [&](long) {
    std::vector<unsigned> seen(row::narrow_kernels);
    queue.copy(results, seen.data(), seen.size()).wait();
    return row::are_scrambled(seen);
  });
  sycl::free(results, queue);
}

BENCHMARK_MAIN();
