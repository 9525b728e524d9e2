#include "runtime/scheduler/lane.hpp"

#include <bit>

#include <boost/container/static_vector.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observation.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/perform.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

/// A lane that nobody waits for still marks and checks its progress this often, so that what it keeps stays bounded.
constexpr sequence poll_interval = 64;
constexpr std::size_t spare_mark_limit = 1024;
/// Marks keep their commands for get_wait_list, but only the latest do, or a backlog would take twice the memory.
constexpr std::size_t remembered_command_limit = 4096;

}  // namespace

/// Holds the lane's lock. What it retires may run the program's destructors, so that is let go after unlocking.
class lane::section {
 public:
  explicit section(lane& locked) : lock_(locked.mutex_) {}
  section(const section&) = delete;
  section& operator=(const section&) = delete;
  ~section() {
    lock_.unlock();
    for (const command_ref& complete : retired) {
      complete->function.reset();
      complete->kept_alive.reset();
    }
  }

  command_ref old_tail;
  command_list<command_ref> retired;
  boost::container::static_vector<command_ref, max_batch_length> no_longer_held;

 private:
  std::unique_lock<spin_lock> lock_;
};

lane::lane(executor& device, std::size_t shared_index, sickle_lane native)
    : device_(device),
      backend_(device.backend()),
      shared_index_(shared_index),
      depth_(device.info().lane_depth == 0 ? 0 : device.info().lane_depth - replayer::max_run_length(device)),
      native_(native),
      next_poll_(poll_interval) {
  if (replayer::max_run_length(device) == 0) return;
  replay_.emplace(device, *this);
  held_before_tail_.reserve(max_batch_length);
  is_replaying_ = true;
}

command_ref lane::last_command() {
  const std::scoped_lock lock{mutex_};
  return tail_;
}

command_ref lane::command_at(sequence position, const queue_ref& queue) {
  const std::scoped_lock lock{mutex_};
  if (has_reached(position)) return {};
  if (position == last_issued()) return tail_;
  const auto found = std::ranges::lower_bound(marks_, position, {}, &mark::position);
  if (found != marks_.end() && (*found)->position == position && (*found)->marked) return (*found)->marked;

  command_ref stand_in = command::make(&device_, queue);
  stand_in->assigned_lane = this;
  stand_in->position = position;
  stand_in->publish(command::phase::issued);
  return stand_in;
}

bool lane::check_reached(sequence position) {
  if (has_reached(position)) return true;
  section locked{*this};
  if (has_reached(position)) return true;
  mark_through(locked, position);
  poll(locked);
  return has_reached(position);
}

void lane::wait(sequence position) {
  if (!has_reached(position)) wait_for_mark(pin_mark(position));
}

void lane::wait_for_mark(mark* awaited) {
  if (awaited == nullptr) return;
  const sickle_status status = backend_->mark_wait(awaited->native);

  section locked{*this};
  report(status, "finish a command");
  advance(locked, awaited->position);
  unpin(awaited);
}

void lane::record_for_program(sickle_mark native) {
  section locked{*this};
  end_run(locked, release::now);
  backend_.check(backend_->record(native_, native), "record an event");
}

bool lane::try_issue(const command_ref& next, bool was_parked) {
  const auto foreign_marks = pin_foreign_marks(*next);
  const bool is_poll_due = (last_issued() + 1) % poll_interval == 0;
  bool accepted = false;
  {
    section locked{*this};
    replay_key key = is_replaying_ ? replayer::key_of(*next) : 0;
    if (is_replaying_) {
      const bool is_same_stream =
          key != 0 && (!tail_ || tail_->queue == next->queue) &&
          std::ranges::all_of(foreign_marks, [this](const auto& each) { return has_awaited(each); });
      if (!is_same_stream || !replay_->continues_with(key))
        end_run(locked, is_same_stream ? release::at_next_run : release::now);
    }
    accepted = (was_parked || parked_.empty()) && (is_holding() || has_room(locked));
    if (accepted) {
      next->forget_predecessors();
      if (is_replaying_) {
        if (std::holds_alternative<no_action>(next->action)) key = 0;
        is_holding_next_ = key != 0 && replay_->admit(key, next->function.is_borrowed());
        if (!is_holding_next_) release_held(locked, release::one_by_one);
      }
      issue(locked, next, {foreign_marks.data(), foreign_marks.size()});
    }
  }
  for (const awaited_mark& foreign : foreign_marks) {
    section locked{*foreign.owner};
    // An upload that every step of a loop reads would otherwise never be seen to end.
    if (is_poll_due) foreign.owner->poll(locked);
    foreign.owner->unpin(foreign.pinned);
  }
  return accepted;
}

