// How long a kernel that replay holds back takes to run, when the program makes no further call.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include <sycl/sycl.hpp>

int main() {
  using flag = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>;
  sycl::queue queue{sycl::property::queue::in_order{}};
  int* const seen = sycl::malloc_host<int>(1, queue);
  int sent = 0;
  const auto send = [&] { queue.single_task([=, value = ++sent] { flag{*seen}.store(value); }); };

  std::vector<double> delays(1000);
  for (double& delay : delays) {
    // A loop that pays to replay, so that the next launch is held too.
    for (int step = 0; step < 160; ++step) send();
    queue.wait();
    const auto start = std::chrono::steady_clock::now();
    send();
    while (flag{*seen}.load() != sent) {
    }
    delay = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    queue.wait();
  }
  sycl::free(seen, queue);
  std::sort(delays.begin(), delays.end());
  std::printf("from submit to the kernel's store, in us: median %.0f, 99th percentile %.0f, longest %.0f\n",
              delays[500], delays[990], delays.back());
}
