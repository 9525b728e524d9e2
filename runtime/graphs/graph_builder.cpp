#include "runtime/graphs/graph_builder.hpp"

#include "runtime/api/unique_number.hpp"
#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {

namespace graph_property = ext::oneapi::experimental::property::graph;
namespace node_property = ext::oneapi::experimental::property::node;

graph_builder::graph_builder(const context& owner, const device& target, const property_list& properties)
    : own_queue_(owner, target), properties_(properties), id_(unique_number()) {}

graph_builder::~graph_builder() { end_recording(); }

std::shared_ptr<graph_node> graph_builder::node_of(const command* recorded) {
  if (recorded == nullptr || !recorded->is_recorded) fail(errc::invalid, "the event is not from a recording queue");
  auto found = static_cast<const std::weak_ptr<graph_node>*>(recorded->kept_alive.get())->lock();
  if (!found) fail(errc::invalid, "the event was recorded into a command graph that no longer exists");
  return found;
}

command_ref graph_builder::record(command_group& group) {
  const std::vector<command_ref>& recorded_dependencies = group.recorded_dependencies();
  const queue_ref& queue = group.own_command().queue;
  std::shared_ptr<graph_builder> graph = queue->recorder();
  if (!graph)
    graph =
        node_of(recorded_dependencies.empty() ? nullptr : recorded_dependencies[0].get())->owner->shared_from_this();

  command_ref named = command::make(&queue->device, queue);
  const auto name = std::make_shared<std::weak_ptr<graph_node>>();
  std::unique_lock lock{graph->mutex_};
  std::vector<std::size_t> predecessors;
  predecessors.reserve(recorded_dependencies.size());
  for (const command_ref& each : recorded_dependencies) predecessors.push_back(graph->number_of(*node_of(each.get())));
  if (std::ranges::count(graph->recordings_, queue, &recording::queue) == 0) graph->start_recording(queue);

  recording& order = *std::ranges::find(graph->recordings_, queue, &recording::queue);
  if (order.fence) predecessors.push_back(*order.fence);
  if (group.awaits_whole_queue())
    predecessors.insert(predecessors.end(), order.since_fence.begin(), order.since_fence.end());
  const std::size_t number = graph->append(group, std::move(predecessors));
  if (group.awaits_whole_queue()) order.since_fence.clear();
  if (queue->is_in_order || graph->nodes_[number].work->is_barrier()) {
    order.fence = number;
  } else {
    order.since_fence.push_back(number);
  }
  lock.unlock();

  *name = graph->handle_to(number);
  named->is_recorded = true;
  named->kept_alive = name;
  named->publish(command::phase::done);
  return named;
}

void graph_builder::begin_recording(const queue_ref& queue) {
  const std::scoped_lock lock{mutex_};
  start_recording(queue);
}

void graph_builder::start_recording(const queue_ref& queue) {
  if (queue->context != own_queue()->context || &queue->device != &own_queue()->device)
    fail(errc::invalid, "a queue can record only into a command graph of its own device and context");
  if (queue->is_recording()) fail(errc::invalid, "the queue is already recording into a command graph");
  recordings_.push_back({queue, {}, {}});
  queue->set_recorder(shared_from_this());
}

void graph_builder::end_recording(queue_state& queue) {
  const std::scoped_lock lock{mutex_};
  if (std::erase_if(recordings_, [&](const recording& each) { return each.queue == &queue; }) != 0) {
    queue.set_recorder(nullptr);
  } else if (queue.is_recording()) {
    fail(errc::invalid, "end_recording: the queue is recording into another command graph");
  }
}

void graph_builder::end_recording() {
  const std::scoped_lock lock{mutex_};
  for (const recording& each : std::exchange(recordings_, {})) each.queue->set_recorder(nullptr);
}

