// Kernels that call SYCL_EXTERNAL functions in another file.
#include <gmock/gmock.h>

#include "external_functions.hpp"

int doubled(int value) { return 2 * value; }

namespace {

using testing::Each;

TEST(external_functions, take_and_return_structs_by_value) {
  struct arrays {
    small a;
    medium b;
    large kept, c;
  } values{};
  {
    sycl::buffer<arrays> buffer(&values, 1);
    sycl::queue().submit([&](sycl::handler& group) {
      sycl::accessor data(buffer, group);
      group.single_task([=] {
        data[0].b = incremented(incremented(data[0].b));
        data[0].a = incremented(data[0].a);
        data[0].c = incremented(data[0].kept);
      });
    });
  }
  EXPECT_THAT(values.a, Each(1));
  EXPECT_THAT(values.b, Each(2));
  EXPECT_THAT(values.c, Each(1));
  EXPECT_THAT(values.kept, Each(0));
}

TEST(external_functions, may_hold_barriers_and_call_further_files) {
  std::array<int, 40> sums{};
  {
    sycl::buffer buffer(sums);
    sycl::queue().submit([&](sycl::handler& group) {
      sycl::accessor out(buffer, group);
      group.parallel_for(sycl::nd_range<1>(40, 40), [=](sycl::nd_item<1> item) {
        out[item.get_global_id()] = sum_of_group(item, int(item.get_local_id(0))) + sycl::ext::sickle::on_device();
      });
    });
  }
  EXPECT_THAT(sums, Each(40 * 39 + 1));
}

TEST(external_functions, pass_their_needs_to_the_kernel) {
  try {
    sycl::queue().single_task([] { only_on_both_kinds(); });
    ADD_FAILURE() << "no device is both a CPU and a GPU";
  } catch (const sycl::exception& error) {
    EXPECT_EQ(error.code(), sycl::errc::kernel_not_supported);
  }
}

}  // namespace
