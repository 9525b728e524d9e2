// Which freed blocks the pool keeps and hands out.
#include "runtime/memory/block_cache.hpp"

#include <gtest/gtest.h>

namespace sycl::detail {
namespace {

char blocks[4];

TEST(block_cache, hands_out_the_newest_block_of_exactly_the_size) {
  block_cache cache{100};
  cache.add(&blocks[0], 10);
  cache.add(&blocks[1], 10);
  cache.add(&blocks[2], 20);
  EXPECT_EQ(cache.take(15), nullptr);
  EXPECT_EQ(cache.take(5), nullptr);
  EXPECT_EQ(cache.take(10), &blocks[1]);
  EXPECT_EQ(cache.bytes(), 30);
}

TEST(block_cache, evicts_the_oldest_until_the_rest_fit) {
  block_cache cache{100};
  cache.add(&blocks[0], 20);
  cache.add(&blocks[1], 10);
  cache.add(&blocks[2], 20);
  EXPECT_EQ(cache.evict_beyond(20), &blocks[0]);
  EXPECT_EQ(cache.evict_beyond(20), &blocks[1]);
  EXPECT_EQ(cache.evict_beyond(20), nullptr);
  EXPECT_EQ(cache.take(20), &blocks[2]);
}

}  // namespace
}  // namespace sycl::detail
