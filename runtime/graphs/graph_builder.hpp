// A modifiable command graph: its nodes and edges, and the queues that record into it.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "runtime/graphs/recorded_group.hpp"

namespace sycl::detail {

struct graph_node {
  graph_builder* owner;
  std::size_t number;
  std::shared_ptr<const recorded_group> work;
  std::vector<std::size_t> predecessors;
  std::vector<std::size_t> successors;
};

class graph_builder : public std::enable_shared_from_this<graph_builder> {
 public:
  graph_builder(const context& owner, const device& target, const property_list& properties);
  graph_builder(const graph_builder&) = delete;
  graph_builder& operator=(const graph_builder&) = delete;
  ~graph_builder();

  /// The node that a recorded command's event names. Throws if there is none, or its graph is gone.
  static std::shared_ptr<graph_node> node_of(const command* recorded);
  /// For a group of a recording queue, or one that depends on a recorded command. Returns what its event names.
  static command_ref record(command_group& group);

  /// Where add() makes its command groups. It has their device and context.
  const queue_ref& own_queue() const { return state_access::of(own_queue_)->state; }
  std::size_t id() const { return id_; }

  void begin_recording(const queue_ref& queue);
  void end_recording(queue_state& queue);
  void end_recording();

  std::shared_ptr<graph_node> add(command_group& group, const property_list& properties);
  void make_edge(const graph_node& source, const graph_node& destination);

  /// A copy of each, in the order in which they were added.
  std::vector<graph_node> nodes() const;
  graph_node node(std::size_t number) const;
  /// It keeps the graph alive.
  std::shared_ptr<graph_node> handle_to(std::size_t number);

 private:
  struct recording {
    queue_ref queue;
    std::optional<std::size_t> fence;  ///< The node that the queue's next must follow.
    std::vector<std::size_t> since_fence;
  };
  struct buffer_users {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers;
  };

  void start_recording(const queue_ref& queue);
  std::size_t append(command_group& group, std::vector<std::size_t> predecessors);
  void link(std::size_t source, std::size_t destination);
  bool reaches(std::size_t source, std::size_t destination) const;
  std::size_t number_of(const graph_node& own) const;
  void refuse_while_recording(const char* call) const;

  const queue own_queue_;
  const property_list properties_;
  const std::size_t id_;

  mutable std::mutex mutex_;  ///< Guards all below, and the nodes' edges.
  std::deque<graph_node> nodes_;
  std::vector<recording> recordings_;
  std::unordered_map<const buffer_state*, buffer_users> users_;
};

}  // namespace sycl::detail
