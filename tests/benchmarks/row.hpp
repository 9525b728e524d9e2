// What every implementation of a benchmark row shares: sizes, timing and the check of its result.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <vector>

namespace row {

constexpr int chain_length = 100'000;
constexpr int round_trips = 2000;
constexpr int narrow_kernels = 16;
constexpr unsigned narrow_steps = 100'000;
constexpr std::size_t stream_length = std::size_t{1} << 26;

/// Runs `batch` once to warm up and then under the clock, and reports the time for each of its `operations`.
/// `is_right` is told how many batches ran.
template <typename Batch, typename Check>
void measure(benchmark::State& state, double operations, Batch batch, Check is_right) {
  batch();
  long batches = 1;
  for ([[maybe_unused]] auto iteration : state) {
    const auto start = std::chrono::steady_clock::now();
    batch();
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                           operations);
    ++batches;
  }
  if (!is_right(batches)) state.SkipWithError("wrong result");
}

inline bool is_close(double seen, double expected, double tolerance) {
  return std::abs(seen - expected) <= tolerance * std::abs(expected);
}

/// A serial computation that no compiler can shorten.
constexpr unsigned scramble(unsigned value, unsigned steps) {
  for (unsigned step = 0; step < steps; ++step) value = (value ^ (value >> 7)) * 2654435761U + 1;
  return value;
}

inline bool are_scrambled(const std::vector<unsigned>& results) {
  for (unsigned i = 0; i < results.size(); ++i)
    if (results[i] != scramble(i, narrow_steps)) return false;
  return true;
}

/// Whether these are b + 3 * c, where b[i] and c[i] are i % 7.
inline bool is_triad_of_sawtooth(const std::vector<float>& results) {
  for (std::size_t i = 0; i < results.size(); ++i)
    if (results[i] != static_cast<float>(4 * (i % 7))) return false;
  return true;
}

}  // namespace row

#define ROW(name)                                  \
  static void name(benchmark::State& state);       \
  BENCHMARK(name)->UseManualTime()->Iterations(3); \
  static void name(benchmark::State& state)
