// Copies between boxes of memory.
#include "runtime/memory/copy_plan.hpp"

#include <gmock/gmock.h>

#include <sycl/handler.hpp>

namespace {

using namespace sycl::detail;
using testing::ElementsAre;

std::array<char, 1000> from, to;

auto regions(const memory_box& destination, const memory_box& source) {
  return box_copy(destination, SICKLE_MEMORY_DEVICE, source, SICKLE_MEMORY_DEVICE).regions;
}

TEST(copy_plan, whole_rows_are_one_run) {
  const auto plan = regions({to.data(), {60, 1, 1}, {60, 60}, true}, {from.data(), {10, 6, 1}, {10, 100}, true});
  ASSERT_EQ(plan.size(), 1U);
  EXPECT_THAT(plan[0].extent, ElementsAre(60, 1, 1));
}

TEST(copy_plan, a_box_and_contiguous_memory_are_one_pitched_region) {
  const auto plan = regions({to.data(), {4, 3, 2}, {10, 100}, true}, {from.data(), {24, 1, 1}, {24, 24}, false});
  ASSERT_EQ(plan.size(), 1U);
  EXPECT_THAT(plan[0].extent, ElementsAre(4, 3, 2));
  EXPECT_THAT(plan[0].destination_pitch, ElementsAre(10, 100));
  EXPECT_THAT(plan[0].source_pitch, ElementsAre(4, 12));
}

TEST(copy_plan, boxes_of_different_shapes_split_where_either_row_ends) {
  std::vector<std::array<std::ptrdiff_t, 3>> runs;
  for (const sickle_copy& run :
       regions({to.data(), {2, 4, 1}, {10, 100}, true}, {from.data(), {3, 2, 1}, {20, 100}, true}))
    runs.push_back({static_cast<char*>(run.destination) - to.data(), static_cast<const char*>(run.source) - from.data(),
                    static_cast<std::ptrdiff_t>(run.extent[0])});
  EXPECT_THAT(runs,
              ElementsAre(ElementsAre(0, 0, 2), ElementsAre(10, 2, 1), ElementsAre(11, 20, 1), ElementsAre(20, 21, 2)));
}

}  // namespace
