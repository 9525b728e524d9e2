// A command while its command group function runs, and its entry into the DAG.
#pragma once

#include <optional>

#include <sycl/handler.hpp>
#include <sycl/local_accessor.hpp>

#include "runtime/kernels/bundle_contents.hpp"
#include "runtime/memory/buffer_state.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/stream/stream_buffer.hpp"

namespace sycl::detail {

struct foreign_arguments;

class graph_plan;

/// Nothing shared changes before commit(), so a group that throws leaves its queue and buffers as they were.
class command_group {
 public:
  explicit command_group(const queue_ref& queue);
  command_group(const command_group&) = delete;
  command_group& operator=(const command_group&) = delete;
  ~command_group();

  /// A group borrows its buffers from the program's handles, which spares two atomic operations for each accessor.
  /// So a handle calls this before it lets go, and any group of this thread that needs the buffer then keeps it.
  static void keep_if_required(const std::shared_ptr<buffer_state>& buffer);

  /// Whether a group of this thread needs the buffer, so that it cannot leave its device before this thread goes on.
  static bool is_required_here(const buffer_storage& storage);

  executor& device() const { return *command_->device; }
  const context_state& context() const { return *command_->queue->context; }

  void depend_on(command* predecessor);
  void* require(const access_request& request, std::size_t bytes);
  /// Where a captured accessor must point. Throws for a placeholder that was not required.
  void* captured_address(const access_request& request) const;
  /// Makes the accessors of `root`, or of every buffer if that is null, use the host's memory.
  void move_to_host(const buffer_state* root);
  /// Whether an accessor may have an address other than the one that it was made with.
  bool rebinds_accessors() const { return rebinds_; }

  local_request reserve_local_memory(const buffer_shape& shape);
  void note_captured_local_memory() { uses_local_memory_ = true; }
  void forbid_local_memory() { allows_local_memory_ = false; }
  stream_record* attach_stream(std::size_t capacity) { return streams_.emplace_back(device(), capacity).records(); }

  void use_bundle(const std::shared_ptr<bundle_contents>& bundle);
  /// Throws if the values come from a bundle.
  specialization_values& own_values();
  /// Where the kernel finds the values, or null if there are none.
  const specialization_entry* specializations();

  /// Null until set_arg is called.
  std::shared_ptr<foreign_arguments>& arguments() { return arguments_; }

  /// The command, for the one action that a group may have.
  command& begin_action();
  void set_kernel(kernel_record& record, const launch_request& request, const closure_type& type, void* maker);
  void set_host_task(const closure_type& type, void* maker, host_task_action task);
  void keep_alive(const std::shared_ptr<const void>& owner) { command_->kept_alive = owner; }

  /// Makes later commands of an out-of-order queue wait for this one. `ticket` is from queue_state::add_unfinished.
  void make_barrier(std::uint64_t ticket, bool awaits_queue) {
    barrier_ticket_ = ticket;
    awaits_queue_ = awaits_queue;
  }
  bool has_accessors() const { return !requirements_.empty(); }
  command& own_command() const { return *command_; }

  /// Submits the group, or records it into a command graph. Returns what its event names.
  command_ref commit();

  // For command graphs.
  void set_graph(const std::shared_ptr<graph_plan>& graph) { graph_ = graph; }
  const std::vector<command_ref>& recorded_dependencies() const { return recorded_dependencies_; }
  bool awaits_whole_queue() const { return awaits_queue_; }
  /// Whether libsycl made the buffer, for specialization constants.
  bool is_own_buffer(const buffer_state* buffer) const { return buffer == table_; }
  /// Like commit, but never records.
  command_ref commit_now();
  /// The same, leaving out its graph.
  command_ref commit_command();

 private:
  friend class recorded_group;

  struct requirement {
    buffer_state* root;
    buffer_storage* storage;
    std::uint64_t identity;
    buffer_access access;
    void* address;
    bool holds_lock;
    bool is_pinned;
  };

  void capture(const closure_type& type, void* maker);
  /// Lets a variant of the kernel take the launch, if one fits.
  void specialize(const kernel_record& record, const launch_request& request);
  void number_accessors(const loaded_kernel& kernel);
  void append_to_queue();
  void check_bundle(const kernel_record& record) const;
  void link_buffers();
  void tell_observer();
  void unpin_buffers();
  /// What the event and the buffers wait for.
  command_ref& last() { return printer_ ? printer_ : command_; }

  command_group* const outer_;  ///< The group whose function submitted this one, if any.
  std::vector<std::shared_ptr<buffer_state>> kept_buffers_;
  command_ref command_;
  boost::container::small_vector<requirement, 6> requirements_;
  std::vector<stream_buffer> streams_;
  command_ref printer_;
  std::shared_ptr<const bundle_contents> bundle_;
  std::unique_ptr<specialization_values> values_;
  std::shared_ptr<foreign_arguments> arguments_;
  std::shared_ptr<graph_plan> graph_;
  std::vector<command_ref> recorded_dependencies_;
  const buffer_state* table_ = nullptr;
  const specialization_entry* table_address_ = nullptr;
  std::size_t local_memory_size_ = 0;
  std::optional<std::uint64_t> barrier_ticket_;
  bool has_action_ = false;
  bool awaits_queue_ = false;
  bool has_pins_ = false;
  bool rebinds_ = false;
  bool uses_local_memory_ = false;
  bool allows_local_memory_ = true;
};

}  // namespace sycl::detail
