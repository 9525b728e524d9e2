#include "runtime/scheduler/lane.hpp"

#include <bit>

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/executor.hpp"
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

 private:
  std::unique_lock<spin_lock> lock_;
};

lane::lane(executor& device, std::size_t shared_index, sickle_lane native)
    : device_(device),
      backend_(device.backend()),
      shared_index_(shared_index),
      depth_(device.info().lane_depth),
      native_(native) {}

command_ref lane::last_command() {
  const std::scoped_lock lock{mutex_};
  return tail_;
}

command_ref lane::command_at(sequence position, const queue_ref& queue) {
  const std::scoped_lock lock{mutex_};
  if (has_reached(position)) return {};
  if (position == last_issued()) return tail_;
  const auto found = std::ranges::lower_bound(marks_, position, {}, &mark::position);
  if (found != marks_.end() && (*found)->position == position) return (*found)->marked;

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
  if (marks_.empty() || marks_.back()->position < position) record_mark();
  poll(locked);
  return has_reached(position);
}

void lane::wait(sequence position) {
  if (has_reached(position)) return;
  mark* const awaited = pin_mark(position);
  if (awaited == nullptr) return;
  const sickle_status status = backend_->mark_wait(awaited->native);

  section locked{*this};
  report(status, "finish a command");
  advance(locked, awaited->position);
  unpin(awaited);
}

void lane::record_for_program(sickle_mark native) {
  const std::scoped_lock lock{mutex_};
  backend_.check(backend_->record(native_, native), "record an event");
}

bool lane::try_issue(const command_ref& next, bool was_parked) {
  const auto foreign_marks = pin_foreign_marks(*next);
  bool accepted = false;
  {
    section locked{*this};
    accepted = (was_parked || !is_unparking_) && has_room(locked);
    if (accepted) {
      next->forget_predecessors();
      // Whoever can still wait for the last command must not have to wait for this one too.
      const sequence position = last_issued() + 1;
      const bool is_poll_due = position % poll_interval == 0;
      if (tail_ && (is_poll_due || tail_->is_shared() || tail_->queue != next->queue)) record_mark();
      if (is_poll_due) poll(locked);

      try {
        for (const awaited_mark& foreign : foreign_marks) await(foreign);
        perform_on_lane(*next, *this);
      } catch (...) {
        report_failure(*next, std::current_exception());  // It keeps its place, so its dependencies still hold.
      }
      next->position = position;
      issued_.store(position, std::memory_order_release);
      if (next->function.has_destructor() || next->kept_alive || next->times) retiring_.push_back(next);
      if (!next->function.has_destructor()) next->function.reset();
      const bool is_marked = !marks_.empty() && marks_.back()->position + 1 == position;
      if (tail_) (is_marked ? marks_.back()->marked : locked.old_tail) = std::move(tail_);
      if (is_marked && !locked.old_tail && marks_.size() > remembered_command_limit)
        locked.old_tail = std::move(marks_[marks_.size() - 1 - remembered_command_limit]->marked);
      tail_ = next;
    }
  }
  for (const awaited_mark& foreign : foreign_marks) {
    const std::scoped_lock lock{foreign.owner->mutex_};
    foreign.owner->unpin(foreign.pinned);
  }
  return accepted;
}

bool lane::has_room(section& locked) {
  const auto is_full = [this] { return depth_ != 0 && last_issued() - completed_.load() >= depth_; };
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

void lane::await(const awaited_mark& foreign) {
  sequence& already = awaited_[foreign.owner];
  if (already >= foreign.pinned->position) return;
  backend_.check(backend_->await(native_, foreign.pinned->native), "order one command after another");
  already = foreign.pinned->position;
}

/// The first mark at or after `position`, or null if that is reached.
lane::mark* lane::pin_mark(sequence position) {
  const std::scoped_lock lock{mutex_};
  if (has_reached(position)) return nullptr;
  if (marks_.empty() || marks_.back()->position < position) record_mark();
  const auto found = std::ranges::lower_bound(marks_, position, {}, &mark::position);
  if (found == marks_.end()) return nullptr;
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

/// Marks the last command. If the backend cannot, the lane is finished here instead.
void lane::record_mark() {
  const sequence position = last_issued();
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
    completed_.store(position, std::memory_order_release);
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
  for (; !retiring_.empty() && has_reached(retiring_.front()->position); retiring_.pop_front())
    locked.retired.push_back(std::move(retiring_.front()));
  if (tail_ && is_known_idle()) locked.old_tail = std::move(tail_);
}

void lane::report(sickle_status status, const char* attempt) {
  if (status == SICKLE_OK) return;
  const exception error = backend_.error(status, attempt);
  // Every result from here on is void, and the program may never ask for its asynchronous errors.
  if (!std::exchange(has_reported_loss_, true)) log_error(error.what());
  if (tail_ && tail_->queue) tail_->queue->report(std::make_exception_ptr(error));
}

bool lane::park(command_ref refused) {
  const std::scoped_lock lock{mutex_};
  parked_.push_back(std::move(refused));
  return !std::exchange(is_unparking_, true);
}

command_ref lane::unpark() {
  // Refilling half a lane at a time keeps the device busy with few waits.
  const sequence issued = last_issued();
  if (issued >= depth_ && !has_reached(issued - depth_ + 1)) wait(issued - depth_ / 2);

  const std::scoped_lock lock{mutex_};
  is_unparking_ = !parked_.empty();
  if (!is_unparking_) return {};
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

void* lane::scratch(std::size_t size) {
  if (size <= scratch_size_) return scratch_blocks_.back();
  // Earlier launches may still use the smaller block. Sizes double, so all those left behind add up to less than this.
  const std::size_t grown = std::bit_ceil(std::max<std::size_t>(size, 1 << 16));
  void* const block = device_.memory().allocate_or_throw(grown);
  const sickle_fill header{sizeof(sickle_fill), block, scratch_header_size, 1, 0};
  backend_.check(backend_->fill(native_, &header, nullptr), "clear a reduction's scratch memory");
  scratch_size_ = grown;
  return scratch_blocks_.emplace_back(block);
}

}  // namespace sycl::detail
