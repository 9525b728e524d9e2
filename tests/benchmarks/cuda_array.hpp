// Zeroed device memory for the CUDA rows.
#pragma once

#include <vector>

namespace row {

template <typename T>
class device_array {
 public:
  explicit device_array(std::size_t size) : size_(size) {
    cudaMalloc(&data_, size * sizeof(T));
    cudaMemset(data_, 0, size * sizeof(T));
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { cudaFree(data_); }

  T* get() const { return data_; }
  std::vector<T> contents() const {
    std::vector<T> copy(size_);
    cudaMemcpy(copy.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost);
    return copy;
  }

 private:
  std::size_t size_;
  T* data_ = nullptr;
};

}  // namespace row
