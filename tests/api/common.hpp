// What the API tests share.
#pragma once

#include <future>
#include <numeric>
#include <vector>

#include <sycl/sycl.hpp>

#include "errors.hpp"

inline sycl::queue in_order_queue() { return sycl::queue{sycl::property::queue::in_order{}}; }

inline std::vector<int> counting(std::size_t size) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <int Dimensions, typename Allocator>
std::vector<int> contents(sycl::buffer<int, Dimensions, Allocator>& buffer) {
  const sycl::host_accessor values{buffer, sycl::read_only};
  return {values.begin(), values.end()};
}

/// Turns each element x into 10 x + digit, so that the result spells the order of the commands.
template <typename Allocator>
sycl::event append_digit(sycl::queue& queue, sycl::buffer<int, 1, Allocator> buffer, int digit) {
  return queue.submit([&](sycl::handler& group) {
    const sycl::accessor values{buffer, group};
    group.parallel_for(buffer.get_range(), [=](sycl::id<1> i) { values[i] = values[i] * 10 + digit; });
  });
}

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete;
}

/// Holds host tasks back until it is opened or destroyed.
class gate {
 public:
  ~gate() { open(); }
  void open() { promise_.reset(); }
  auto task() const {
    return [opened = opened_] { opened.wait(); };
  }
  sycl::event submit(sycl::queue& queue) const {
    return queue.submit([&](sycl::handler& group) { group.host_task(task()); });
  }

 private:
  std::unique_ptr<std::promise<void>> promise_ = std::make_unique<std::promise<void>>();
  std::shared_future<void> opened_ = promise_->get_future().share();
};

/// Zeroed USM.
template <typename T>
auto make_usm(sycl::queue& queue, std::size_t count, sycl::usm::alloc kind = sycl::usm::alloc::host) {
  const auto release = [queue](T* address) { sycl::free(address, queue); };
  std::unique_ptr<T[], decltype(release)> memory{sycl::malloc<T>(count, queue, kind), release};
  queue.memset(memory.get(), 0, count * sizeof(T)).wait();
  return memory;
}

template <typename T>
std::vector<T> download(sycl::queue& queue, const T* address, std::size_t count) {
  std::vector<T> values(count);
  queue.copy(address, values.data(), count).wait();
  return values;
}
