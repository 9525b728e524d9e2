// The sycl_khr extensions for kernels and their limits, and the accessors of SYCL 1.2.1's atomics.
#include "common.hpp"

namespace {

using testing::Each;
using testing::ElementsAre;
namespace khr = sycl::khr;

TEST(work_item_queries, they_agree_with_the_kernels_own_item) {
  sycl::queue queue;
  const auto agrees = make_usm<int>(queue, 24);
  queue
      .parallel_for(sycl::nd_range<2>({4, 6}, {2, 3}),
                    [out = agrees.get()](sycl::nd_item<2> item) {
                      out[item.get_global_linear_id()] =
                          int{khr::this_nd_item<2>() == item && khr::this_group<2>() == item.get_group() &&
                              khr::this_sub_group() == item.get_sub_group()};
                    })
      .wait();
  EXPECT_THAT(download(queue, agrees.get(), 24), Each(1));
}

TEST(max_work_group_queries, one_more_group_is_refused) {
  sycl::queue queue;
  const auto most = queue.get_device().get_info<khr::info::device::max_work_group_range<2>>();
  const sycl::nd_range<2> too_many({most[0] + 1, 1}, {1, 1});
  if (most[0] == SIZE_MAX) GTEST_SKIP() << "the device has no limit";
  EXPECT_THAT([&] { queue.parallel_for(too_many, [](sycl::nd_item<2>) {}); }, fails_with(sycl::errc::nd_range));
}

#ifdef __SYCL_SINGLE_SOURCE__

template <typename T>
int spaces_of(T* pointer) {
  return (khr::dynamic_addrspace_cast<sycl::addrspace_global>(pointer) != nullptr ? 100 : 0) +
         (khr::dynamic_addrspace_cast<sycl::addrspace_local>(pointer) != nullptr ? 10 : 0) +
         (khr::dynamic_addrspace_cast<sycl::addrspace_private>(pointer) != nullptr ? 1 : 0);
}

TEST(address_spaces, a_cast_to_another_space_gives_null) {
  sycl::queue queue;
  const auto found = make_usm<int>(queue, 4);
  queue
      .submit([&](sycl::handler& group) {
        const sycl::local_accessor<int> shared{1, group};
        group.parallel_for(sycl::nd_range<1>(1, 1), [shared, out = found.get()](sycl::nd_item<1>) {
          int own = 0;
          out[0] = spaces_of(out);
          out[1] = spaces_of(&shared[0]);
          out[2] = spaces_of(&own);
          out[3] = int{sycl::address_space_cast<sycl::addrspace_local, sycl::access::decorated::no>(out) == nullptr};
        });
      })
      .wait();
  EXPECT_THAT(download(queue, found.get(), 4), ElementsAre(100, 10, 1, 1));
}

#endif

TEST(atomic_accessor, its_elements_are_atomics) {
  int sum = 0;
  sycl::buffer<int> buffer{&sum, 1};
  sycl::queue{}.submit([&](sycl::handler& group) {
    const auto total = buffer.get_access<sycl::access_mode::atomic>(group);
    group.parallel_for(1000, [=](sycl::id<1>) { total[0].fetch_add(2); });
  });
  EXPECT_THAT(contents(buffer), ElementsAre(2000));
}

}  // namespace
