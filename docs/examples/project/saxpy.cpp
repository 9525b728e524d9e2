// The part that sycl++ compiles.
#include "saxpy.hpp"

void saxpy(sycl::queue& queue, float a, const std::vector<float>& x, std::vector<float>& y) {
  sycl::buffer x_buffer{x};
  sycl::buffer y_buffer{y};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor in{x_buffer, group, sycl::read_only};
    const sycl::accessor out{y_buffer, group, sycl::read_write};
    group.parallel_for(y.size(), [=](sycl::id<1> i) { out[i] += a * in[i]; });
  });
}
