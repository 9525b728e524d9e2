// A library that returns with a host task and a kernel of its own still pending.
#include <thread>

#include <sycl/sycl.hpp>

extern "C" [[gnu::visibility("default")]] void start_work(const sycl::device& device, sycl::buffer<int>& data) {
  sycl::queue queue{device, [](const sycl::exception_list&) {}};
  queue.submit([&](sycl::handler& group) {
    group.host_task([values = sycl::accessor{data, group}] {
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
      values[0] = 21;
    });
  });
  queue.submit(
      [&](sycl::handler& group) { group.single_task([values = sycl::accessor{data, group}] { values[0] *= 2; }); });
}
