// Sub-devices.
#include "common.hpp"

namespace {

using sycl::errc;
using enum sycl::info::partition_property;
namespace info = sycl::info::device;

class sub_devices : public testing::Test {
 protected:
  void SetUp() override {
    if (whole.get_info<info::partition_max_sub_devices>() != 0) return;
    EXPECT_THAT([&] { whole.create_sub_devices<partition_equally>(1); }, fails_with(errc::feature_not_supported));
    GTEST_SKIP() << "the device cannot be divided";
  }

  sycl::device whole;
  std::size_t units = whole.get_info<info::max_compute_units>();
};

TEST_F(sub_devices, they_share_out_the_compute_units) {
  const auto parts = whole.create_sub_devices<partition_equally>(1);
  ASSERT_EQ(parts.size(), units);
  EXPECT_NE(parts[0], parts[1]);
  EXPECT_EQ(parts[1].get_info<info::parent_device>(), whole);
  EXPECT_EQ(parts[1].get_info<info::partition_type_property>(), partition_equally);

  const auto uneven = whole.create_sub_devices<partition_by_counts>({1, 0, units - 1});
  ASSERT_EQ(uneven.size(), 2U);
  EXPECT_EQ(uneven[1].get_info<info::max_compute_units>(), units - 1);
  EXPECT_THAT([&] { whole.create_sub_devices<partition_equally>(units + 1); }, fails_with(errc::invalid));
  EXPECT_THAT(([&] { whole.create_sub_devices<partition_by_counts>({units, 1}); }), fails_with(errc::invalid));
}

TEST_F(sub_devices, they_work_in_their_parents_context_and_not_the_reverse) {
  const auto parts = whole.create_sub_devices<partition_equally>(1);
  int value = 0;
  sycl::buffer<int> buffer{&value, 1};
  for (const sycl::device& each : {parts[0], whole, parts[1]}) {
    sycl::queue queue{sycl::context{whole}, each};
    append_digit(queue, buffer, each == whole ? 2 : 1);
  }
  EXPECT_THAT(contents(buffer), testing::ElementsAre(121));
  EXPECT_THAT(([&] { sycl::queue(sycl::context{parts[0]}, whole); }), fails_with(errc::invalid));
}

TEST_F(sub_devices, one_compute_unit_runs_one_work_group_at_a_time) {
  sycl::queue queue{whole.create_sub_devices<partition_equally>(1)[0]};
  const auto counters = make_usm<int>(queue, 2);
  using counter = sycl::atomic_ref<int, sycl::memory_order::seq_cst, sycl::memory_scope::device>;
  queue
      .parallel_for(sycl::nd_range<1>(200'000, 1),
                    [running = &counters[0], most = &counters[1]](sycl::nd_item<1>) {
                      counter{*most}.fetch_max(++counter{*running});
                      --counter{*running};
                    })
      .wait();
  EXPECT_EQ(counters[1], 1);
}

}  // namespace
