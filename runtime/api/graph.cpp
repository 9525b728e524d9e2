// The classes of sycl_ext_oneapi_graph.
#include <fstream>
#include <iomanip>

#include "runtime/api/event.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/graphs/graph_plan.hpp"

namespace sycl {

using detail::state_access;

void handler::ext_oneapi_graph(const detail::executable_graph& graph) {
  state_access::of(graph)->check_queue(*state_->begin_action().queue);
  state_->set_graph(state_access::of(graph));
}

event queue::ext_oneapi_graph(const detail::executable_graph& graph, detail::event_span after) {
  return submit_after(after, [&](handler& group) { group.ext_oneapi_graph(graph); });
}

ext::oneapi::experimental::queue_state queue::ext_oneapi_get_state() const {
  using ext::oneapi::experimental::queue_state;
  return state_->state->is_recording() ? queue_state::recording : queue_state::executing;
}

detail::modifiable_graph queue::ext_oneapi_get_graph() const {
  const auto graph = state_->state->recorder();
  if (!graph) detail::fail(errc::invalid, "ext_oneapi_get_graph: the queue is not recording");
  return state_access::make<detail::modifiable_graph>(graph);
}

}  // namespace sycl

namespace sycl::ext::oneapi::experimental {
namespace {

using sycl::detail::graph_builder;
using sycl::detail::graph_node;

node_type type_of(const sycl::detail::recorded_group& work) {
  using namespace sycl::detail;
  const command_action& action = work.prototype().action;
  if (work.subgraph()) return node_type::subgraph;
  if (work.is_barrier()) return node_type::ext_oneapi_barrier;
  if (const auto* const fill = std::get_if<fill_action>(&action))
    return fill->fill.element_size == 1 ? node_type::memset : node_type::memfill;
  if (std::holds_alternative<copy_action>(action)) return node_type::memcpy;
  if (std::holds_alternative<prefetch_action>(action)) return node_type::prefetch;
  if (work.prototype().runs_on_host) return node_type::host_task;
  return std::holds_alternative<no_action>(action) ? node_type::empty : node_type::kernel;
}

std::string label_of(const graph_node& shown, bool verbose) {
  constexpr const char* type_names[] = {"empty", "sub-graph", "kernel", "copy",    "memset",
                                        "fill",  "prefetch",  "advice", "barrier", "host task"};
  std::string label = sycl::detail::text("{}: {}", shown.number, type_names[static_cast<int>(type_of(*shown.work))]);
  const sycl::detail::command_action& action = shown.work->prototype().action;
  if (const auto* const launch = std::get_if<sycl::detail::launch_action>(&action)) {
    const auto& [x, y, z] = launch->geometry.group_count;
    label += " " + launch->kernel->name + (verbose ? sycl::detail::text(", {} x {} x {} groups", z, y, x) : "");
  }
  if (const auto* const copy = std::get_if<sycl::detail::copy_action>(&action); copy != nullptr && verbose)
    label += sycl::detail::text(" from {} to {}", copy->regions[0].source, copy->regions[0].destination);
  return label;
}

std::vector<node> handles_to(graph_builder& graph, const std::vector<std::size_t>& numbers) {
  std::vector<node> found;
  found.reserve(numbers.size());
  for (const std::size_t number : numbers) found.push_back(state_access::make<node>(graph.handle_to(number)));
  return found;
}

template <typename Predicate>
std::vector<node> nodes_where(graph_builder& graph, Predicate is_wanted) {
  std::vector<std::size_t> numbers;
  for (const graph_node& each : graph.nodes())
    if (is_wanted(each)) numbers.push_back(each.number);
  return handles_to(graph, numbers);
}

}  // namespace

node_type node::get_type() const { return type_of(*state_->work); }
std::vector<node> node::get_predecessors() const {
  return handles_to(*state_->owner, state_->owner->node(state_->number).predecessors);
}
std::vector<node> node::get_successors() const {
  return handles_to(*state_->owner, state_->owner->node(state_->number).successors);
}
node node::get_node_from_event(const event& recorded) {
  return state_access::make<node>(graph_builder::node_of(sycl::detail::command_of(recorded)));
}

void property::node::depends_on::keep(std::initializer_list<experimental::node> nodes) {
  nodes_ = std::make_shared<std::vector<experimental::node>>(nodes);
}
const std::vector<node>& property::node::depends_on::get_dependencies() const {
  return *static_cast<const std::vector<experimental::node>*>(nodes_.get());
}
void property::node::depends_on::store(sycl::detail::property_values& values) const { values.object = nodes_; }

using executable = sycl::detail::executable_graph;
using modifiable = sycl::detail::modifiable_graph;

executable::command_graph(state_access, const std::shared_ptr<sycl::detail::graph_plan>& state) : handle(state) {}
void executable::update(const modifiable& source) { state_->update(*state_access::of(source)); }

modifiable::command_graph(state_access, const std::shared_ptr<graph_builder>& state) : handle(state) {}
modifiable::command_graph(const context& owner, const device& target, const property_list& properties)
    : handle(std::make_shared<graph_builder>(owner, target, properties)) {}
modifiable::command_graph(const queue& like, const property_list& properties)
    : command_graph(like.get_context(), like.get_device(), properties) {}
modifiable::command_graph(const device& target, const property_list& properties)
    : command_graph(target.get_platform().khr_get_default_context(), target, properties) {}

executable modifiable::finalize(const property_list& properties) const {
  return state_access::make<executable>(std::make_shared<sycl::detail::graph_plan>(*state_, properties));
}

void modifiable::begin_recording(queue& recorded, const property_list& /*properties*/) {
  state_->begin_recording(state_access::of(recorded)->state);
}
void modifiable::begin_recording(const std::vector<queue>& recorded, const property_list& /*properties*/) {
  for (const queue& each : recorded) state_->begin_recording(state_access::of(each)->state);
}
void modifiable::end_recording() { state_->end_recording(); }
void modifiable::end_recording(queue& recorded) { state_->end_recording(*state_access::of(recorded)->state); }
void modifiable::end_recording(const std::vector<queue>& recorded) {
  for (const queue& each : recorded) state_->end_recording(*state_access::of(each)->state);
}

node modifiable::add(const property_list& properties) {
  return add([](handler& /*group*/) {}, properties);
}

node modifiable::add_erased(void (*call)(void*, handler&), void* function, const property_list& properties) {
  sycl::detail::command_group group{state_->own_queue()};
  auto collector = state_access::make<handler>(group);
  call(function, collector);
  return state_access::make<node>(state_->add(group, properties));
}

void modifiable::make_edge(node& source, node& destination) {
  state_->make_edge(*state_access::of(source), *state_access::of(destination));
}

void modifiable::print_graph(const std::string& path, bool verbose) const {
  if (!sycl::detail::split_folded(path, '/').back().ends_with(".dot"))
    sycl::detail::fail(errc::invalid, "print_graph: \"{}\" must end in .dot, the one format", path);
  std::ofstream file{path};
  file << "digraph commands {\n";
  for (const graph_node& each : state_->nodes()) {
    file << "  " << each.number << " [label=" << std::quoted(label_of(each, verbose)) << "];\n";
    for (const std::size_t successor : each.successors) file << "  " << each.number << " -> " << successor << ";\n";
  }
  if (!(file << "}\n").flush())
    sycl::detail::fail(errc::invalid, "print_graph: cannot write \"{}\": {}", path,
                       std::generic_category().message(errno));
}

std::vector<node> modifiable::get_nodes() const {
  return nodes_where(*state_, [](const graph_node& /*each*/) { return true; });
}
std::vector<node> modifiable::get_root_nodes() const {
  return nodes_where(*state_, [](const graph_node& each) { return each.predecessors.empty(); });
}
bool modifiable::empty() const { return state_->nodes().empty(); }
std::size_t modifiable::get_id() const noexcept { return state_->id(); }

}  // namespace sycl::ext::oneapi::experimental
