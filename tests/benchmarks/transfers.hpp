// The rows that move data, written once over the few calls in which SYCL and CUDA differ.
#pragma once

#include <algorithm>
#include <numeric>

#include "row.hpp"

namespace row {

constexpr std::size_t shared_length = std::size_t{1} << 24;
constexpr std::size_t summed_length = std::size_t{1} << 20;

/// Times waited-for copies between a std::vector and the device.
template <typename Device>
void measure_copies(benchmark::State& state, std::size_t bytes, bool uploads) {
  const std::size_t count = bytes / sizeof(unsigned), repeats = std::clamp<std::size_t>((256 << 20) / bytes, 1, 1000);
  std::vector<unsigned> sent(count), returned(count);
  std::iota(sent.begin(), sent.end(), 1);
  Device device;
  const auto memory = device.allocate(count);
  if (!uploads) device.copy(sent.data(), memory.get(), count);
  const auto batch = [&] {
    for (std::size_t i = 0; i < repeats; ++i)
      device.copy(uploads ? sent.data() : memory.get(), uploads ? memory.get() : returned.data(), count);
  };
  measure(state, static_cast<double>(repeats), batch, [&](long) {
    if (uploads) device.copy(memory.get(), returned.data(), count);
    return returned == sent;
  });
}

/// A kernel, then its one result copied to the host.
template <typename Device>
void measure_read_back(benchmark::State& state) {
  Device device;
  const auto memory = device.allocate(1);
  unsigned seen = 0;
  device.copy(&seen, memory.get(), 1);
  const auto batch = [&] {
    for (int i = 0; i < round_trips; ++i) {
      device.increment(memory.get(), 1);
      device.copy(memory.get(), &seen, 1);
    }
  };
  measure(state, round_trips, batch, [&](long batches) { return seen == batches * round_trips; });
}

/// The host and a kernel take turns to update shared memory.
template <typename Device>
void measure_migration(benchmark::State& state, bool prefetches) {
  Device device;
  const auto memory = device.allocate_shared(shared_length);
  unsigned* const values = memory.get();
  std::fill_n(values, shared_length, 0);
  const auto batch = [&] {
    if (prefetches) device.prefetch(values, shared_length);
    device.increment(values, shared_length);
    device.wait();
    for (std::size_t i = 0; i < shared_length; ++i) ++values[i];
  };
  measure(state, 1, batch, [&](long batches) {
    return std::all_of(values, values + shared_length, [&](unsigned value) { return value == 2 * batches; });
  });
}

/// A solver's convergence test: each turn reduces into a shared scalar, which the host reads and resets.
template <typename Device>
void measure_shared_result(benchmark::State& state) {
  constexpr int turns = 50;
  Device device;
  const auto memory = device.allocate(summed_length);
  const auto sum = device.allocate_shared(1);
  device.copy(std::vector<unsigned>(summed_length, 3).data(), memory.get(), summed_length);
  long right = 0;
  const auto batch = [&] {
    for (int turn = 0; turn < turns; ++turn) {
      *sum = 0;
      device.add_up(memory.get(), summed_length, sum.get());
      device.wait();
      right += *sum == 3 * summed_length ? 1 : 0;
    }
  };
  measure(state, turns, batch, [&](long batches) { return right == batches * turns; });
}

}  // namespace row

#define TRANSFER_ROWS(Device)                                                   \
  ROW(upload_64_kib) { row::measure_copies<Device>(state, 64 << 10, true); }    \
  ROW(download_64_kib) { row::measure_copies<Device>(state, 64 << 10, false); } \
  ROW(upload_1_mib) { row::measure_copies<Device>(state, 1 << 20, true); }      \
  ROW(download_1_mib) { row::measure_copies<Device>(state, 1 << 20, false); }   \
  ROW(upload_16_mib) { row::measure_copies<Device>(state, 16 << 20, true); }    \
  ROW(download_16_mib) { row::measure_copies<Device>(state, 16 << 20, false); } \
  ROW(upload_1_gib) { row::measure_copies<Device>(state, 1 << 30, true); }      \
  ROW(download_1_gib) { row::measure_copies<Device>(state, 1 << 30, false); }   \
  ROW(kernel_and_read_back) { row::measure_read_back<Device>(state); }          \
  ROW(shared_on_demand) { row::measure_migration<Device>(state, false); }       \
  ROW(shared_with_prefetch) { row::measure_migration<Device>(state, true); }    \
  ROW(shared_result_loop) { row::measure_shared_result<Device>(state); }
