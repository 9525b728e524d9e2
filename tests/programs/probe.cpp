// Runs one kernel on the default device, or on the first device of the type named, and says what happened.
#include <iostream>

#include <sycl/ext/sickle/device_report.hpp>
#include <sycl/sycl.hpp>

int main(int argc, char** argv) {
  const std::string request = argc > 1 ? argv[1] : "";
  try {
    sycl::queue queue{request == "gpu-selector" ? sycl::device{sycl::gpu_selector_v}
                      : request == "first-gpu"  ? sycl::device::get_devices(sycl::info::device_type::gpu).at(0)
                                                : sycl::device{}};
    if (request == "throw")
      queue.submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error{"planned"}; }); });
    queue.wait_and_throw();

    sycl::buffer<int> answer{1};
    queue.submit(
        [&](sycl::handler& group) { group.single_task([out = sycl::accessor{answer, group}] { out[0] = 42; }); });
    std::cout << sycl::ext::sickle::device_label(queue.get_device()) << " says " << sycl::host_accessor{answer}[0]
              << '\n';
    return sycl::host_accessor{answer}[0] == 42 ? 0 : 2;
  } catch (const sycl::exception& error) {
    std::cout << error.code().message() << ": " << error.what() << '\n';
    return 1;
  }
}
