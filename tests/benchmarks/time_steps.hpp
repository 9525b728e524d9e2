// The arithmetic of the time-step rows, which is exact, and its serial result.
#pragma once

#include <random>
#include <vector>

namespace row {

constexpr unsigned cells = 4096;
constexpr unsigned time_steps = 20'000;

constexpr unsigned flux_of(unsigned left, unsigned right) { return left * 3 + (right >> 1); }
constexpr unsigned forced(unsigned flux, unsigned step) { return flux ^ (step * 2654435761U); }
constexpr unsigned advanced(unsigned state, unsigned flux) { return state * 5 + flux; }

inline std::vector<unsigned> state_after(long batches, unsigned steps) {
  std::vector<unsigned> state(cells), flux(cells);
  for (unsigned i = 0; i < cells; ++i) state[i] = i;
  for (long batch = 0; batch < batches; ++batch)
    for (unsigned step = 0; step < steps; ++step) {
      for (unsigned i = 0; i < cells; ++i) flux[i] = forced(flux_of(state[i], state[(i + 1) % cells]), step);
      for (unsigned i = 0; i < cells; ++i) state[i] = advanced(state[i], flux[i]);
    }
  return state;
}

/// Which of four kernels comes next, in an order that does not repeat.
class irregular_order {
 public:
  unsigned next() {
    const unsigned kernel = random_() % 4;
    result_ = advanced(result_, kernel);
    return kernel;
  }
  unsigned result() const { return result_; }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): every implementation gets the same order.
  unsigned result_ = 0;
};

}  // namespace row
