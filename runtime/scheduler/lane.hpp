// One in-order lane of a device: numbering its commands, and knowing how far it has come.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "runtime/replay/replayer.hpp"
#include "runtime/scheduler/device_health.hpp"

namespace sycl::detail {

class plugin;

/// Never destroyed, so commands may point to it freely. A wait that fails loses the device, and counts as progress, so
/// that nothing hangs.
class lane {
 public:
  static constexpr std::size_t not_shared = -1;

  /// `shared_index` is its place among the lanes of out-of-order queues.
  lane(executor& device, std::size_t shared_index, sickle_lane native);

  sickle_lane native() const { return native_; }
  std::size_t shared_index() const { return shared_index_; }
  sequence last_issued() const { return issued_.load(std::memory_order_acquire); }
  sequence last_completed() const { return completed_.load(std::memory_order_acquire); }
  bool has_reached(sequence position) const { return completed_.load(std::memory_order_acquire) >= position; }
  bool is_known_idle() const { return has_reached(last_issued()); }
  /// Null if the lane is known to be idle.
  command_ref last_command();
  /// Null if it is known to be complete. For a command that nothing refers to any more, a stand-in of `queue`.
  command_ref command_at(sequence position, const queue_ref& queue);

  /// Like has_reached, but asks the device.
  bool check_reached(sequence position);
  void wait(sequence position);

  /// Records a mark that the lane knows nothing more of, behind all its commands.
  void record_for_program(sickle_mark native);

  /// Queues a command whose predecessors are complete or on lanes of this context. Returns false, and does nothing, if
  /// that could block or would overtake parked commands.
  bool try_issue(const command_ref& next, bool was_parked);
  /// Keeps a command that try_issue refused. Returns true if the caller must start unparking.
  bool park(command_ref refused);
  /// Waits for room, and returns the oldest parked command. Null ends the unparking.
  command_ref unpark();
  /// The same, but gives null instead of waiting, and leaves the unparking to go on.
  command_ref unpark_if_there_is_room();

  /// Keeps `dependent` until `position` is reached. Returns true if the caller must start a watcher for it.
  bool add_watch(sequence position, command_ref dependent);
  struct watch_result {
    std::vector<command_ref> released;
    sequence next_position = 0;  ///< If not 0, the caller must start a watcher for it.
  };
  /// The watcher's work: waits for `position`.
  watch_result watch(sequence position);

  /// Before try_issue, as it may wait for memory.
  void reserve_scratch(std::size_t size);
  /// Device memory for the launch being issued, whose header is zero. Only inside try_issue.
  void* scratch() const { return scratch_blocks_.back(); }
  /// Takes the plugin call of the command being issued, if that is held back for replay. Only inside try_issue.
  template <typename Call>
  bool hold(const Call& call) {
    if (is_holding_next_) replay_->hold(call);
    return is_holding_next_;
  }

  /// When it began to hold back the commands that it holds now, or 0. Only for a lane that replays.
  std::uint64_t held_since() const { return replay_->held_since(); }
  void release_overdue(std::uint64_t since);
  /// Nothing is held back after this, as the program can queue native work behind any command.
  void stop_replaying();

  flight_record flight;

 private:
  struct mark {
    sickle_mark native;
    sequence position;
    unsigned users;      ///< Calls that are using it, and marks_ while it is there.
    command_ref marked;  ///< Once it is no longer the tail.
  };
  struct awaited_mark {
    lane* owner;
    mark* pinned;
  };
  class section;

  enum class release { at_next_run, now, one_by_one };

  bool is_holding() const { return replay_ && replay_->held_since() != 0; }
  void release_held(section& locked, release how);
  void end_run(section& locked, release how);
  void mark_through(section& locked, sequence position);
  void wait_for_mark(mark* awaited);
  bool is_full() const {
    const sequence completed = completed_.load();
    return depth_ != 0 && last_issued() >= completed + depth_;
  }
  bool has_room(section& locked);
  command_ref take_parked();
  void issue(section& locked, const command_ref& next, std::span<const awaited_mark> foreign_marks);
  void replace_tail(section& locked, const command_ref& next);
  boost::container::small_vector<awaited_mark, 2> pin_foreign_marks(const command& next);
  bool has_awaited(const awaited_mark& foreign) const;
  void await(const awaited_mark& foreign);
  mark* pin_mark(sequence position, bool is_exact = true);
  void unpin(mark* used);
  void record_mark(section& locked, sequence position);
  bool is_done(const mark& recorded);
  void poll(section& locked);
  void advance(section& locked, sequence position);
  void report(sickle_status status, const char* attempt);
  bool claim_watcher(sequence position);

  executor& device_;
  const plugin& backend_;
  const std::size_t shared_index_;
  const std::uint32_t depth_;  ///< Leaves room for a run that is being held back to reach its end.
  sickle_lane native_ = nullptr;

  std::atomic<sequence> issued_{0};
  std::atomic<sequence> completed_{0};

  spin_lock mutex_;  ///< Guards all below, and makes the plugin's queueing calls one at a time.
  command_ref tail_;
  sequence next_poll_;
  std::unique_ptr<replayer> replay_;
  bool is_replaying_ = false;
  bool is_holding_next_ = false;
  std::vector<command_ref> held_before_tail_;
  std::deque<mark*> marks_;  ///< Recorded and not known to be done, oldest first.
  std::vector<mark*> spare_marks_;
  std::map<const lane*, sequence> awaited_;  ///< How far this lane has already waited on each other.
  std::deque<command_ref> retiring_;         ///< Commands whose resources must outlast their execution.
  std::deque<command_ref> parked_;
  bool is_unparking_ = false;
  std::multimap<sequence, command_ref> watches_;
  std::set<sequence> watched_positions_;
  std::vector<void*> scratch_blocks_;  ///< The last is the largest.
  std::atomic<std::size_t> scratch_size_{0};
};

}  // namespace sycl::detail
