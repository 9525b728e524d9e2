// The rows of transfers.hpp, in plain CUDA.
#include <memory>

#include "transfers.hpp"

namespace {

__global__ void increment_each(unsigned* values, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) ++values[i];
}

/// One atomic for each block, and few blocks.
__global__ void sum_of(const unsigned* values, std::size_t count, unsigned* sum) {
  __shared__ unsigned partial[256];
  unsigned own = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += values[i];
  partial[threadIdx.x] = own;
  for (unsigned half = blockDim.x / 2; half != 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(sum, partial[0]);
}

struct cuda_device {
  using memory = std::unique_ptr<unsigned, decltype(&cudaFree)>;

  memory allocate(std::size_t count) {
    unsigned* address = nullptr;
    cudaMalloc(&address, count * sizeof(unsigned));
    return {address, cudaFree};
  }
  memory allocate_shared(std::size_t count) {
    unsigned* address = nullptr;
    cudaMallocManaged(&address, count * sizeof(unsigned));
    return {address, cudaFree};
  }

  void copy(const unsigned* from, unsigned* to, std::size_t count) {
    cudaMemcpy(to, from, count * sizeof(unsigned), cudaMemcpyDefault);
  }
  void prefetch(const unsigned* values, std::size_t count) {
    cudaMemPrefetchAsync(values, count * sizeof(unsigned), cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0);
  }
  void increment(unsigned* values, std::size_t count) { increment_each<<<(count + 255) / 256, 256>>>(values, count); }
  void add_up(const unsigned* values, std::size_t count, unsigned* sum) { sum_of<<<256, 256>>>(values, count, sum); }
  void wait() { cudaDeviceSynchronize(); }
};

}  // namespace

TRANSFER_ROWS(cuda_device)
