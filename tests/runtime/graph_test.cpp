// The scheduler's decisions, with no device: edges, copies and lanes.
#include <gmock/gmock.h>

#include <deque>

#include "runtime/scheduler/access_tracker.hpp"
#include "runtime/scheduler/lane_choice.hpp"

namespace {

using sycl::detail::buffer_access;
using sycl::detail::memory_id;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr std::size_t size = 100;
constexpr memory_id host = memory_id::host, gpu = memory_id::first_device, other_gpu{3};

buffer_access reads(memory_id where = gpu, std::size_t begin = 0, std::size_t end = size) {
  return {begin, end, where, false, false};
}
buffer_access updates(memory_id where = gpu, std::size_t begin = 0, std::size_t end = size) {
  return {begin, end, where, true, false};
}
buffer_access overwrites(memory_id where = gpu) { return {0, size, where, true, true}; }

struct node {
  sycl::detail::command_list<node*> predecessors;
  std::vector<node*> sources;
  bool complete = false;
  const int* lane = nullptr;
  int position = 0;
  bool is_known_complete() const { return complete; }
  const int* issued_lane() const { return lane; }
};
using tracker = sycl::detail::access_tracker<node*>;
using copy = std::tuple<std::size_t, std::size_t, memory_id, memory_id>;

class graph : public testing::Test {
 protected:
  node* submit(std::initializer_list<buffer_access> accesses, node* after = nullptr) {
    node* const command = &nodes_.emplace_back();
    tracker::add(command->predecessors, after);
    for (const buffer_access& access : accesses)
      buffer.prepare(
          access, command->predecessors,
          [&](auto begin, auto end, auto from, auto to, node* source) {
            copies.emplace_back(begin, end, from, to);
            tracker::add(nodes_.emplace_back().predecessors, source);
            return &nodes_.back();
          },
          [&](node* source) { command->sources.push_back(source); });
    for (const buffer_access& access : accesses) buffer.commit(access, command, command->predecessors);
    return command;
  }

  tracker buffer{size, false};
  std::vector<copy> copies;

