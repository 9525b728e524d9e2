// Stays g++'s, though its target has SYCL sources.
#include <cstdio>

#include "saxpy.hpp"

#ifdef __clang__
#error The wrong compiler got this file.
#endif

float factor();

int main() {
  sycl::queue queue;
  std::vector<float> y{1};
  saxpy(queue, factor(), {2}, y);
  if (y[0] != 7) return 1;
  std::printf("saxpy is right on %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
}
