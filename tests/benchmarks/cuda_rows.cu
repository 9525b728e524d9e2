// The rows as people write them in plain CUDA: one stream, cudaMalloc, one element for each thread.
#include <vector>

#include "cuda_array.hpp"
#include "row.hpp"

namespace {

using row::device_array;

__global__ void bump(long* count) { ++*count; }
__global__ void accumulate(const long* left, const long* right, long* total) { *total += *left + *right; }
__global__ void narrow(unsigned* results, unsigned index) { results[index] = row::scramble(index, row::narrow_steps); }

__global__ void make_sawtooth(float* values) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  values[i] = i % 7;
}

__global__ void triad_kernel(float* a, const float* b, const float* c) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  a[i] = b[i] + 3 * c[i];
}

}  // namespace

ROW(submit_and_wait) {
  const device_array<long> count{1};
  const auto batch = [&] {
    for (int i = 0; i < row::round_trips; ++i) {
      bump<<<1, 1>>>(count.get());
      cudaDeviceSynchronize();
    }
  };
  row::measure(state, row::round_trips, batch,
               [&](long batches) { return count.contents()[0] == batches * row::round_trips; });
}

ROW(tiny_kernel_usm) {
  const device_array<long> count{1};
  const auto batch = [&] {
    for (int i = 0; i < row::chain_length; ++i) bump<<<1, 1>>>(count.get());
    cudaDeviceSynchronize();
  };
  row::measure(state, row::chain_length, batch,
               [&](long batches) { return count.contents()[0] == batches * row::chain_length; });
}

ROW(tiny_kernel_accessors) {
  const device_array<long> left{1}, right{1}, total{1};
  for (long* operand : {left.get(), right.get(), right.get()}) bump<<<1, 1>>>(operand);
  const auto batch = [&] {
    for (int i = 0; i < row::chain_length; ++i) accumulate<<<1, 1>>>(left.get(), right.get(), total.get());
    cudaDeviceSynchronize();
  };
  row::measure(state, row::chain_length, batch,
               [&](long batches) { return total.contents()[0] == 3 * batches * row::chain_length; });
}

ROW(allocate_and_free) {
  long made = 0;
  const auto batch = [&] {
    for (int i = 0; i < row::round_trips; ++i) {
      void* block = nullptr;
      made += cudaMalloc(&block, 1 << 20) == cudaSuccess ? 1 : 0;
      cudaFree(block);
    }
  };
  row::measure(state, row::round_trips, batch, [&](long batches) { return made == batches * row::round_trips; });
}

ROW(independent_narrow_kernels) {
  const device_array<unsigned> results{row::narrow_kernels};
  const auto batch = [&] {
    for (unsigned i = 0; i < row::narrow_kernels; ++i) narrow<<<1, 1>>>(results.get(), i);
    cudaDeviceSynchronize();
  };
  row::measure(state, 1, batch, [&](long) { return row::are_scrambled(results.contents()); });
}

ROW(triad) {
  constexpr std::size_t length = row::stream_length;
  const device_array<float> a{length}, b{length}, c{length};
  for (float* values : {b.get(), c.get()}) make_sawtooth<<<length / 256, 256>>>(values);
  const auto batch = [&] {
    triad_kernel<<<length / 256, 256>>>(a.get(), b.get(), c.get());
    cudaDeviceSynchronize();
  };
  row::measure(state, 1, batch, [&](long) { return row::is_triad_of_sawtooth(a.contents()); });
}

BENCHMARK_MAIN();