std::shared_ptr<graph_node> graph_builder::add(command_group& group, const property_list& properties) {
  std::unique_lock lock{mutex_};
  refuse_while_recording("add");
  std::vector<std::size_t> predecessors;
  for (const command_ref& each : group.recorded_dependencies()) predecessors.push_back(number_of(*node_of(each.get())));
  if (properties.has_property<node_property::depends_on>()) {
    const auto listed = properties.get_property<node_property::depends_on>();
    for (const auto& each : listed.get_dependencies()) predecessors.push_back(number_of(*state_access::of(each)));
  }
  if (properties.has_property<node_property::depends_on_all_leaves>() || group.awaits_whole_queue())
    for (const graph_node& each : nodes_)
      if (each.successors.empty()) predecessors.push_back(each.number);
  const std::size_t number = append(group, std::move(predecessors));
  lock.unlock();
  return handle_to(number);
}

std::size_t graph_builder::append(command_group& group, std::vector<std::size_t> predecessors) {
  const auto work = std::make_shared<const recorded_group>(group);
  work->for_each_access([&](const buffer_state* buffer, bool writes) {
    // The runtime's own buffers have no handle that could be let go too early.
    if (!properties_.has_property<graph_property::assume_buffer_outlives_graph>() && !group.is_own_buffer(buffer))
      fail(errc::invalid, "a command graph takes buffers only with property::graph::assume_buffer_outlives_graph");
    const buffer_users& users = users_[buffer];
    if (users.writer) predecessors.push_back(*users.writer);
    if (writes) predecessors.insert(predecessors.end(), users.readers.begin(), users.readers.end());
  });
  std::ranges::sort(predecessors);
  predecessors.erase(std::ranges::unique(predecessors).begin(), predecessors.end());

  const std::size_t number = nodes_.size();
  nodes_.push_back({this, number, work, {}, {}});
  for (const std::size_t predecessor : predecessors) link(predecessor, number);
  work->for_each_access([&](const buffer_state* buffer, bool writes) {
    buffer_users& users = users_[buffer];
    if (writes) {
      users = {number, {}};
    } else {
      users.readers.push_back(number);
    }
  });
  return number;
}

void graph_builder::make_edge(const graph_node& source, const graph_node& destination) {
  const std::scoped_lock lock{mutex_};
  refuse_while_recording("make_edge");
  const std::size_t from = number_of(source), to = number_of(destination);
  if (from == to || (!properties_.has_property<graph_property::no_cycle_check>() && reaches(to, from)))
    fail(errc::invalid, "make_edge: an edge from node {} to node {} would close a cycle", from, to);
  if (std::ranges::count(destination.predecessors, from) == 0) link(from, to);
}

void graph_builder::link(std::size_t source, std::size_t destination) {
  nodes_[source].successors.push_back(destination);
  nodes_[destination].predecessors.push_back(source);
}

bool graph_builder::reaches(std::size_t source, std::size_t destination) const {
  std::unordered_set<std::size_t> seen{source};
  for (std::vector<std::size_t> open{source}; !open.empty();) {
    const graph_node& from = nodes_[open.back()];
    open.pop_back();
    for (const std::size_t next : from.successors)
      if (seen.insert(next).second) open.push_back(next);
  }
  return seen.contains(destination);
}

std::size_t graph_builder::number_of(const graph_node& own) const {
  if (own.owner != this) fail(errc::invalid, "the node or event belongs to another command graph");
  return own.number;
}

void graph_builder::refuse_while_recording(const char* call) const {
  if (!recordings_.empty())
    fail(errc::invalid, "{}: a queue is recording into the graph; call end_recording first", call);
}

std::vector<graph_node> graph_builder::nodes() const {
  const std::scoped_lock lock{mutex_};
  return {nodes_.begin(), nodes_.end()};
}

graph_node graph_builder::node(std::size_t number) const {
  const std::scoped_lock lock{mutex_};
  return nodes_[number];
}

std::shared_ptr<graph_node> graph_builder::handle_to(std::size_t number) {
  const std::scoped_lock lock{mutex_};
  return {shared_from_this(), &nodes_[number]};
}

}  // namespace sycl::detail
