// Unified shared memory, and the kernels that need nothing else.
#include "common.hpp"

namespace {

using sycl::usm::alloc;
using testing::Each;
using testing::ElementsAre;

TEST(usm, every_kind_can_be_copied_computed_on_and_identified) {
  sycl::queue queue = in_order_queue();
  for (const alloc kind : {alloc::device, alloc::host, alloc::shared})
    for (const std::size_t size : {3, 300'001}) {
      const std::vector<int> input = counting(size);
      const auto first = make_usm<int>(queue, size, kind), second = make_usm<int>(queue, size, alloc::device);
      queue.copy(input.data(), first.get(), size);
      queue.prefetch(first.get(), size * sizeof(int));
      queue.parallel_for(size, [values = first.get()](std::size_t i) { values[i] -= static_cast<int>(i) - 5; });
      queue.copy(first.get(), second.get(), size);
      EXPECT_EQ(download(queue, second.get(), size), std::vector<int>(size, 5));
      EXPECT_EQ(sycl::get_pointer_type(first.get() + size - 1, queue.get_context()), kind);
      EXPECT_EQ(sycl::get_pointer_device(second.get(), queue.get_context()), queue.get_device());
      EXPECT_EQ(sycl::get_pointer_type(input.data(), queue.get_context()), alloc::unknown);
    }
}

TEST(usm, fill_takes_a_pattern_of_any_size) {
  sycl::queue queue = in_order_queue();
  const auto expect_filled = [&](auto value) {
    using type = decltype(value);
    const auto memory = make_usm<type>(queue, 5, alloc::device);
    queue.fill(memory.get() + 1, value, 3);
    EXPECT_THAT(download(queue, memory.get(), 5), ElementsAre(type{}, value, value, value, type{}));
  };
  expect_filled('x');
  expect_filled(short{-2});
  expect_filled(1.5F);
  expect_filled(0x0123456789abcdefLL);
  expect_filled(std::array<char, 3>{1, 2, 3});
}

TEST(usm, an_allocation_has_the_alignment_asked_for) {
  const sycl::queue queue;
  for (const std::size_t alignment : {8, 512, 1 << 16}) {
    void* const address = sycl::aligned_alloc_device(alignment, 10, queue);
    ASSERT_NE(address, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(address) % alignment, 0U);
    sycl::free(address, queue);
  }
}

TEST(usm, an_impossible_allocation_is_null_and_harms_nothing) {
  sycl::queue queue;
  EXPECT_EQ(sycl::malloc_device(std::size_t{1} << 50, queue), nullptr);
  EXPECT_EQ(sycl::malloc_device<int>(SIZE_MAX / 2, queue), nullptr);
  EXPECT_EQ(sycl::aligned_alloc_device(24, 8, queue), nullptr);
  EXPECT_THAT(download(queue, make_usm<int>(queue, 2, alloc::device).get(), 2), Each(0));
}

TEST(usm, freeing_twice_is_an_error) {
  const sycl::queue queue;
  void* const address = sycl::malloc_device(8, queue);
  sycl::free(address, queue);
  EXPECT_THAT([&] { sycl::free(address, queue); }, fails_with(sycl::errc::invalid, "already freed"));
}

TEST(usm, a_freed_block_is_not_reused_while_earlier_work_is_unfinished) {
  sycl::queue queue = in_order_queue(), other = in_order_queue();
  gate blocker;
  auto early = make_usm<int>(queue, 64, alloc::device);
  blocker.submit(queue);
  queue.fill(early.get(), 1, 64);
  early.reset();
  const auto late = make_usm<int>(other, 64, alloc::device);
  blocker.open();
  queue.wait();
  EXPECT_THAT(download(other, late.get(), 64), Each(0));
}

TEST(usm, freed_memory_comes_back_for_larger_allocations) {
  sycl::queue queue = in_order_queue();
  for (int round = 0; round < 12; ++round) {
    const std::size_t size = round % 2 == 0 ? 6 << 20 : 252 << 20;
    void* const address = sycl::malloc_device(size, queue);
    ASSERT_NE(address, nullptr);
    queue.memset(address, 1, 1 << 20);
    sycl::free(address, queue);
  }
}

TEST(usm, its_allocator_serves_a_vector) {
  sycl::queue queue;
  std::vector<int, sycl::usm_allocator<int, alloc::shared>> values(100, 2, queue);
  queue.parallel_for(values.size(), [data = values.data()](std::size_t i) { data[i] *= 4; }).wait();
  EXPECT_THAT(values, Each(8));
}

TEST(closure, one_with_a_destructor_lives_until_its_kernel_is_done) {
  struct counted {
    int* copies;
    explicit counted(int* copies) : copies(copies) { ++*copies; }
    counted(const counted& other) : counted(other.copies) {}
    ~counted() { --*copies; }
  };
  sycl::queue queue = in_order_queue();
  gate blocker;
  int copies = 0;
  const auto result = make_usm<int>(queue, 1);
  blocker.submit(queue);
  queue.single_task([out = result.get(), token = counted{&copies}] { *out = token.copies != nullptr ? 1 : 2; });
  EXPECT_EQ(copies, 1);
  blocker.open();
  queue.wait();
  EXPECT_EQ(copies, 0);
  EXPECT_EQ(result[0], 1);
}

TEST(usm, a_kernel_can_walk_a_list_through_every_kind_of_memory) {
  struct node {
    const node* next;
    int digit;
  };
  sycl::queue queue;
  std::vector<decltype(make_usm<node>(queue, 1))> nodes;
  const node* head = nullptr;
  for (const alloc kind : {alloc::device, alloc::host, alloc::shared, alloc::device}) {
    const node link{head, static_cast<int>(nodes.size()) + 1};
    head = nodes.emplace_back(make_usm<node>(queue, 1, kind)).get();
    queue.copy(&link, nodes.back().get(), 1).wait();
  }
  const auto digits = make_usm<int>(queue, 1, alloc::device);
  queue
      .single_task([head, digits = digits.get()] {
        for (const node* at = head; at != nullptr; at = at->next) *digits = *digits * 10 + at->digit;
      })
      .wait();
  EXPECT_THAT(download(queue, digits.get(), 1), ElementsAre(4321));
}

TEST(closure, may_hold_dangling_pointers_that_its_kernel_does_not_follow) {
  sycl::queue queue;
  const auto result = make_usm<int>(queue, 1, alloc::device);
  int* const freed = sycl::malloc_shared<int>(1, queue);
  sycl::free(freed, queue);
  const auto* const wild = reinterpret_cast<const int*>(0x5eed'0000'1230);
  queue.single_task([=, out = result.get()] { *out = *out == 0 ? 7 : *freed + *wild; }).wait();
  EXPECT_THAT(download(queue, result.get(), 1), ElementsAre(7));
}

TEST(range, ids_compare_rightly_with_bounds_on_either_side_of_their_group) {
  constexpr std::size_t count = 10'007;
  sycl::queue queue;
  for (const std::size_t bound : {std::size_t{0}, std::size_t{4097}, count, SIZE_MAX - 2, SIZE_MAX}) {
    const auto marks = make_usm<int>(queue, count, alloc::device);
    const auto mark_where = [&](int bit, auto holds) {
      queue
          .parallel_for(count,
                        [=, marks = marks.get()](std::size_t i) {
                          if (holds(i)) marks[i] |= bit;
                        })
          .wait();
      const std::vector<int> seen = download(queue, marks.get(), count);
      for (std::size_t i = 0; i < count; ++i) ASSERT_EQ((seen[i] & bit) != 0, holds(i)) << i << " and " << bound;
    };
    mark_where(1, [=](std::size_t i) { return i < bound; });
    mark_where(2, [=](std::size_t i) { return i >= bound; });
    mark_where(4, [=](std::size_t i) { return i > 5000 && i <= bound; });
    mark_where(8, [=](std::size_t i) { return i + bound < 100; });
  }
}

TEST(range, more_than_four_billion_work_items_see_full_width_ids) {
#ifndef __SYCL_SINGLE_SOURCE__
  GTEST_SKIP() << "unoptimised kernels would take minutes";
#endif
  constexpr std::size_t boundary = std::size_t{1} << 32;
  sycl::queue queue;
  const auto ids = make_usm<std::size_t>(queue, 3, alloc::device);
  queue
      .parallel_for(boundary + 2,
                    [ids = ids.get()](std::size_t i) {
                      if (i >= boundary) ids[i - boundary] = i;
                    })
      .wait();
  EXPECT_THAT(download(queue, ids.get(), 3), ElementsAre(boundary, boundary + 1, 0U));
}

}  // namespace