 private:
  std::deque<node> nodes_;
};

TEST_F(graph, readers_of_one_buffer_do_not_wait_for_each_other) {
  node* const writer = submit({updates()});
  EXPECT_THAT(submit({reads()})->predecessors, ElementsAre(writer));
  EXPECT_THAT(submit({reads()})->predecessors, ElementsAre(writer));
}

TEST_F(graph, a_writer_waits_for_every_reader_since_the_last_write) {
  submit({reads()});
  node* const writer = submit({updates()});
  node *const first = submit({reads()}), *const second = submit({reads()});
  EXPECT_THAT(submit({overwrites()})->predecessors, UnorderedElementsAre(writer, first, second));
}

TEST_F(graph, the_last_of_a_chain_of_readers_stands_for_all) {
  node* last = nullptr;
  for (int i = 0; i < 1000; ++i) last = submit({reads()}, last);
  EXPECT_THAT(submit({updates()})->predecessors, ElementsAre(last));
}

TEST_F(graph, only_the_latest_readers_of_each_lane_and_the_held_ones_are_kept) {
  const int lanes[2] = {};
  node* const held = submit({reads()});
  node* latest[2] = {};
  for (int position = 1; position <= 1000; ++position) {
    node* const reader = latest[position < 10 ? 0 : 1] = submit({reads()});
    reader->lane = &lanes[position < 10 ? 0 : 1];
    reader->position = position;
  }
  const auto predecessors = submit({updates()})->predecessors;
  EXPECT_THAT(predecessors, testing::IsSupersetOf({held, latest[0], latest[1]}));
  EXPECT_LT(predecessors.size(), 20U);
}

TEST_F(graph, a_complete_command_is_no_edge) {
  submit({updates()})->complete = true;
  EXPECT_THAT(submit({updates()})->predecessors, IsEmpty());
}

TEST_F(graph, two_accessors_of_one_command_do_not_make_it_wait_for_itself) {
  EXPECT_THAT(submit({updates(), reads(), updates()})->predecessors, IsEmpty());
}

TEST_F(graph, only_sub_buffers_that_overlap_are_ordered) {
  node *const left = submit({updates(gpu, 0, 40)}), *const right = submit({updates(gpu, 40, 100)});
  EXPECT_THAT(right->predecessors, IsEmpty());
  EXPECT_THAT(submit({reads(gpu, 10, 20)})->predecessors, ElementsAre(left));
  EXPECT_THAT(submit({reads(gpu, 39, 41)})->predecessors, ElementsAre(left, right));
  EXPECT_THAT(submit({updates(gpu, 50, 50)})->predecessors, IsEmpty());
}

TEST_F(graph, data_moves_once_and_only_where_it_is_needed) {
  buffer = tracker{size, true};
  submit({reads()});
  submit({updates()});
  submit({reads(host)});
  submit({reads(host)});
  submit({reads()});
  EXPECT_THAT(copies, ElementsAre(copy{0, size, memory_id::origin, gpu}, copy{0, size, gpu, host}));
}

TEST_F(graph, undefined_or_discarded_data_does_not_move) {
  submit({reads(other_gpu)});
  submit({updates(host)});
  submit({overwrites()});
  EXPECT_THAT(copies, IsEmpty());
}

TEST_F(graph, devices_exchange_only_the_stale_part_through_the_host) {
  submit({updates(other_gpu)});
  node* const writer = submit({{20, 30, gpu, true, true}});
  const node* const reader = submit({reads(other_gpu)});
  submit({reads(host, 20, 30)});
  EXPECT_THAT(copies, ElementsAre(copy{20, 30, gpu, host}, copy{20, 30, host, other_gpu}));
  EXPECT_THAT(reader->predecessors.back()->predecessors.at(0)->predecessors, ElementsAre(writer));
}

TEST_F(graph, a_commands_sources_are_the_producers_of_what_it_reads) {
  node* const writer = submit({updates()});
  submit({reads()});
  EXPECT_THAT(submit({updates()})->sources, ElementsAre(writer));
  EXPECT_THAT(submit({overwrites()})->sources, IsEmpty());
}

TEST_F(graph, a_failed_transfer_is_made_again) {
  submit({updates()});
  const node* const failed = submit({reads(host)})->sources.at(0);
  buffer.forget_failed_transfers(reads(host), [&](node* producer) { return producer == failed; });
  submit({reads(host)});
  EXPECT_THAT(copies, ElementsAre(copy{0, size, gpu, host}, copy{0, size, gpu, host}));
}

TEST_F(graph, vacating_a_device_moves_only_what_the_host_lacks) {
  buffer = tracker{size, true};
  submit({reads()});
  submit({updates(gpu, 20, 30)});
  copies.clear();
  for (const buffer_access& read : buffer.reads_to_vacate(gpu, [](node*) { return false; })) submit({read});
  buffer.vacate(gpu);
  submit({reads(gpu, 20, 30)});
  EXPECT_THAT(copies, ElementsAre(copy{20, 30, gpu, host}, copy{20, 30, host, gpu}));
}

/// A letter for each lane: ends with a predecessor, known idle, idle if asked, busy.
struct lanes {
  std::string states;
  std::size_t size() const { return states.size(); }
  bool ends_with_predecessor(std::size_t lane) const { return states[lane] == 'p'; }
  bool is_known_idle(std::size_t lane) const { return states[lane] == 'i'; }
  bool check_idle(std::size_t lane) const { return states[lane] == 'a'; }
};

std::size_t chosen(const char* states, std::size_t turn = 0) {
  lanes view{states};
  return sycl::detail::choose_lane(view, 3, turn);
}

TEST(lane_choice, a_command_follows_its_predecessor) { EXPECT_EQ(chosen("ibp"), 2U); }

TEST(lane_choice, independent_work_takes_an_idle_lane_or_a_new_one) {
  EXPECT_EQ(chosen("bi"), 1U);
  EXPECT_EQ(chosen("bb"), 2U);
  EXPECT_EQ(chosen("bab"), 1U);
}

TEST(lane_choice, busy_lanes_take_turns) {
  EXPECT_EQ(chosen("bbb", 1), 1U);
  EXPECT_EQ(chosen("bbb", 3), 0U);
}

}  // namespace
