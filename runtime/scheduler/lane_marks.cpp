// A lane's marks: recording them, waiting on other lanes', and learning from them how far it has come.
#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observation.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/lane_section.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t spare_mark_limit = 1024;

}  // namespace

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

}  // namespace sycl::detail
