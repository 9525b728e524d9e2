// A first SYCL program, whose build and start-up are timed.
#include <iostream>
#include <vector>

#include <sycl/sycl.hpp>

int main() {
  constexpr std::size_t size = 1024;
  std::vector<float> left(size, 1), right(size, 2), sum(size);
  {
    sycl::queue queue;
    sycl::buffer left_buffer{left}, right_buffer{right}, sum_buffer{sum};
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor a{left_buffer, group, sycl::read_only}, b{right_buffer, group, sycl::read_only};
      const sycl::accessor c{sum_buffer, group, sycl::write_only, sycl::no_init};
      group.parallel_for(sycl::range<1>{size}, [=](sycl::id<1> i) { c[i] = a[i] + b[i]; });
    });
  }
  if (sum == std::vector<float>(size, 3)) return 0;
  std::cerr << "wrong result\n";
  return 1;
}
