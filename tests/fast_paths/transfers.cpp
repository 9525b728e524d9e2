// Copies through pinned memory, the pool, and shared results that stay on the host.
#include <thread>

#include "counts.hpp"

namespace {

constexpr auto device_memory = sycl::usm::alloc::device;

std::vector<unsigned char> pattern(std::size_t size, unsigned salt) {
  std::vector<unsigned char> bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = (i * 2654435761U + salt) >> 13;
  return bytes;
}

/// Up and down again, at odd addresses, with nothing beside it touched.
void expect_round_trip(sycl::queue& queue, std::size_t size, unsigned salt) {
  const auto memory = make_usm<unsigned char>(queue, size + 6, device_memory);
  std::vector<unsigned char> sent = pattern(size + 2, salt), returned(size + 4, 9);
  queue.copy(&sent[1], &memory[3], size);
  queue.copy(&memory[2], &returned[1], size + 2).wait();
  sent.front() = sent.back() = 0;
  EXPECT_TRUE(std::equal(sent.begin(), sent.end(), &returned[1])) << size << " bytes";
  EXPECT_EQ(returned.front(), 9);
  EXPECT_EQ(returned.back(), 9);
}

TEST(transfers, every_size_arrives_whole) {
  sycl::queue queue = in_order_queue();
  for (const std::size_t size :
       {1, 4097, 32 << 10, (32 << 10) + 1, (256 << 10) - 2, (256 << 10) + 1, (70 << 20) + 5, 8 << 20, (9 << 20) - 1})
    expect_round_trip(queue, size, size);
}

TEST(transfers, large_copies_from_several_threads_do_not_mix) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned salt = 0; salt < 4; ++salt)
    threads.emplace_back([salt] {
      sycl::queue queue = in_order_queue();
      for (unsigned turn = 0; turn < 3; ++turn) expect_round_trip(queue, (20 << 20) + salt, salt << 14 | turn << 17);
    });
}

TEST(transfers, an_upload_reads_what_earlier_commands_left_in_host_memory) {
  constexpr std::size_t size = 5000;
  sycl::queue queue = in_order_queue();
  const auto first = make_usm<int>(queue, size, device_memory), second = make_usm<int>(queue, size, device_memory);
  std::vector<int> relay(size);
  gate held;
  held.submit(queue);
  constexpr int turns = 150;  // More than the bounce buffer has room for.
  for (int turn = 0; turn < turns; ++turn) {
    queue.parallel_for(size, [from = second.get(), to = first.get()](std::size_t i) { to[i] = from[i] + 1; });
    queue.copy(first.get(), relay.data(), size);
    queue.submit([&](sycl::handler& group) { group.host_task([&relay] { relay.back() += 1; }); });
    queue.copy(relay.data(), second.get(), size);
  }
  held.open();
  std::vector<int> expected(size, turns);
  expected.back() *= 2;
  EXPECT_EQ(download(queue, second.get(), size), expected);
}

TEST(transfers, a_download_lists_its_own_dependencies_and_lands_with_no_wait) {
  sycl::queue queue;
  const auto memory = make_usm<int>(queue, 1, device_memory);
  gate held;
  const sycl::event filled = queue.fill(memory.get(), 7, 1, held.submit(queue));
  int seen = 0;
  const sycl::event copied = queue.copy(memory.get(), &seen, 1, filled);
  EXPECT_THAT(copied.get_wait_list(), testing::ElementsAre(filled));
  held.open();
  while (!is_complete(copied)) std::this_thread::yield();
  EXPECT_EQ(seen, 7);
}

TEST(pool, a_block_that_a_pending_command_uses_is_not_handed_out) {
  sycl::queue queue = in_order_queue();
  for (const sycl::usm::alloc kind : {device_memory, sycl::usm::alloc::host}) {
    gate held;
    int* const busy = sycl::malloc<int>(1000, queue, kind);
    held.submit(queue);
    queue.fill(busy, 1, 1000);
    sycl::free(busy, queue);
    int* const other = sycl::malloc<int>(1000, queue, kind);
    EXPECT_NE(other, busy);
    held.open();
    sycl::free(other, queue);
  }
}

TEST(shared_results, stay_on_the_host_only_until_work_items_may_update_them_atomically) {
  constexpr std::size_t size = 10'000;
  sycl::queue queue = in_order_queue();
  const auto expect_pages = [](long pages) {
    if (counts() != nullptr) EXPECT_EQ(counts()->pages_on_host, pages);
  };
  const auto count_into = [&](long* total) {
    queue.parallel_for(sycl::range{size}, sycl::reduction(total, sycl::plus<>{}),
                       [](sycl::id<1>, auto& sum) { ++sum; });
    queue.wait();
  };
  {
    const auto kept = make_usm<long>(queue, 2, sycl::usm::alloc::shared);
    const auto contended = make_usm<long>(queue, 1, sycl::usm::alloc::shared);
    count_into(&kept[1]);
    count_into(contended.get());
    queue.single_task([total = &kept[1]] { *total += 1; }).wait();
    expect_pages(2);

    queue.parallel_for(sycl::nd_range<1>{64, 16}, [total = contended.get()](sycl::nd_item<1>) {
      ++sycl::atomic_ref<long, sycl::memory_order::relaxed, sycl::memory_scope::device>{*total};
    });
    count_into(contended.get());
    expect_pages(1);
    EXPECT_EQ(kept[1], size + 1);
    EXPECT_EQ(contended[0], 2 * size + 64);
  }
  expect_pages(0);
}

}  // namespace