void lane::issue(section& locked, const command_ref& next, std::span<const awaited_mark> foreign_marks) {
  const sequence position = last_issued() + 1;
  if (is_holding_next_ && !replay_->held().empty()) {
    held_before_tail_.push_back(tail_);
  } else {
    // Whoever can still wait for the last command must not have to wait for this one too.
    const bool is_poll_due = position >= next_poll_;
    if (tail_ && (is_poll_due || tail_->is_shared() || tail_->queue != next->queue)) record_mark(locked, position - 1);
    if (is_poll_due) {
      next_poll_ = position + poll_interval;
      poll(locked);
    }
  }

  try {
    for (const awaited_mark& foreign : foreign_marks) await(foreign);
    perform_on_lane(*next, *this);
  } catch (...) {
    end_run(locked, release::one_by_one);
    report_failure(*next, std::current_exception());  // It keeps its place, so its dependencies still hold.
  }
  next->position = position;
  flight.note(position, *next);
  issued_.store(position, std::memory_order_release);
  if (next->function.has_destructor() || next->kept_alive || next->times) retiring_.push_back(next);
  if (!next->function.has_destructor()) next->function.reset();
  replace_tail(locked, next);
}

void lane::replace_tail(section& locked, const command_ref& next) {
  const bool is_marked = !marks_.empty() && marks_.back()->position + 1 == next->position;
  if (tail_) (is_marked ? marks_.back()->marked : locked.old_tail) = std::move(tail_);
  if (is_marked && !locked.old_tail && marks_.size() > remembered_command_limit)
    locked.old_tail = std::move(marks_[marks_.size() - 1 - remembered_command_limit]->marked);
  tail_ = next;
}

/// A batch has no marks within it, so it serves only if the program has let go of those commands' events.
void lane::release_held(section& locked, release how) {
  if (!is_holding()) return;
  const auto has_event = [](const command_ref& held) { return held->event_count.load(std::memory_order_relaxed) != 0; };
  if (how == release::one_by_one || std::ranges::any_of(held_before_tail_, has_event) || !replay_->run_batch(native_)) {
    for (std::size_t index = 0; saved_command& call : replay_->held()) {
      report(call.queue(backend_, native_), "queue a command");
      if (index == held_before_tail_.size()) break;
      const command_ref& queued = held_before_tail_[index++];
      if (!queued->is_shared()) continue;
      record_mark(locked, queued->position);
      if (!marks_.empty() && marks_.back()->position == queued->position) marks_.back()->marked = queued;
    }
  }
  replay_->let_go(how == release::at_next_run);
  std::ranges::move(held_before_tail_, std::back_inserter(locked.no_longer_held));
  held_before_tail_.clear();
}

void lane::end_run(section& locked, release how) {
  if (!is_replaying_) return;
  release_held(locked, how);
  replay_->end_run();
}

void lane::release_overdue(std::uint64_t since) {
  section locked{*this};
  if (held_since() == since) end_run(locked, release::now);
}

void lane::stop_replaying() {
  section locked{*this};
  end_run(locked, release::now);
  is_replaying_ = is_holding_next_ = false;
}

bool lane::has_room(section& locked) {
  if (is_full()) poll(locked);
  return !is_full();
}

