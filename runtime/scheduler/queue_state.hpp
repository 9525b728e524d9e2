// What a queue knows of its commands and their errors.
#pragma once

#include <optional>

#include <boost/intrusive/list.hpp>

#include "runtime/scheduler/backend_context.hpp"

namespace sycl::detail {

class graph_builder;

/// Lives while the program or a command refers to it.
class queue_state {
 public:
  queue_state(std::shared_ptr<context_state> context, const device_state& device, async_handler handler,
              const property_list& properties, lane* adopted = nullptr);
  queue_state(const queue_state&) = delete;
  queue_state& operator=(const queue_state&) = delete;
  ~queue_state();

  const std::shared_ptr<context_state> context;
  executor& device;
  const property_list properties;
  const bool is_in_order;
  const bool is_profiled;

  /// Puts the command behind the previous one, if the queue is in order.
  void append(const command_ref& next);
  /// A command that cannot be issued at once is held until it is issued or done.
  void hold(command& waiting);
  void note_started(command& started);
  /// Adds the newest held commands; on an in-order queue one stands for all.
  void add_latest_held(command_list<command_ref>& work);
  void add_all_held(command_list<command_ref>& work);

  // Barriers, on an out-of-order queue.
  /// Adds what stands for all the commands that the last barrier does not. Returns a ticket for set_barrier.
  std::uint64_t add_unfinished(command_list<command_ref>& work);
  /// The barrier waits for the held commands up to `ticket`, and all later commands wait for it.
  void set_barrier(const command_ref& barrier, std::uint64_t ticket);

  bool is_recording() const { return is_recording_.load(std::memory_order_relaxed); }
  /// The command graph that its command groups go to, or null.
  std::shared_ptr<graph_builder> recorder();
  void set_recorder(const std::shared_ptr<graph_builder>& graph);

  /// Waits for the commands submitted before the call.
  void wait();
  /// Whether wait() would find every command complete.
  bool is_idle();

  /// The lane that the program may use natively. From now on wait() and blocking copies heed its native work too.
  lane& expose_lane();
  bool is_exposed() const { return exposed_lane_.load(std::memory_order_acquire) != nullptr; }
  void finish_native_work();

  /// These three return the round in which the error is delivered.
  std::uint64_t report(const std::exception_ptr& error);
  /// For an error that many commands share.
  std::uint64_t report_once(const std::exception_ptr& error);
  std::uint64_t report_device_loss();
  bool is_undelivered(std::uint64_t round);
  /// A command of this queue came after one that left an error with `erring`.
  void note_upstream(const queue_ref& erring);
  /// deliver_errors, here and on those queues.
  void deliver_errors_with_upstream();
  /// Passes the unconsumed errors to the queue's handler, else the context's, else ends the program.
  void deliver_errors();
  /// For a library that is being unloaded: moves out the handlers, its own and its context's, that are its code.
  void take_handlers(const std::function<bool(const async_handler&)>& is_unloading, std::vector<async_handler>& taken);
  /// The program has let go of the queue.
  void close() noexcept;

 private:
  friend void intrusive_ptr_add_ref(queue_state* queue);
  friend void intrusive_ptr_release(queue_state* queue);
  void follow_barrier(command& next);
  command_ref newest_held(std::uint64_t last_ticket);
  bool had_work_in_flight_at_loss() const;

  async_handler handler_;
  std::atomic<std::size_t> references_{0};
  lane* const in_order_lane_;
  const bool is_adopted_;
  std::once_flag exposed_;
  std::atomic<lane*> exposed_lane_{nullptr};
  std::atomic<bool> has_barrier_{false};
  std::atomic<bool> is_recording_{false};
  /// Its last command on each of the device's shared lanes.
  std::array<std::atomic<sequence>, max_shared_lanes> shared_positions_{};

  spin_lock lock_;  ///< Guards all below.
  command_ref last_;
  std::weak_ptr<graph_builder> recorder_;
  command_ref barrier_;
  std::uint64_t barrier_ticket_ = 0;
  boost::intrusive::list<
      command, boost::intrusive::member_hook<command, boost::intrusive::list_member_hook<>, &command::held_hook>>
      held_;
  std::uint64_t last_ticket_ = 0;
  std::vector<std::exception_ptr> errors_;
  std::uint64_t round_ = 0;
  std::optional<std::uint64_t> device_loss_round_;
  std::vector<queue_ref> upstream_;  ///< Empty once closed, as two queues may name each other.
  bool is_closed_ = false;
};

/// What a sycl::queue names.
class queue_handle {
 public:
  explicit queue_handle(queue_ref state) : state(std::move(state)) {}
  queue_handle(const queue_handle&) = delete;
  queue_handle& operator=(const queue_handle&) = delete;
  ~queue_handle() { state->close(); }

  const queue_ref state;
};

}  // namespace sycl::detail
