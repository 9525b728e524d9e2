// A command group that was recorded instead of submitted, and can be submitted any number of times.
#pragma once

#include "runtime/scheduler/command_group.hpp"

namespace sycl::detail {

/// Its closure holds its buffers' addresses, so those stay on the device while it lives.
class recorded_group {
 public:
  /// Takes over the group's command and buffers.
  explicit recorded_group(command_group& group);
  recorded_group(const recorded_group&) = delete;
  recorded_group& operator=(const recorded_group&) = delete;
  ~recorded_group();

  const command& prototype() const { return **prototype_; }
  const std::shared_ptr<graph_plan>& subgraph() const { return subgraph_; }
  bool is_barrier() const { return is_barrier_; }
  /// Calls `visit(buffer, writes)` for each of its accessors.
  template <typename Visit>
  void for_each_access(Visit visit) const {
    for (const command_group::requirement& needed : requirements_) visit(needed.root, needed.access.writes);
  }

  /// Makes an empty group do what this one does.
  void repeat_in(command_group& group) const;

 private:
  /// All that running commands keep. If they kept the buffers, those might be written back after their destructors.
  std::shared_ptr<const command_ref> prototype_;
  std::shared_ptr<graph_plan> subgraph_;
  std::vector<std::shared_ptr<buffer_state>> buffers_;
  std::vector<command_group::requirement> requirements_;
  bool is_barrier_;
};

}  // namespace sycl::detail
