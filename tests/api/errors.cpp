// Errors arrive in the right place, and leave queues and buffers usable.
#include "common.hpp"

namespace {

using sycl::errc;
using testing::Each;
using testing::ElementsAre;

sycl::event submit_failure(sycl::queue& queue) {
  return queue.submit([](sycl::handler& group) { group.host_task([] { throw 23; }); });
}

TEST(asynchronous_error, goes_once_to_the_queues_handler_or_else_the_contexts) {
  std::string log;
  const auto logger = [&](char letter) {
    return [&log, letter](const sycl::exception_list& errors) { log.append(errors.size(), letter); };
  };
  const sycl::device device;
  const sycl::context context{device, logger('c')};
  sycl::queue own{context, device, logger('q')}, bare{context, device};

  submit_failure(own);
  own.wait();
  EXPECT_EQ(log, "");
  own.throw_asynchronous();
  submit_failure(own).wait_and_throw();
  submit_failure(bare);
  bare.wait_and_throw();
  submit_failure(bare).wait_and_throw();
  own.throw_asynchronous();
  bare.throw_asynchronous();
  EXPECT_EQ(log, "qqcc");
}

TEST(asynchronous_error, keeps_its_type_and_is_delivered_when_the_queue_is_destroyed) {
  std::exception_ptr delivered;
  {
    sycl::queue queue{[&](const sycl::exception_list& errors) { delivered = *errors.begin(); }};
    submit_failure(queue).wait();
    sycl::buffer<int> buffer{1};
    queue.fill(sycl::accessor{buffer}, 8);
    EXPECT_THAT(contents(buffer), ElementsAre(8));
  }
  ASSERT_TRUE(delivered);
  EXPECT_THROW(std::rethrow_exception(delivered), int);
}

class rejected_group : public testing::Test {
 protected:
  /// `misuse(handler, accessor)` throws, and the queue and the buffer carry on as if it had never been.
  template <typename Misuse>
  void expect_rejected(errc error, const char* text, Misuse misuse) {
    append_digit(queue, buffer, 1);
    EXPECT_THAT(
        [&] {
          queue.submit([&](sycl::handler& group) {
            misuse(group, sycl::accessor{buffer, group, sycl::write_only, sycl::no_init});
          });
        },
        fails_with(error, text));
    append_digit(queue, buffer, 2);
    EXPECT_THAT(contents(buffer), Each(12));
  }

  sycl::queue queue = in_order_queue();
  const std::vector<int> zeros = std::vector<int>(20);
  sycl::buffer<int> buffer{zeros};
};

TEST_F(rejected_group, an_invalid_nd_range) {
  expect_rejected(errc::nd_range, "must divide", [](sycl::handler& group, auto out) {
    group.parallel_for(sycl::nd_range<1>{20, 8}, [=](sycl::nd_item<1>) { out[0] = 9; });
  });
}

TEST_F(rejected_group, a_buffer_too_large_for_the_device) {
  expect_rejected(errc::memory_allocation, "cannot allocate 1125899906842624 bytes", [](sycl::handler& group, auto) {
    sycl::buffer<char> huge{std::size_t{1} << 50};
    huge.get_access(group);
  });
}

TEST_F(rejected_group, too_much_local_memory) {
  expect_rejected(errc::memory_allocation, "bytes of local memory", [](sycl::handler& group, auto out) {
    const sycl::local_accessor<int> local{1 << 30, group};
    group.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) { out[0] = local[0]; });
  });
}

TEST_F(rejected_group, local_memory_without_work_groups) {
  expect_rejected(errc::kernel_argument, "needs an nd_range", [](sycl::handler& group, auto out) {
    const sycl::local_accessor<int> local{1, group};
    group.single_task([=] { out[0] = local[0]; });
  });
}

TEST_F(rejected_group, a_placeholder_that_was_not_required) {
  sycl::buffer<int> other{1};
  expect_rejected(errc::kernel_argument, "handler::require",
                  [unbound = sycl::accessor{other}](sycl::handler& group, auto out) {
                    group.single_task([=] { out[0] = unbound[0]; });
                  });
}

TEST_F(rejected_group, two_actions) {
  expect_rejected(errc::invalid, "only one", [](sycl::handler& group, auto out) {
    group.fill(out, 3);
    group.fill(out, 4);
  });
}

TEST_F(rejected_group, a_copy_past_the_end_of_an_allocation) {
  const auto small = make_usm<int>(queue, 4);
  expect_rejected(errc::invalid, "overruns a USM allocation of 16 bytes",
                  [&](sycl::handler& group, auto out) { group.copy(small.get(), out); });
}

TEST(misuse, of_buffers_and_accessors_is_named) {
  sycl::buffer<int, 2> matrix{{4, 4}};
  const auto invalid = [](const char* text) { return fails_with(errc::invalid, text); };
  EXPECT_THAT([&] { (sycl::host_accessor{matrix, sycl::range{2, 2}, sycl::id{3, 0}}); }, invalid("past the end"));
  EXPECT_THAT([&] { (sycl::host_accessor{matrix, sycl::read_only, sycl::no_init}); }, invalid("no_init"));
  EXPECT_THAT([&] { (sycl::buffer<int, 2>{matrix, {0, 0}, {2, 2}}); }, invalid("contiguous"));
  EXPECT_THAT([&] { (sycl::buffer<int, 2>{matrix, {3, 0}, {2, 4}}); }, invalid("past the end"));
  EXPECT_THAT([&] { matrix.reinterpret<char>(sycl::range{5}); }, invalid("same bytes"));
  EXPECT_THAT([] { (sycl::buffer<int, 2>{{1ULL << 40, 1ULL << 40}}); },
              fails_with(errc::memory_allocation, "more than any memory"));
}

TEST(misuse, of_queues_and_events_is_named) {
  sycl::queue queue;
  const sycl::event event = queue.submit([](sycl::handler&) {});
  EXPECT_THAT([&] { event.get_profiling_info<sycl::info::event_profiling::command_end>(); },
              fails_with(errc::invalid, "enable_profiling"));
  EXPECT_THAT([] { sycl::device{[](const sycl::device&) { return -1; }}; },
              fails_with(errc::runtime, "Devices to choose from"));
  EXPECT_THAT([&] { sycl::get_native<sycl::ext::sickle::backend_named("other")>(queue); },
              fails_with(errc::backend_mismatch));
}

TEST(secondary_queue, takes_a_group_that_the_first_rejects) {
  sycl::queue first, second;
  const sycl::context only{second.get_device()};
  second = sycl::queue{only, second.get_device()};
  sycl::buffer<int> bound{1, {sycl::property::buffer::context_bound{only}}};
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(only, std::vector<sycl::kernel_id>{});
  const auto fill = [&](sycl::handler& group) {
    group.use_kernel_bundle(bundle);
    group.fill(sycl::accessor{bound, group}, 6);
  };
  EXPECT_THAT([&] { first.submit(fill); }, fails_with(errc::invalid, "another context"));
  first.submit(fill, second);
  EXPECT_THAT(contents(bound), ElementsAre(6));
}

}  // namespace
