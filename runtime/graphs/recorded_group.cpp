#include "runtime/graphs/recorded_group.hpp"

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {

recorded_group::recorded_group(command_group& group)
    : prototype_(std::make_shared<command_ref>(group.command_)),
      subgraph_(group.graph_),
      buffers_(group.kept_buffers_),
      requirements_(group.requirements_.begin(), group.requirements_.end()),
      is_barrier_(group.barrier_ticket_.has_value()) {
  if (!group.streams_.empty()) fail(errc::invalid, "a command graph cannot hold a kernel that uses a sycl::stream");
  for (const command_group::requirement& needed : requirements_) buffers_.push_back(needed.root->shared_from_this());
  group.has_pins_ = false;
}

recorded_group::~recorded_group() {
  for (const command_group::requirement& needed : requirements_)
    if (needed.is_pinned) needed.storage->unpin();
}

void recorded_group::repeat_in(command_group& group) const {
  const command& original = prototype();
  // Commands from outside the graph, which were unfinished when this was recorded.
  for (const command_ref& predecessor : original.predecessors) group.depend_on(predecessor.get());
  group.requirements_.assign(requirements_.begin(), requirements_.end());
  group.graph_ = subgraph_;

  command& next = group.begin_action();
  next.action = original.action;
  next.runs_on_host = original.runs_on_host;
  const bool is_launch = std::holds_alternative<launch_action>(original.action);
  if (original.function.data() != nullptr) {
    // A launch writes into its closure, and a host task may.
    is_launch ? next.function.copy_bytes_of(original.function) : next.function.borrow(original.function);
  }
  if (original.kept_alive || (is_launch ? original.function.has_destructor() : original.function.data() != nullptr))
    next.kept_alive = prototype_;
}

}  // namespace sycl::detail
