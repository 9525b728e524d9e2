// The twins of sycl_time_steps.cpp.
#include <array>

#include "cuda_array.hpp"
#include "row.hpp"
#include "time_steps.hpp"

namespace {

using row::cells;

__device__ unsigned cell() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void find_flux(unsigned* flux, const unsigned* values) {
  flux[cell()] = row::flux_of(values[cell()], values[(cell() + 1) % cells]);
}
__global__ void force(unsigned* flux, unsigned step) { flux[cell()] = row::forced(flux[cell()], step); }
__global__ void advance(unsigned* values, const unsigned* flux) {
  values[cell()] = row::advanced(values[cell()], flux[cell()]);
}

template <unsigned Kernel>
__global__ void one_of_four(unsigned* value) {
  *value = row::advanced(*value, Kernel);
}

template <typename EndStep>
void measure_steps(benchmark::State& state, unsigned steps, int extra, EndStep end_step) {
  const row::device_array<unsigned> states{cells}, fluxes{cells};
  cudaMemcpy(states.get(), row::state_after(0, 0).data(), cells * sizeof(unsigned), cudaMemcpyHostToDevice);
  const auto batch = [&] {
    for (unsigned step = 0; step < steps; ++step) {
      find_flux<<<cells / 256, 256>>>(fluxes.get(), states.get());
      force<<<cells / 256, 256>>>(fluxes.get(), step);
      advance<<<cells / 256, 256>>>(states.get(), fluxes.get());
      end_step(states.get(), fluxes.get());
    }
    cudaDeviceSynchronize();
  };
  row::measure(state, (3 + extra) * steps, batch,
               [&](long batches) { return states.contents() == row::state_after(batches, steps); });
}

}  // namespace

ROW(time_steps_usm) {
  measure_steps(state, row::time_steps, 0, [](unsigned*, unsigned*) {});
}

ROW(time_steps_buffers) { time_steps_usm(state); }

ROW(time_steps_with_waits) {
  measure_steps(state, row::round_trips, 0, [](unsigned*, unsigned*) { cudaDeviceSynchronize(); });
}

ROW(time_steps_with_copies) {
  measure_steps(state, row::round_trips, 3, [](unsigned* values, unsigned* spare) {
    cudaMemcpy(spare, values, cells * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaMemset(values, 0, cells * sizeof(unsigned));
    cudaMemcpy(values, spare, cells * sizeof(unsigned), cudaMemcpyDeviceToDevice);
  });
}

ROW(irregular_kernels) {
  const row::device_array<unsigned> value{1};
  const std::array kernels{one_of_four<0>, one_of_four<1>, one_of_four<2>, one_of_four<3>};
  row::irregular_order order;
  const auto batch = [&] {
    for (unsigned i = 0; i < row::time_steps; ++i) kernels[order.next()]<<<1, 1>>>(value.get());
    cudaDeviceSynchronize();
  };
  row::measure(state, row::time_steps, batch, [&](long) { return value.contents()[0] == order.result(); });
}
