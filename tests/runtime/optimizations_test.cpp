// Reading SYCL_OPTIMIZATIONS.
#include "runtime/diagnostics/optimizations.hpp"

#include <gmock/gmock.h>

#include <sycl/exception.hpp>

namespace sycl::detail {
namespace {

bool has(const optimization_set& set, optimization which) { return set[static_cast<std::size_t>(which)]; }

TEST(optimizations, all_are_on_by_default) { EXPECT_TRUE(parse_optimizations("").all()); }

TEST(optimizations, terms_apply_in_turn_whatever_their_case_and_spaces) {
  const optimization_set only_pool = parse_optimizations(" None, POOL\r\n");
  EXPECT_EQ(only_pool.count(), 1);
  EXPECT_TRUE(has(only_pool, optimization::pool));

  const optimization_set most = parse_optimizations("-replay, - Specialization,");
  EXPECT_EQ(most.count(), most.size() - 2);
  EXPECT_FALSE(has(most, optimization::replay));
  EXPECT_FALSE(has(most, optimization::specialization));
}

TEST(optimizations, an_unknown_name_is_quoted_beside_the_choices) {
  EXPECT_THAT([] { parse_optimizations("-reply"); },
              testing::ThrowsMessage<exception>(testing::ContainsRegex("\"reply\".*replay, staging")));
}

}  // namespace
}  // namespace sycl::detail
