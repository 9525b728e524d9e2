// Device memory for the SYCL rows.
#pragma once

#include <vector>

#include <sycl/sycl.hpp>

namespace row {

/// Element i starts as `initial(i)`.
template <typename T>
class device_array {
 public:
  template <typename Initial>
  device_array(sycl::queue& queue, std::size_t size, Initial initial)
      : queue_(queue), size_(size), data_(sycl::malloc_device<T>(size, queue)) {
    queue.parallel_for(size, [=, data = data_](std::size_t i) { data[i] = initial(i); }).wait();
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { sycl::free(data_, queue_); }

  T* get() const { return data_; }
  std::vector<T> contents() const {
    std::vector<T> copy(size_);
    queue_.copy(data_, copy.data(), size_).wait();
    return copy;
  }

 private:
  sycl::queue& queue_;
  std::size_t size_;
  T* data_;
};

}  // namespace row
