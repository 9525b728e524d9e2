// What a program sees after a command fails, or a device is lost or full.
#include <future>

#include "isolated_test.hpp"

namespace {

using simulation::fault;
using sycl::errc;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

auto is_lost(cell lost, const char* cause) {
  return testing::Value([&] { value_of(lost); }, fails_with(errc::runtime, cause));
}

ISOLATED_TEST(refused_command, loses_its_output_and_all_that_is_computed_from_it) {
  watched_queue first{gpu(0), sycl::property::queue::in_order{}}, second{gpu(2)};
  const cell input{1}, output{1}, derived{1}, later{1};
  for (const cell& each : {input, output, derived}) set(first, each, 1);
  first.wait();
  simulation::fail_call_of("launch", 0, fault::refusal);
  add(first, output, input);
  set(first, later, 5);
  add(second, derived, output);

  EXPECT_THAT(first.errors(), ElementsAre(AllOf(HasSubstr("cannot launch"), HasSubstr("planned failure"))));
  EXPECT_THAT(second.errors(), ElementsAre(HasSubstr("data is lost")));
  for (int time = 0; time < 2; ++time) EXPECT_TRUE(is_lost(output, "planned") && is_lost(derived, "planned"));
  EXPECT_EQ(value_of(input), 1);
  EXPECT_EQ(value_of(later), 5);

  set(second, output, 7);
  EXPECT_EQ(value_of(output), 7);
}

ISOLATED_TEST(refused_command, spares_the_rest_of_its_buffer_and_keeps_a_host_task_from_running) {
  watched_queue queue;
  cell whole{2}, left{whole, 0, 1}, right{whole, 1, 1};
  set(queue, whole, 3).wait();
  simulation::fail_call_of("fill", 0, fault::refusal);
  set(queue, left, 4);
  bool has_run = false;
  queue.submit([&](sycl::handler& group) {
    group.host_task([&has_run, values = sycl::accessor{left, group, sycl::read_only}] { has_run = true; });
  });
  EXPECT_EQ(queue.errors().size(), 2U);
  EXPECT_FALSE(has_run);
  EXPECT_THAT([&] { whole.get_host_access(); }, fails_with(errc::runtime, "data is lost"));
  EXPECT_EQ(value_of(right), 3);
}

ISOLATED_TEST(refused_command, is_reported_by_a_wait_on_another_queue_that_depends_on_it) {
  bool was_told = false;
  sycl::queue first{gpu(), [&](const sycl::exception_list&) { was_told = true; }}, second{gpu()};
  int* const memory = sycl::malloc_device<int>(1, first);
  simulation::fail_call_of("fill", 0, fault::refusal);
  int seen = 0;
  second.copy(memory, &seen, 1, first.fill(memory, 1, 1));
  second.wait_and_throw();
  EXPECT_TRUE(was_told);
  sycl::free(memory, first);
}

ISOLATED_TEST(failed_download, loses_nothing_even_under_an_accessor_that_writes) {
  watched_queue queue;
  cell data{1};
  set(queue, data, 6).wait();
  simulation::fail_call_of("copy", 0, fault::no_memory);
  EXPECT_THAT([&] { data.get_host_access(); }, fails_with(errc::memory_allocation, "planned"));
  EXPECT_EQ(data.get_host_access()[0], 6);
}

ISOLATED_TEST(failed_download, in_a_write_back_reaches_the_handler) {
  watched_queue queue;
  int home = 1;
  {
    const cell data{&home, 1};
    set(queue, data, 2).wait();
    simulation::fail_call_of("copy", 0, fault::refusal);
  }
  EXPECT_THAT(queue.errors(), ElementsAre(HasSubstr("not written back")));
}

ISOLATED_TEST(staged_copy, is_whole_or_reported_whichever_call_fails) {
  watched_queue queue;
  constexpr std::size_t size = 8 << 20;
  void* const memory = sycl::malloc_device(size, queue);
  std::string sent(size, 'a'), received(size, ' ');
  for (int warm_up = 0; warm_up < 16; ++warm_up) queue.memcpy(memory, sent.data(), size).wait();
  std::uint64_t position = 0;
  for (bool has_failed = true; has_failed; ++position) {
    sent.assign(size, static_cast<char>('b' + position));
    simulation::fail_call(position, fault::refusal);
    queue.memcpy(received.data(), memory, size, queue.memcpy(memory, sent.data(), size));
    const bool is_reported = !queue.errors().empty();
    has_failed = simulation::stop_failing() != nullptr;
    EXPECT_TRUE(is_reported ? has_failed : received == sent) << position;
  }
  EXPECT_GT(position, 32U);  // A copy and a wait for each chunk, both ways.
  sycl::free(memory, queue);
}

ISOLATED_TEST(throwing_host_task, withholds_its_data_until_the_error_is_delivered) {
  watched_queue queue{gpu(), sycl::property::queue::in_order{}};
  cell written{1}, derived{1}, unrelated{1};
  queue.submit([&](sycl::handler& group) {
    group.host_task([values = sycl::accessor{written, group}] {
      values[0] = 2;
      throw std::runtime_error{"planned"};
    });
  });
  set(queue, derived, 10);
  add(queue, derived, written);
  set(queue, unrelated, 1);
  EXPECT_EQ(value_of(unrelated), 1);
  EXPECT_TRUE(is_lost(derived, "a host task that threw (planned)"));
  EXPECT_THAT(queue.errors(), ElementsAre("planned"));
  EXPECT_EQ(value_of(derived), 12);
}

ISOLATED_TEST(lost_device, takes_only_what_it_alone_held) {
  watched_queue doomed{gpu(0), sycl::property::queue::in_order{}}, idle{gpu(0)}, other{gpu(1)};
  const cell only_there{1}, at_home_too{1}, elsewhere{1};
  set(doomed, only_there, 1);
  set(doomed, at_home_too, 2);
  set(other, elsewhere, 3);
  EXPECT_EQ(value_of(at_home_too), 2);
  simulation::fail_call_of("mark_wait", 0, fault::loss);
  add(doomed, only_there, at_home_too);

  EXPECT_THAT(doomed.errors(), ElementsAre(AllOf(HasSubstr("simulated:gpu:0 is lost"), HasSubstr("Kernels in flight"),
                                                 testing::Not(HasSubstr("in flight: none")))));
  EXPECT_THAT(idle.errors(), IsEmpty());
  for (int time = 0; time < 2; ++time) EXPECT_TRUE(is_lost(only_there, "simulated:gpu:0 is lost"));
  EXPECT_THAT([&] { set(idle, at_home_too, 9); }, fails_with(errc::runtime, "is lost"));

  add(other, elsewhere, at_home_too);
  EXPECT_THAT(other.errors(), IsEmpty());
  EXPECT_EQ(value_of(elsewhere), 5);
  add(other, elsewhere, only_there);
  EXPECT_THAT(other.errors(), AllOf(testing::Not(IsEmpty()), Each(HasSubstr("is lost"))));
}

ISOLATED_TEST(full_device, refuses_at_once_a_command_whose_own_buffers_do_not_fit) {
  watched_queue queue;
  const cell first{1}, second{1};
  set(queue, first, 1);
  simulation::limit_blocks(1);
  EXPECT_THAT([&] { add(queue, first, second); }, fails_with(errc::memory_allocation, "cannot allocate"));
  EXPECT_EQ(value_of(first), 1);
}

ISOLATED_TEST(full_device, gives_usm_the_room_of_buffers_even_in_another_context) {
  sycl::queue first{gpu()}, second{sycl::context{gpu()}, gpu()};
  const cell data{1};
  simulation::limit_blocks(1);
  set(first, data, 4);
  void* const memory = sycl::malloc_device(4, second);
  EXPECT_NE(memory, nullptr);
  EXPECT_EQ(value_of(data), 4);
  sycl::free(memory, second);
}

ISOLATED_TEST(full_device, keeps_a_buffer_that_it_could_not_move) {
  watched_queue queue;
  const cell first{1}, second{1};
  simulation::limit_blocks(1);
  set(queue, first, 1).wait();
  simulation::fail_call_of("copy", 0, fault::refusal);
  set(queue, second, 2);
  EXPECT_STREQ(simulation::stop_failing(), "copy");
  EXPECT_EQ(value_of(first) * 10 + value_of(second), 12);
}

ISOLATED_TEST(closure, past_the_devices_limit_is_refused) {
  sycl::queue queue{gpu()};
  EXPECT_THAT([&] { queue.single_task([large = std::array<char, 4097>{}] { static_cast<void>(large); }); },
              fails_with(errc::kernel_argument, "takes at most 4096: put the data in USM or a buffer"));
}

constexpr sycl::specialization_id<int> constant{0};

ISOLATED_TEST(specialization_table, outlives_any_number_of_other_tables_made_while_its_group_is_open) {
  sycl::queue queue{gpu()};
  cell outer{1}, inner{1};
  const auto store = [](sycl::handler& group, cell& target, int value) {
    group.set_specialization_constant<constant>(value);
    group.single_task([to = sycl::accessor{target, group}](sycl::kernel_handler values) {
      to[0] = values.get_specialization_constant<constant>();
    });
  };
  queue.submit([&](sycl::handler& group) {
    store(group, outer, -1);
    std::async(std::launch::async, [&] {
      for (int value = 1; value <= 600; ++value)
        queue.submit([&](sycl::handler& other) { store(other, inner, value); });
    }).get();
  });
  EXPECT_EQ(value_of(outer), -1);
  EXPECT_EQ(value_of(inner), 600);
}

}  // namespace
