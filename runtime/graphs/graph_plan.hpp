// An executable command graph. Its nodes are submitted as ordinary commands, which lanes then replay as batches.
#pragma once

#include "runtime/graphs/graph_builder.hpp"

namespace sycl::detail {

class graph_plan {
 public:
  graph_plan(const graph_builder& source, const property_list& properties);

  void update(const graph_builder& source);
  void check_queue(const queue_state& queue) const;
  /// Commits the group, which has no action, and then the nodes behind it. Returns a command that follows them all.
  command_ref run(command_group& opening);

 private:
  const queue_ref like_;  ///< Of the same device and context.
  const bool is_updatable_;
  std::vector<std::size_t> order_;

  std::mutex mutex_;  ///< Guards all below.
  std::vector<graph_node> nodes_;
  std::vector<command_ref> commands_;  ///< By node, during a run.
  command_ref last_run_;
};

}  // namespace sycl::detail
