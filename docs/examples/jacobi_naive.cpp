// Jacobi's method for the heat in a square plate with one hot edge, as a first port to SYCL often has it.
// usage: jacobi_naive [SIDE [STEPS]]
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <sycl/sycl.hpp>

int main(int count, char** words) {
  const std::size_t n = count > 1 ? std::strtoul(words[1], nullptr, 10) : 256;
  const long steps = count > 2 ? std::strtol(words[2], nullptr, 10) : 100;
  sycl::queue q;
  std::vector<float> heat(n * n), next(n * n);
  for (std::size_t x = 0; x < n; ++x) heat[x] = next[x] = 100;

  const auto start = std::chrono::steady_clock::now();
  float change = 1;
  for (long step = 0; step < steps && change > 1e-4F; ++step) {
    {
      sycl::buffer<float> old_grid{heat};
      sycl::buffer<float> new_grid{next};
      q.submit([&](sycl::handler& h) {
        const sycl::accessor in{old_grid, h, sycl::read_only};
        const sycl::accessor out{new_grid, h, sycl::write_only};
        h.parallel_for<class relax>(sycl::range{n - 2, n - 2}, [=](sycl::id<2> at) {
          const std::size_t x = at[0] + 1, y = at[1] + 1, i = y * n + x;
          out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
        });
      });
    }
    change = 0;
    for (std::size_t i = 0; i < n * n; ++i) change = std::max(change, std::abs(next[i] - heat[i]));
    heat.swap(next);
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("heat %.4f, last change %.6f, in %.1f ms\n", heat[4 * n + n / 2], change, time.count());
}
