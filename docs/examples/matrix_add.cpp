// Adds two matrices on the best device.
#include <iostream>
#include <vector>

#include <sycl/sycl.hpp>

int main() {
  constexpr std::size_t rows = 300, columns = 400;
  std::vector<float> a(rows * columns), b(rows * columns), sum(rows * columns);
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = i;
    b[i] = 2 * i;
  }

  sycl::queue queue;
  {
    const sycl::range<2> shape{rows, columns};
    sycl::buffer a_buffer{a.data(), shape}, b_buffer{b.data(), shape}, sum_buffer{sum.data(), shape};
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor left{a_buffer, group, sycl::read_only}, right{b_buffer, group, sycl::read_only};
      const sycl::accessor out{sum_buffer, group, sycl::write_only, sycl::no_init};
      group.parallel_for(shape, [=](sycl::id<2> at) { out[at] = left[at] + right[at]; });
    });
  }  // The buffers end here: they wait for the kernel, and bring its result back.

  for (std::size_t i = 0; i < sum.size(); ++i)
    if (sum[i] != 3 * i) return 1;
  std::cout << "The sums are right, on " << queue.get_device().get_info<sycl::info::device::name>() << '\n';
}
