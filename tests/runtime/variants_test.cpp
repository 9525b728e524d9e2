// What is known of launches, and when a variant is ordered.
#include <gmock/gmock.h>

#include "runtime/kernels/variant_policy.hpp"

namespace {

using namespace sycl::detail;
using testing::HasSubstr;
using testing::Not;

struct captures {
  std::uintptr_t first = 0x1000, second = 0x2000;
  std::uint64_t step = 0;
};

/// Allocations are the first halves of the pages from 0x1000 on.
launch_view view_of(const captures& closure, std::string_view table = {}) {
  static constexpr launch_geometry geometry{{40, 1, 1}, {256, 1, 1}, false, 0, 0};
  static constexpr std::uint32_t pointers[] = {0, 8};
  const auto find = [](std::uintptr_t address) {
    const address_range page{address & ~0xfffUL, (address & ~0xfffUL) + 0x800};
    return address >= 0x1000 && page.holds(address) ? std::optional{page} : std::nullopt;
  };
  return {geometry, {reinterpret_cast<const char*>(&closure), sizeof closure}, pointers, {}, find, table, nullptr, 0};
}

TEST(launch_facts, hold_at_other_addresses_that_are_as_aligned_and_as_far_apart) {
  const launch_facts facts{view_of({})};
  EXPECT_TRUE(facts.hold_for(view_of({0x5010, 0x3400})));
  EXPECT_FALSE(facts.hold_for(view_of({0x5004, 0x3400})));
  EXPECT_FALSE(facts.hold_for(view_of({0x5000, 0x5400})));
  EXPECT_FALSE(facts.hold_for(view_of({0x5000, 0x5800}))) << "a pointer to the end reaches back";
  EXPECT_FALSE(facts.hold_for(view_of({0x5000, 0x10}))) << "nothing is known of memory that is not ours";
  EXPECT_FALSE(facts.hold_for(view_of({.step = 1})));
}

TEST(launch_facts, keep_only_the_range_of_a_number_that_changed) {
  launch_facts facts{view_of({})};
  facts.include(view_of({.step = 5}));
  EXPECT_THAT(facts.to_text(), HasSubstr("b:ffffffff80000000:0"));
  EXPECT_TRUE(facts.follow_from(launch_facts{view_of({.step = 4})}));
  EXPECT_FALSE(launch_facts{view_of({})}.follow_from(facts));
}

TEST(launch_facts, are_read_only_from_their_own_text) {
  const std::string written = launch_facts{view_of({})}.to_text();
  EXPECT_EQ(launch_facts::from_text(written).value_or(launch_facts{}).to_text(), written);
  EXPECT_FALSE(launch_facts::from_text("0:ff:1,2:ff"));
}

TEST(launch_facts, groups_merge_only_while_they_still_fill_the_device) {
  const auto word = [](std::uint64_t groups) {
    return merging_word({{groups, 1, 1}, {256, 1, 1}, false, 0, 0}, launch_kind::nd_range, 100);
  };
  EXPECT_EQ(word(3000), 0U);
  EXPECT_EQ(word(7000), 1U << 2 | 1U << 4);
}

TEST(variant_policy, orders_once_the_work_repays_it_and_not_again) {
  variant_policy policy{300};
  EXPECT_FALSE(policy.observe(view_of({}), 100));
  EXPECT_FALSE(policy.observe(view_of({}), 100));
  EXPECT_TRUE(policy.observe(view_of({}), 100));
  for (int launch = 0; launch < 20; ++launch) EXPECT_FALSE(policy.observe(view_of({}), 1000));
}

TEST(variant_policy, a_counter_costs_one_order_in_vain) {
  variant_policy policy{1};
  std::vector<launch_facts> orders;
  for (std::uint64_t step = 0; step < 1000; ++step)
    if (const auto facts = policy.observe(view_of({.step = step}), 1)) orders.push_back(*facts);
  ASSERT_THAT(orders, testing::SizeIs(2));
  EXPECT_THAT(orders[1].to_text(), Not(HasSubstr("b:ffffffffffffffff")));
}

TEST(variant_policy, alternating_specialization_constants_each_keep_their_values) {
  variant_policy policy{2};
  EXPECT_FALSE(policy.observe(view_of({}, "one"), 1));
  EXPECT_FALSE(policy.observe(view_of({}, "two"), 1));
  const launch_facts facts = policy.observe(view_of({}, "one"), 1).value_or(launch_facts{});
  EXPECT_TRUE(facts.hold_for(view_of({}, "one")));
  EXPECT_FALSE(facts.hold_for(view_of({}, "two")));
}

}  // namespace
