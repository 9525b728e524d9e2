// A task graph that accessors alone put in order: two independent kernels, and a third that needs both.
//
//   fill a --.
//             +--> c = a + b --> host
//   fill b --'
#include <iostream>

#include <sycl/sycl.hpp>

int main() try {
  const sycl::range<2> shape{2000, 3000};
  sycl::queue queue;
  std::cout << "Running on " << queue.get_device().get_info<sycl::info::device::name>() << '\n';

  sycl::buffer<float, 2> a{shape}, b{shape}, c{shape};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor out{a, group, sycl::write_only, sycl::no_init};
    group.parallel_for(shape, [=](sycl::id<2> at) { out[at] = 2 * at[0]; });
  });
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor out{b, group, sycl::write_only, sycl::no_init};
    group.parallel_for(shape, [=](sycl::id<2> at) { out[at] = 3 * at[1]; });
  });
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor left{a, group, sycl::read_only}, right{b, group, sycl::read_only};
    const sycl::accessor out{c, group, sycl::write_only, sycl::no_init};
    group.parallel_for(shape, [=](sycl::id<2> at) { out[at] = left[at] + right[at]; });
  });

  const sycl::host_accessor sum{c, sycl::read_only};  // Waits for the third kernel.
  for (std::size_t row = 0; row < shape[0]; ++row)
    for (std::size_t column = 0; column < shape[1]; ++column)
      if (sum[row][column] != 2 * row + 3 * column) {
        std::cerr << "Wrong sum in row " << row << ", column " << column << '\n';
        return 1;
      }
  std::cout << "All " << shape.size() << " sums are right.\n";
} catch (const sycl::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
