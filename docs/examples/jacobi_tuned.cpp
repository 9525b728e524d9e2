// jacobi_naive.cpp, after following sycl-inspect advise.
// usage: jacobi_tuned [SIDE [STEPS]]
#include <chrono>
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
  sycl::buffer<float> even{heat};
  sycl::buffer<float> odd{next};
  sycl::buffer<float> largest{1};
  even.set_write_back(false);
  odd.set_write_back(false);
  sycl::buffer<float>*from = &even, *to = &odd;
  float change = 1;
  for (long step = 0; step < steps && change > 1e-4F; ++step, std::swap(from, to)) {
    q.submit([&](sycl::handler& h) {
      const sycl::accessor in{*from, h, sycl::read_only};
      const sycl::accessor out{*to, h, sycl::write_only};
      const auto maximum =
          sycl::reduction(largest, h, sycl::maximum<float>{}, sycl::property::reduction::initialize_to_identity{});
      h.parallel_for<class relax>(sycl::range{n - 2, n - 2}, maximum, [=](sycl::id<2> at, auto& difference) {
        const std::size_t y = at[0] + 1, x = at[1] + 1, i = y * n + x;
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
        difference.combine(sycl::fabs(out[i] - in[i]));
      });
    });
    change = sycl::host_accessor{largest, sycl::read_only}[0];
  }
  const sycl::host_accessor result{*from, sycl::read_only};
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("heat %.4f, last change %.6f, in %.1f ms\n", result[4 * n + n / 2], change, time.count());
}
