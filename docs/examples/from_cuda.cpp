// A sum written as CUDA would have it: device pointers, one stream, blocks with shared memory, and an atomic.
#include <iostream>
#include <numeric>
#include <vector>

#include <sycl/sycl.hpp>

int main() {
  constexpr std::size_t count = 10'000, block = 256, blocks = (count + block - 1) / block;
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);

  sycl::queue stream{sycl::property::queue::in_order{}};
  int* const values = sycl::malloc_device<int>(count, stream);
  int* const total = sycl::malloc_device<int>(1, stream);
  stream.copy(numbers.data(), values, count);
  stream.memset(total, 0, sizeof(int));

  stream.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> shared{block, group};
    group.parallel_for(sycl::nd_range<1>{blocks * block, block}, [=](sycl::nd_item<1> item) {
      const std::size_t thread = item.get_local_id(0), i = item.get_global_id(0);
      shared[thread] = i < count ? values[i] : 0;
      for (std::size_t half = block / 2; half > 0; half /= 2) {
        sycl::group_barrier(item.get_group());
        if (thread < half) shared[thread] += shared[thread + half];
      }
      using atomic = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
      if (thread == 0) atomic{* total} += shared[0];
    });
  });

  int by_hand = 0;
  stream.copy(total, &by_hand, 1).wait();

  const auto sum = sycl::reduction(total, sycl::plus<>{}, sycl::property::reduction::initialize_to_identity{});
  stream.parallel_for(sycl::range{count}, sum, [=](sycl::id<1> i, auto& partial) { partial += values[i]; });

  int by_reduction = 0;
  stream.copy(total, &by_reduction, 1).wait();
  sycl::free(values, stream);
  sycl::free(total, stream);

  std::cout << by_hand << " and " << by_reduction << '\n';
  return by_hand == count * (count + 1) / 2 && by_reduction == by_hand ? 0 : 1;
}
