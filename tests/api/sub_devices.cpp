// Sub-devices.
#include <sched.h>

#include <map>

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

TEST_F(sub_devices, affinity_domains_hold_each_compute_unit_once) {
  using enum sycl::info::partition_affinity_domain;
  for (const auto domain : whole.get_info<info::partition_affinity_domains>()) {
    const auto parts = whole.create_sub_devices<partition_by_affinity_domain>(domain);
    std::size_t total = 0;
    for (const sycl::device& part : parts) total += part.get_info<info::max_compute_units>();
    EXPECT_GE(total, units);  // More only under a quota.
    const auto chosen = parts.at(0).get_info<info::partition_type_affinity_domain>();
    EXPECT_TRUE(domain == next_partitionable ? parts.size() > 1 && chosen != domain : chosen == domain);
  }
  EXPECT_THAT([&] { whole.create_sub_devices<partition_by_affinity_domain>(not_applicable); },
              fails_with(errc::feature_not_supported));
}

#ifndef __SYCL_SINGLE_SOURCE__
TEST_F(sub_devices, an_affinity_domain_keeps_to_its_own_cpus_and_lets_the_waiting_thread_go) {
  constexpr auto any = sycl::info::partition_affinity_domain::next_partitionable;
  if (std::ranges::count(whole.get_info<info::partition_affinity_domains>(), any) == 0) GTEST_SKIP() << "one domain";
  cpu_set_t before, after;
  sched_getaffinity(0, sizeof before, &before);
  std::map<int, sycl::device> owners;
  for (const sycl::device& part : whole.create_sub_devices<partition_by_affinity_domain>(any)) {
    std::vector<int> cpus(100'000);
    sycl::queue{part}.parallel_for(cpus.size(), [out = cpus.data()](std::size_t i) { out[i] = sched_getcpu(); }).wait();
    for (const int cpu : cpus) ASSERT_EQ(owners.emplace(cpu, part).first->second, part);
  }
  sched_getaffinity(0, sizeof after, &after);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}
#endif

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
