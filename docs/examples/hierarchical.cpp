// Transposes a matrix tile by tile, with a hierarchical kernel.
#include <iostream>

#include <sycl/sycl.hpp>

int main() {
  constexpr std::size_t side = 256, tile_side = 16;
  sycl::queue queue;
  sycl::buffer<int, 2> matrix{{side, side}}, transposed{{side, side}};
  {
    const sycl::host_accessor cells{matrix};
    for (std::size_t i = 0; i < side * side; ++i) cells[i / side][i % side] = i;
  }

  queue.submit([&](sycl::handler& group) {
    const sycl::accessor in{matrix, group, sycl::read_only};
    const sycl::accessor out{transposed, group, sycl::write_only, sycl::no_init};
    const sycl::range<2> tiles{side / tile_side, side / tile_side}, tile_shape{tile_side, tile_side};
    group.parallel_for_work_group(tiles, tile_shape, [=](sycl::group<2> work_group) {
      int tile[tile_side][tile_side];  // One for the whole work-group.
      const std::size_t top = work_group[0] * tile_side, left = work_group[1] * tile_side;

      work_group.parallel_for_work_item([&](sycl::h_item<2> item) {
        const std::size_t row = item.get_local_id(0), column = item.get_local_id(1);
        tile[row][column] = in[top + row][left + column];
      });
      // The whole tile is written before the next loop starts.
      work_group.parallel_for_work_item([&](sycl::h_item<2> item) {
        const std::size_t row = item.get_local_id(0), column = item.get_local_id(1);
        out[left + row][top + column] = tile[column][row];
      });
    });
  });

  const sycl::host_accessor cells{transposed, sycl::read_only};
  for (std::size_t i = 0; i < side * side; ++i)
    if (cells[i % side][i / side] != int(i)) return 1;
  std::cout << "The transpose is right.\n";
}
