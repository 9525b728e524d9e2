// Picks a device from inside the program, among those that the filter allows.
#include <iostream>

#include <sycl/sycl.hpp>

int main() {
  // The highest score wins, and a negative one rules a device out.
  const auto most_memory_with_doubles = [](const sycl::device& device) {
    return device.has(sycl::aspect::fp64) ? int(device.get_info<sycl::info::device::global_mem_size>() >> 20) : -1;
  };
  sycl::queue queue{most_memory_with_doubles};

  const sycl::device chosen = queue.get_device();
  std::cout << "Chose " << chosen.get_info<sycl::info::device::name>() << '\n';
  for (const sycl::device& other : sycl::device::get_devices())
    if (most_memory_with_doubles(other) > most_memory_with_doubles(chosen)) return 1;
}
