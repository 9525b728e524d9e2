// Device code in a file that has no kernel.
#include "external_functions.hpp"

template <typename Array>
SYCL_EXTERNAL Array incremented(Array values) {
  for (auto& value : values) ++value;
  return values;
}
template small incremented(small);
template medium incremented(medium);
template large incremented(large);

int sum_of_group(sycl::nd_item<1> item, int value) {
  return sycl::reduce_over_group(item.get_group(), doubled(value), sycl::plus<>());
}

[[sycl::device_has(sycl::aspect::cpu, sycl::aspect::gpu)]] void only_on_both_kinds() {}
