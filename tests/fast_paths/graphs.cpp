// sycl_ext_oneapi_graph.
#include <filesystem>
#include <fstream>

#include "counts.hpp"

namespace {

namespace graphs = sycl::ext::oneapi::experimental;
using graphs::node_type;
using testing::ElementsAre;

auto appending(int* value, int digit) {
  return [=](sycl::handler& group) { group.single_task([=] { *value = *value * 10 + digit; }); };
}

TEST(graphs, recording_runs_nothing_and_each_submission_runs_all) {
  sycl::queue queue = in_order_queue();
  const auto memory = make_usm<int>(queue, 1, sycl::usm::alloc::device);
  int start = 1, result = 0, tasks = 0;
  graphs::command_graph graph{queue};
  graph.begin_recording(queue);
  EXPECT_EQ(queue.ext_oneapi_get_state(), graphs::queue_state::recording);
  EXPECT_EQ(queue.ext_oneapi_get_graph(), graph);
  queue.copy(&start, memory.get(), 1);
  const sycl::event kernel = queue.submit(appending(memory.get(), 2));
  queue.copy(memory.get(), &result, 1);
  queue.submit(
      [&](sycl::handler& group) { group.host_task([&, step = std::make_shared<int>(1)] { tasks += *step; }); });
  graph.end_recording();
  EXPECT_THAT(download(queue, memory.get(), 1), ElementsAre(0));
  EXPECT_EQ(graphs::node::get_node_from_event(kernel), graph.get_nodes()[1]);
  EXPECT_EQ(graph.get_nodes()[1].get_type(), node_type::kernel);
  EXPECT_EQ(graph.get_nodes()[3].get_type(), node_type::host_task);

  const auto executable = graph.finalize();
  for (start = 1; start < 4; ++start) {
    queue.ext_oneapi_graph(executable).wait();
    EXPECT_EQ(result, start * 10 + 2);
  }
  EXPECT_EQ(tasks, 3);
}

TEST(graphs, edges_decide_the_order_and_runs_do_not_overlap) {
  sycl::queue queue;
  const auto value = make_usm<int>(queue, 1);
  sycl::event done;
  {
    graphs::command_graph graph{queue.get_context(), queue.get_device()};
    graphs::node second = graph.add(appending(value.get(), 2)), first = graph.add(appending(value.get(), 1));
    graph.make_edge(first, second);
    const graphs::node joint = graph.add({graphs::property::node::depends_on{first, second}});
    graph.add(appending(value.get(), 3), {graphs::property::node::depends_on_all_leaves{}});
    EXPECT_THAT(graph.get_root_nodes(), ElementsAre(first));
    EXPECT_THAT(joint.get_predecessors(), ElementsAre(second, first));

    const auto executable = graph.finalize();
    gate held;
    queue.ext_oneapi_graph(executable, held.submit(queue));
    done = queue.submit([&](sycl::handler& group) { group.ext_oneapi_graph(executable); });
    EXPECT_EQ(value[0], 0);
  }
  done.wait();
  EXPECT_EQ(value[0], 123123);
}

TEST(graphs, buffers_order_nodes_and_see_the_hosts_changes_between_runs) {
  sycl::queue queue;
  sycl::buffer<int> buffer{1};
  graphs::command_graph graph{queue, {graphs::property::graph::assume_buffer_outlives_graph{}}};
  graph.begin_recording(queue);
  append_digit(queue, buffer, 1);
  append_digit(queue, buffer, 2);
  graph.end_recording(queue);
  EXPECT_THAT(graph.get_nodes()[0].get_successors(), ElementsAre(graph.get_nodes()[1]));
  const auto executable = graph.finalize();
  for (const int start : {7, 8}) {
    sycl::host_accessor{buffer}[0] = start;
    queue.ext_oneapi_graph(executable);
    EXPECT_THAT(contents(buffer), ElementsAre(start * 100 + 12));
  }
}

TEST(graphs, barriers_events_and_sub_graphs_are_recorded_as_edges) {
  sycl::queue queue, other;
  const auto value = make_usm<int>(queue, 1);
  graphs::command_graph inner{queue}, outer{queue};
  inner.add(appending(value.get(), 2));
  outer.begin_recording(queue);
  queue.submit(appending(value.get(), 1));
  queue.ext_oneapi_submit_barrier();
  const sycl::event nested = queue.ext_oneapi_graph(inner.finalize());
  other.submit([&](sycl::handler& group) {
    group.depends_on(nested);
    appending(value.get(), 3)(group);
  });
  EXPECT_EQ(other.ext_oneapi_get_state(), graphs::queue_state::recording);
  outer.end_recording();
  EXPECT_EQ(outer.get_root_nodes().size(), 1);
  queue.ext_oneapi_graph(outer.finalize()).wait();
  EXPECT_EQ(value[0], 123);
}

TEST(graphs, an_update_changes_only_later_runs) {
  sycl::queue queue;
  const auto value = make_usm<int>(queue, 1);
  graphs::command_graph before{queue}, after{queue};
  before.add(appending(value.get(), 1));
  after.add(appending(value.get(), 2));
  auto executable = before.finalize({graphs::property::graph::updatable{}});
  gate held;
  queue.ext_oneapi_graph(executable, held.submit(queue));
  executable.update(after);
  held.open();
  queue.ext_oneapi_graph(executable).wait();
  EXPECT_EQ(value[0], 12);

  EXPECT_THAT([&] { before.finalize().update(after); }, fails_with(sycl::errc::invalid, "updatable"));
  after.add();
  EXPECT_THAT([&] { executable.update(after); }, fails_with(sycl::errc::invalid, "other nodes"));
}

TEST(graphs, misuse_is_refused_with_its_cause) {
  sycl::queue queue;
  sycl::buffer<int> buffer{1};
  graphs::command_graph graph{queue}, other{queue};
  graphs::node first = graph.add(), second = graph.add({graphs::property::node::depends_on{first}}),
               alien = other.add();
  const auto refusal = [](const char* cause) { return fails_with(sycl::errc::invalid, cause); };
  EXPECT_THAT([&] { graph.make_edge(second, first); }, refusal("cycle"));
  EXPECT_THAT([&] { graph.make_edge(first, alien); }, refusal("another command graph"));
  EXPECT_THAT([&] { graph.print_graph("graph.png"); }, refusal(".dot"));

  graph.begin_recording(queue);
  EXPECT_THAT([&] { other.begin_recording(queue); }, refusal("already recording"));
  EXPECT_THAT([&] { graph.add(); }, refusal("end_recording"));
  EXPECT_THAT([&] { append_digit(queue, buffer, 1); }, refusal("assume_buffer_outlives_graph"));
  EXPECT_THAT([&] { queue.wait(); }, refusal("recording"));
  EXPECT_THAT([&] { queue.single_task([] {}).wait(); }, refusal("recorded"));
  EXPECT_EQ(graph.get_nodes().size(), 3);
}

TEST(graphs, print_as_dot) {
  sycl::queue queue;
  graphs::command_graph graph{queue};
  graph.add({graphs::property::node::depends_on{graph.add()}});
  const std::string path = testing::TempDir() + "gráfico " + std::to_string(getpid()) + ".DOT";
  graph.print_graph(path);
  EXPECT_THAT((std::stringstream{} << std::ifstream{path}.rdbuf()).str(), testing::HasSubstr("0 -> 1;"));
  std::filesystem::remove(path);
}

TEST(graphs, a_chain_runs_as_a_batch) {
  sycl::queue queue;
  const auto total = make_usm<long>(queue, 1, sycl::usm::alloc::device);
  graphs::command_graph graph{queue};
  for (long step = 1; step <= 4; ++step)
    graph.add([&](sycl::handler& group) { group.single_task([sum = total.get(), step] { *sum += step; }); },
              {graphs::property::node::depends_on_all_leaves{}});
  const auto executable = graph.finalize();
  long runs = 0;
  repeat_until_replayed([&](unsigned /*turn*/) {
    queue.ext_oneapi_graph(executable).wait();
    ++runs;
  });
  EXPECT_THAT(download(queue, total.get(), 1), ElementsAre(10 * runs));
}

}  // namespace
