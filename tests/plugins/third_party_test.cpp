// Programs run on a plugin that libsycl has never heard of. SYCL_DEVICE_FILTER holds its name.
#include <gmock/gmock.h>

#include <cstdlib>
#include <sycl/sycl.hpp>

namespace {

using testing::ElementsAre;

TEST(third_party_plugin, has_a_backend_of_its_own_and_only_the_aspects_it_claims) {
  const sycl::device device;
  EXPECT_EQ(device.get_backend(), sycl::ext::sickle::backend_named(std::getenv("SYCL_DEVICE_FILTER")));
  EXPECT_FALSE(device.has(sycl::aspect::queue_profiling));
  EXPECT_THROW(sycl::queue(device, sycl::property::queue::enable_profiling{}), sycl::exception);
}

TEST(third_party_plugin, runs_range_kernels_on_buffers) {
  std::vector<float> values{1, 4, 9, 16, 25};
  {
    sycl::buffer buffer{values};
    sycl::queue{}.submit([&](sycl::handler& commands) {
      const sycl::accessor data{buffer, commands};
      commands.parallel_for(buffer.get_range(), [=](sycl::id<1> index) { data[index] = sycl::sqrt(data[index]); });
    });
  }
  EXPECT_THAT(values, ElementsAre(1, 2, 3, 4, 5));
}

TEST(third_party_plugin, runs_kernels_with_barriers_and_atomics) {
  sycl::queue queue;
  int* total = new (sycl::malloc_shared<int>(1, queue)) int{0};
  queue.parallel_for(sycl::nd_range<1>{96, 32}, [=](sycl::nd_item<1> item) {
    const int sum = sycl::reduce_over_group(item.get_group(), int(item.get_global_id(0)), sycl::plus<>{});
    if (item.get_group().leader())
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>{* total} += sum;
  });
  queue.wait();
  EXPECT_EQ(*total, 95 * 96 / 2);
  sycl::free(total, queue);
}

}  // namespace