/// For each other lane that the command must wait for, a mark at its last predecessor there.
boost::container::small_vector<lane::awaited_mark, 2> lane::pin_foreign_marks(const command& next) {
  boost::container::small_vector<std::pair<lane*, sequence>, 2> latest;
  for (const command_ref& predecessor : next.predecessors) {
    if (predecessor->assigned_lane == this || predecessor->is_known_complete()) continue;
    const auto known =
        std::ranges::find_if(latest, [&](const auto& entry) { return entry.first == predecessor->assigned_lane; });
    if (known == latest.end()) {
      latest.emplace_back(predecessor->assigned_lane, predecessor->position);
    } else {
      known->second = std::max(known->second, predecessor->position);
    }
  }
  boost::container::small_vector<awaited_mark, 2> pinned;
  for (const auto& [owner, position] : latest)
    if (mark* const found = owner->pin_mark(position)) pinned.push_back({owner, found});
  return pinned;
}

bool lane::has_awaited(const awaited_mark& foreign) const {
  const auto found = awaited_.find(foreign.owner);
  return found != awaited_.end() && found->second >= foreign.pinned->position;
}

void lane::await(const awaited_mark& foreign) {
  sequence& already = awaited_[foreign.owner];
  if (already >= foreign.pinned->position) return;
  // Later commands of the lane count on this edge too, so if the device cannot wait, the host does.
  if (backend_->await(native_, foreign.pinned->native) != SICKLE_OK)
    foreign.owner->report(backend_->mark_wait(foreign.pinned->native), "finish a command");
  already = foreign.pinned->position;
}

/// The first mark at or after `position`, or null if that is reached.
lane::mark* lane::pin_mark(sequence position, bool is_exact) {
  section locked{*this};
  if (has_reached(position)) return nullptr;
  mark_through(locked, position);
  const auto found = std::ranges::lower_bound(marks_, position, {}, &mark::position);
  if (found == marks_.end()) return nullptr;
  if (is_exact && is_replaying_ && (*found)->position != position) replay_->note_late_mark();
  ++(*found)->users;
  return *found;
}

void lane::unpin(mark* used) {
  if (--used->users != 0) return;
  if (spare_marks_.size() < spare_mark_limit) {
    spare_marks_.push_back(used);
  } else {
    backend_->mark_destroy(used->native);
    delete used;
  }
}

void lane::mark_through(section& locked, sequence position) {
  const auto is_marked = [&] { return !marks_.empty() && marks_.back()->position >= position; };
  if (is_marked()) return;
  const bool is_within_run = !held_before_tail_.empty() && position >= held_before_tail_.front()->position;
  end_run(locked, is_within_run && position != last_issued() ? release::one_by_one : release::now);
  if (!is_marked()) record_mark(locked, last_issued());
}

/// `position` is the last that the plugin has been given. If it cannot mark that, the lane is finished here instead.
void lane::record_mark(section& locked, sequence position) {
  if (!marks_.empty() && marks_.back()->position == position) return;

  sickle_status status = SICKLE_OK;
  if (spare_marks_.empty()) {
    sickle_mark native = nullptr;
    status = backend_->mark_create(device_.context(), device_.device().handle, 0, &native);
    if (status == SICKLE_OK) spare_marks_.push_back(new mark{native, 0, 0, {}});
  }
  if (status == SICKLE_OK) status = backend_->record(native_, spare_marks_.back()->native);
  if (status != SICKLE_OK) {
    report(backend_->lane_finish(native_), "finish a command");
    advance(locked, position);
    return;
  }
  mark* const recorded = marks_.emplace_back(spare_marks_.back());
  spare_marks_.pop_back();
  recorded->position = position;
  recorded->users = 1;
}

bool lane::is_done(const mark& recorded) {
  const sickle_status status = backend_->mark_query(recorded.native);
  if (status == SICKLE_NOT_READY) return false;
  report(status, "finish a command");
  return true;
}

/// Gallops over the marks, so the cost follows the progress made and not the backlog.
void lane::poll(section& locked) {
  for (std::size_t stride = 1; !marks_.empty();) {
    const mark& probe = *marks_[std::min(stride, marks_.size()) - 1];
    if (is_done(probe)) {
      advance(locked, probe.position);
      stride *= 2;
    } else if (stride == 1) {
      return;
    } else {
      stride = 1;
    }
  }
}

