// The part that the project's own compiler builds. It may use all of SYCL but kernels for other devices than the host.
#include <iostream>

#include "saxpy.hpp"

int main() try {
  sycl::queue queue;
  const std::vector<float> x(100'000, 2);
  std::vector<float> y(x.size(), 1);
  saxpy(queue, 3, x, y);

  if (y != std::vector<float>(x.size(), 7)) return 1;
  std::cout << "saxpy is right on " << queue.get_device().get_info<sycl::info::device::name>() << '\n';
} catch (const sycl::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
