// A node of the DAG.
#pragma once

#include <atomic>
#include <memory>

#include <boost/intrusive/list_hook.hpp>
#include <boost/intrusive_ptr.hpp>

#include "runtime/scheduler/access_tracker.hpp"
#include "runtime/scheduler/action.hpp"
#include "runtime/scheduler/alerts.hpp"
#include "runtime/scheduler/spin.hpp"

namespace sycl::detail {

class command;
class executor;
class lane;
class queue_state;

using command_ref = boost::intrusive_ptr<command>;
using queue_ref = boost::intrusive_ptr<queue_state>;
inline void intrusive_ptr_add_ref(command* self);
inline void intrusive_ptr_release(command* self);
void intrusive_ptr_add_ref(queue_state* queue);
void intrusive_ptr_release(queue_state* queue);

/// A command's position in its lane, counting from 1.
using sequence = std::uint64_t;

struct lane_point {
  lane* where;
  sequence position;
};

/// Nanoseconds of CLOCK_MONOTONIC.
std::uint64_t timestamp();

/// When a profiled command ran: read from the clock on the host, and from marks on a lane.
struct command_times {
  explicit command_times(const executor& device) : device(device) {}
  command_times(const command_times&) = delete;
  command_times& operator=(const command_times&) = delete;
  ~command_times();

  /// A mark for the next of the plugin calls that make up the command.
  sickle_mark add_mark();
  /// The start and end of a complete command.
  std::pair<std::uint64_t, std::uint64_t> span() const;
  std::pair<std::uint64_t, std::uint64_t> own_span() const;

  const executor& device;
  std::uint64_t submitted = timestamp();
  std::uint64_t started = submitted;
  std::uint64_t ended = submitted;
  boost::container::small_vector<sickle_mark, 1> marks;
  command_ref opened_by;  ///< For the command that ends a graph, the one that began it.
};

/// The mark whose native event the program knows.
struct native_mark {
  native_mark(const executor& device, sickle_mark native) : device(device), native(native) {}
  native_mark(const native_mark&) = delete;
  native_mark& operator=(const native_mark&) = delete;
  ~native_mark();

  const executor& device;
  const sickle_mark native;
};

/// An error that was left with a queue.
struct queued_error {
  queue_ref queue;
  std::uint64_t round;  ///< The queue's deliveries before it.
  /// Set if it came from a host task whose output reached the command. That task did run, so the data is not lost, but
  /// the program must not see it before the error.
  std::exception_ptr doubt;
};

/// Only a command that failed, or came after one, has this.
struct command_trouble {
  std::exception_ptr loss;  ///< Why its output is void.
  std::vector<queued_error> errors;
  bool has_failed_itself = false;
};

class command {
 public:
  enum class phase : std::uint32_t {
    held,    ///< In the runtime: waiting, or running on the host.
    issued,  ///< On a lane, whose progress tells the rest.
    done     ///< Finished on the host.
  };

  /// A command that no queue submitted has a null `device` unless it copies to or from one.
  static command_ref make(executor* device, queue_ref queue = {});

  phase current_phase() const { return phase_.load(std::memory_order_acquire); }
  /// Does not ask the device, so it may lag behind the truth.
  bool is_known_complete() const;
  /// Null until it is issued.
  const lane* issued_lane() const { return current_phase() == phase::issued ? assigned_lane : nullptr; }
  /// Whether anything but its lane refers to it, and so may yet wait for it.
  bool is_shared() const { return references_.load(std::memory_order_relaxed) > 1; }

  bool is_host_task() const { return function.was_made() && runs_on_host; }
  /// Whether it stands for a host accessor, or a like use of a buffer that some thread ends in its own time.
  bool is_host_access() const { return device == nullptr && !runs_on_host; }

  /// Makes `dependent` wait for this command to leave the held phase. Returns false if it already has.
  bool add_dependent(command& dependent);
  /// Leaves the held phase. The dependents, which no longer change, are then the caller's to take.
  command_list<command_ref>& publish(phase next);
  void wait_while_held();

  /// Empty once the command has started, so that no chain of references forms.
  command_list<command_ref> unstarted_predecessors();
  /// As it starts. This takes its action away if a failure means that it must not run.
  void forget_predecessors();
  /// Notes that it needs the output of a command that is complete or among its predecessors.
  void read_from(const command& source) {
    if (source.current_phase() == phase::held || is_raised(alert::failure)) [[unlikely]]
      add_source(source);
  }

  executor* const device;
  const queue_ref queue;
  command_action action;
  closure function;
  std::shared_ptr<const void> kept_alive;
  std::unique_ptr<command_times> times;
  std::unique_ptr<native_mark> exported;
  /// Filled in before the command is scheduled.
  command_list<command_ref> predecessors;

  /// The first so many predecessors produce its input, and may yet fail to.
  std::uint32_t source_count = 0;
  /// Predecessors that hold it up, and one more until it is scheduled.
  std::atomic<std::uint32_t> blockers{1};
  /// A worker runs it, after its predecessors complete. Otherwise a lane does, and may do the waiting too.
  bool runs_on_host = false;
  /// It never runs: it only lets an event name a node of a command graph.
  bool is_recorded = false;
  std::atomic<bool> is_running{false};
  /// A copy on the host is run by whoever comes first: a worker, or a thread that waits for it.
  enum class claim : std::uint8_t { none, open, taken };
  std::atomic<claim> runner{claim::none};
  /// The program's events for it. One of the runtime's own counts as having one.
  std::atomic<std::uint32_t> event_count{1};
  /// It waits, with all its predecessors listed, so other threads may look at those.
  std::atomic<bool> is_linked{false};
  /// Fixed once it is no longer held.
  std::unique_ptr<command_trouble> trouble;

  lane* assigned_lane = nullptr;
  sequence position = 0;  ///< Once issued.
  /// Where its unfinished predecessors were when it was issued.
  boost::container::small_vector<lane_point, 1> issued_behind;

  /// Links it, in order of `ticket`, among its queue's held commands.
  boost::intrusive::list_member_hook<> held_hook;
  std::uint64_t ticket = 0;

  std::uint64_t number = 0;  ///< By which the observer knows it, if it does.

 private:
  command(executor* device, queue_ref queue) : device(device), queue(std::move(queue)) {}
  void add_source(const command& source);

  friend void intrusive_ptr_add_ref(command* self) { self->references_.fetch_add(1, std::memory_order_relaxed); }
  friend void intrusive_ptr_release(command* self) {
    if (self->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete self;
  }

  std::atomic<std::uint32_t> references_{1};
  std::atomic<phase> phase_{phase::held};
  spin_lock lock_;  ///< Guards the two members below, leaving the held phase, and `predecessors` once scheduled.
  bool has_sleeper_ = false;
  command_list<command_ref> dependents_;
};

}  // namespace sycl::detail