void lane::advance(section& locked, sequence position) {
  if (!has_reached(position)) completed_.store(position, std::memory_order_release);
  for (; !marks_.empty() && has_reached(marks_.front()->position); marks_.pop_front()) {
    if (marks_.front()->marked) locked.retired.push_back(std::move(marks_.front()->marked));
    unpin(marks_.front());
  }
  for (; !retiring_.empty() && has_reached(retiring_.front()->position); retiring_.pop_front()) {
    if (active_observer != nullptr) [[unlikely]]
      observe_end_on_lane(*retiring_.front());
    locked.retired.push_back(std::move(retiring_.front()));
  }
  if (tail_ && is_known_idle()) locked.old_tail = std::move(tail_);
}

void lane::report(sickle_status status, const char* attempt) {
  if (status != SICKLE_OK) device_.health().lose(device_, backend_.error(status, attempt).what());
}

bool lane::park(command_ref refused) {
  const std::scoped_lock lock{mutex_};
  parked_.push_back(std::move(refused));
  device_.note_full(*this);
  return !std::exchange(is_unparking_, true);
}

command_ref lane::unpark() {
  // Refilling half a lane at a time keeps the device busy with few waits.
  if (is_full() && !is_holding()) {
    // While a submitting thread keeps it filled, this one stays out of the way.
    for (sequence issued = 0; issued != last_issued();) {
      issued = last_issued();
      wait_for_mark(pin_mark(issued - depth_ / 2, false));
    }
  }
  const std::scoped_lock lock{mutex_};
  is_unparking_ = !parked_.empty();
  return take_parked();
}

command_ref lane::unpark_if_there_is_room() {
  section locked{*this};
  return !parked_.empty() && has_room(locked) ? take_parked() : nullptr;
}

command_ref lane::take_parked() {
  if (parked_.empty()) return {};
  command_ref oldest = std::move(parked_.front());
  parked_.pop_front();
  return oldest;
}

/// A watcher moves on to later positions by itself. Only an earlier one needs another.
bool lane::claim_watcher(sequence position) {
  if (!watched_positions_.empty() && *watched_positions_.begin() <= position) return false;
  watched_positions_.insert(position);
  return true;
}

bool lane::add_watch(sequence position, command_ref dependent) {
  const std::scoped_lock lock{mutex_};
  watches_.emplace(position, std::move(dependent));
  return claim_watcher(position);
}

lane::watch_result lane::watch(sequence position) {
  wait(position);
  watch_result result;
  const std::scoped_lock lock{mutex_};
  watched_positions_.erase(position);
  for (; !watches_.empty() && has_reached(watches_.begin()->first); watches_.erase(watches_.begin()))
    result.released.push_back(std::move(watches_.begin()->second));
  if (!watches_.empty() && claim_watcher(watches_.begin()->first)) result.next_position = watches_.begin()->first;
  return result;
}

void lane::reserve_scratch(std::size_t size) {
  if (size <= scratch_size_.load(std::memory_order_relaxed)) return;
  // Earlier launches may still use the smaller block. Sizes double, so all those left behind add up to less than this.
  const std::size_t grown = std::bit_ceil(std::max<std::size_t>(size, 1 << 16));
  const auto release = [&](void* unused) { device_.memory().deallocate(SICKLE_MEMORY_DEVICE, unused, grown); };
  std::unique_ptr<void, decltype(release)> block{device_.memory().allocate_or_throw(grown), release};

  const std::scoped_lock lock{mutex_};
  if (grown <= scratch_size_) return;
  const sickle_fill header{sizeof(sickle_fill), block.get(), scratch_header_size, 1, 0};
  backend_.check(backend_->fill(native_, &header, nullptr), "clear a reduction's scratch memory");
  scratch_blocks_.push_back(block.release());
  scratch_size_ = grown;
}

}  // namespace sycl::detail
