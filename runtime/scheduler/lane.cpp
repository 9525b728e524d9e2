#include "runtime/scheduler/lane.hpp"

#include <bit>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observation.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/lane_section.hpp"
#include "runtime/scheduler/perform.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

/// A lane that nobody waits for still marks and checks its progress this often, so that what it keeps stays bounded.
constexpr sequence poll_interval = 64;
/// Marks keep their commands for get_wait_list, but only the latest do, or a backlog would take twice the memory.
constexpr std::size_t remembered_command_limit = 4096;

}  // namespace

lane::lane(executor& device, std::size_t shared_index, sickle_lane native)
    : device_(device),
      backend_(device.backend()),
      shared_index_(shared_index),
      depth_(device.info().lane_depth == 0 ? 0 : device.info().lane_depth - replayer::max_run_length(device)),
      native_(native),
      next_poll_(poll_interval) {
  if (replayer::max_run_length(device) == 0) return;
  replay_ = std::make_unique<replayer>(device, *this);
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
