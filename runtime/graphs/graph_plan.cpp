#include "runtime/graphs/graph_plan.hpp"

#include <ranges>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {
namespace {

/// Depth first, so that a chain stays together on its lane.
std::vector<std::size_t> order_of(const std::vector<graph_node>& nodes) {
  std::vector<std::size_t> order, ready, waiting_for(nodes.size());
  for (const graph_node& node : std::views::reverse(nodes)) {
    waiting_for[node.number] = node.predecessors.size();
    if (node.predecessors.empty()) ready.push_back(node.number);
  }
  while (!ready.empty()) {
    const graph_node& node = nodes[order.emplace_back(ready.back())];
    ready.pop_back();
    for (const std::size_t next : std::views::reverse(node.successors))
      if (--waiting_for[next] == 0) ready.push_back(next);
  }
  if (order.size() != nodes.size()) fail(errc::invalid, "finalize: the command graph has a cycle");
  return order;
}

}  // namespace

graph_plan::graph_plan(const graph_builder& source, const property_list& properties)
    : like_(source.own_queue()),
      is_updatable_(properties.has_property<ext::oneapi::experimental::property::graph::updatable>()),
      nodes_(source.nodes()),
      commands_(nodes_.size()) {
  order_ = order_of(nodes_);
}

void graph_plan::update(const graph_builder& source) {
  if (!is_updatable_) fail(errc::invalid, "update: the graph was finalized without property::graph::updatable");
  check_queue(*source.own_queue());
  std::vector<graph_node> replacements = source.nodes();
  const auto is_subgraph = [](const graph_node& node) { return node.work->subgraph() != nullptr; };
  if (std::ranges::any_of(replacements, is_subgraph)) fail(errc::invalid, "update: the source must hold no sub-graph");

  const std::scoped_lock lock{mutex_};
  if (!std::ranges::equal(nodes_, replacements, {}, &graph_node::predecessors, &graph_node::predecessors))
    fail(errc::invalid, "update: the source has other nodes or edges than the executable graph");
  nodes_.swap(replacements);
}

void graph_plan::check_queue(const queue_state& queue) const {
  if (queue.context != like_->context || &queue.device != &like_->device)
    fail(errc::invalid, "the command graph belongs to another device or context");
}

command_ref graph_plan::run(command_group& opening) {
  const queue_ref queue = opening.own_command().queue;
  const auto commit_unseen = [](command_group& group) {
    command_ref committed = group.commit_now();
    committed->event_count.store(0, std::memory_order_relaxed);
    return committed;
  };

  const std::scoped_lock lock{mutex_};
  opening.depend_on(last_run_.get());  // Runs of one graph do not overlap.
  const command_ref opened = opening.commit_command();
  for (const std::size_t number : order_) {
    const graph_node& node = nodes_[number];
    command_group group{queue};
    node.work->repeat_in(group);
    if (node.predecessors.empty()) group.depend_on(opened.get());
    for (const std::size_t predecessor : node.predecessors) group.depend_on(commands_[predecessor].get());
    commands_[number] = commit_unseen(group);
  }

  command_group closing{queue};
  closing.depend_on(opened.get());
  for (const graph_node& node : nodes_)
    if (node.successors.empty()) closing.depend_on(commands_[node.number].get());
  std::ranges::fill(commands_, nullptr);
  last_run_ = closing.commit_command();
  if (last_run_->times) {
    last_run_->times->opened_by = opened;
    last_run_->times->submitted = opened->times->submitted;
  }
  return last_run_;
}

}  // namespace sycl::detail
