// sycl_ext_oneapi_graph: commands recorded once, and submitted together many times.
#pragma once

#include <string>

#include <sycl/queue.hpp>

namespace sycl::detail {
class graph_builder;
class graph_plan;
struct graph_node;
}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  ext_oneapi_barrier,
  host_task
};

class SICKLE_API node : public sycl::detail::handle<node, std::shared_ptr<sycl::detail::graph_node>> {
 public:
  node() = delete;

  node_type get_type() const;
  std::vector<node> get_predecessors() const;
  std::vector<node> get_successors() const;
  static node get_node_from_event(const event& recorded);

 private:
  friend sycl::detail::state_access;
  node(sycl::detail::state_access, const std::shared_ptr<sycl::detail::graph_node>& state) : handle(state) {}
};

namespace property::graph {
struct no_cycle_check : sycl::detail::property_tag<sycl::detail::property_id::no_cycle_check> {};
struct assume_buffer_outlives_graph : sycl::detail::property_tag<sycl::detail::property_id::buffer_outlives_graph> {};
struct updatable : sycl::detail::property_tag<sycl::detail::property_id::updatable> {};
struct enable_profiling : sycl::detail::property_tag<sycl::detail::property_id::graph_profiling> {};
}  // namespace property::graph

namespace property::node {

struct depends_on_all_leaves : sycl::detail::property_tag<sycl::detail::property_id::depends_on_all_leaves> {};

class SICKLE_API depends_on : public sycl::detail::property_tag<sycl::detail::property_id::depends_on> {
 public:
  template <typename... Nodes, std::enable_if_t<(std::is_convertible_v<Nodes, experimental::node> && ...), int> = 0>
  depends_on(const Nodes&... nodes) {
    keep({nodes...});
  }

  const std::vector<experimental::node>& get_dependencies() const;

  void store(sycl::detail::property_values& values) const;
  template <typename Property>
  static Property load(const sycl::detail::property_values& values) {
    Property loaded;
    loaded.nodes_ = values.object;
    return loaded;
  }

 private:
  void keep(std::initializer_list<experimental::node> nodes);

  std::shared_ptr<void> nodes_;
};

}  // namespace property::node

template <>
class SICKLE_API command_graph<graph_state::executable>
    : public sycl::detail::handle<sycl::detail::executable_graph, std::shared_ptr<sycl::detail::graph_plan>> {
 public:
  command_graph() = delete;

  /// Later submissions run the commands of `source`, whose nodes and edges must match this graph's.
  void update(const sycl::detail::modifiable_graph& source);
  std::size_t get_required_mem_size() const noexcept { return 0; }

 private:
  friend sycl::detail::state_access;
  command_graph(sycl::detail::state_access, const std::shared_ptr<sycl::detail::graph_plan>& state);
};

template <>
class SICKLE_API command_graph<graph_state::modifiable>
    : public sycl::detail::handle<sycl::detail::modifiable_graph, std::shared_ptr<sycl::detail::graph_builder>> {
 public:
  command_graph(const context& owner, const device& target, const property_list& properties = {});
  command_graph(const queue& like, const property_list& properties = {});
  command_graph(const device& target, const property_list& properties = {});

  sycl::detail::executable_graph finalize(const property_list& properties = {}) const;

  void begin_recording(queue& recorded, const property_list& properties = {});
  void begin_recording(const std::vector<queue>& recorded, const property_list& properties = {});
  void end_recording();
  void end_recording(queue& recorded);
  void end_recording(const std::vector<queue>& recorded);

  node add(const property_list& properties = {});
  template <typename Function, std::enable_if_t<std::is_invocable_v<Function&, handler&>, int> = 0>
  node add(Function function, const property_list& properties = {}) {
    return add_erased([](void* erased, handler& group) { (*static_cast<Function*>(erased))(group); }, &function,
                      properties);
  }
  void make_edge(node& source, node& destination);

  void print_graph(const std::string& path, bool verbose = false) const;
  std::vector<node> get_nodes() const;
  std::vector<node> get_root_nodes() const;
  bool empty() const;
  std::size_t get_id() const noexcept;

 private:
  friend sycl::detail::state_access;
  command_graph(sycl::detail::state_access, const std::shared_ptr<sycl::detail::graph_builder>& state);
  node add_erased(void (*call)(void*, handler&), void* function, const property_list& properties);
};

command_graph(const context&, const device&, const property_list& = {}) -> command_graph<>;
command_graph(const queue&, const property_list& = {}) -> command_graph<>;
command_graph(const device&, const property_list& = {}) -> command_graph<>;

inline void execute_graph(handler& group, const sycl::detail::executable_graph& graph) {
  group.ext_oneapi_graph(graph);
}
inline void execute_graph(queue target, const sycl::detail::executable_graph& graph) { target.ext_oneapi_graph(graph); }

}  // namespace sycl::ext::oneapi::experimental

template <>
struct std::hash<sycl::ext::oneapi::experimental::node> : sycl::detail::handle_hash {};
template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>> : sycl::detail::handle_hash {};
