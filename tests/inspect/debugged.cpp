// A kernel for gdb to stop in.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  int numbers[2][3] = {{1, 2, 3}, {4, 5, 6}};
  sycl::buffer<int, 2> grid{&numbers[0][0], {2, 3}};
  q.submit([&](sycl::handler& h) {
    const sycl::accessor corner{grid, h, sycl::range{2, 2}, sycl::id{0, 1}};
    const sycl::local_accessor<int> tile{4, h};
    h.parallel_for(sycl::nd_range<2>{{2, 2}, {2, 2}}, [=](sycl::nd_item<2> item) {
      const sycl::id<2> where = item.get_global_id();
      const sycl::range<2> size = item.get_global_range();
      const sycl::float3 colour{0.5F, 1.5F, 2.5F};
      const sycl::half weight{0.25F};
      const std::size_t rank = item.get_local_linear_id();
      tile[rank] = 10 * corner[where];
      sycl::group_barrier(item.get_group());
      corner[where] = tile[size.size() - 1 - rank] + static_cast<int>(colour.x() * weight);  // at: debugged
    });
  });
}
