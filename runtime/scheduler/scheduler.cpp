#include "runtime/scheduler/scheduler.hpp"

#include <unordered_set>

#include "runtime/diagnostics/observation.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/fork.hpp"
#include "runtime/scheduler/perform.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {
namespace {

/// What this worker runs, until that is finished.
thread_local command* own_command = nullptr;
thread_local bool is_ending = false;

/// Whether a lane can do the waiting for this edge, from an issued command.
bool can_follow_on_device(const command& next, const command& predecessor) {
  return !next.runs_on_host && &next.device->owner() == &predecessor.device->owner();
}

void start_watcher(lane& watched, sequence position);
void start_unparking(lane& full);
void run_on_worker(command& next);

/// Starts commands, and all that this lets start in turn, with no recursion.
class wavefront {
 public:
  void start(const command_ref& next, bool was_parked = false) {
    if (next->runs_on_host) {
      hold(*next);
      worker_pool::get().post([task = command_ref{next}.detach()] { run_on_worker(*command_ref{task, false}); });
      return;
    }
    if (next->assigned_lane == nullptr && !assign_lane(*next)) return;

    lane& chosen = *next->assigned_lane;
    if (const auto* const launch = std::get_if<launch_action>(&next->action);
        launch != nullptr && launch->geometry.scratch_size != 0)
      reserve_scratch(*next, launch->geometry.scratch_size);
    if (active_observer != nullptr) [[unlikely]]
      observe_start(*next, false);
    if (chosen.try_issue(next, was_parked)) {
      publish(*next, command::phase::issued);
    } else {
      hold(*next);
      if (chosen.park(next)) start_unparking(chosen);
    }
  }

  void publish(command& started, command::phase phase) {
    // In this order, so that once a wait on the queue has returned, every event of it says that it is complete.
    command_list<command_ref>& dependents = started.publish(phase);
    if (started.queue) started.queue->note_started(started);
    for (command_ref& dependent : dependents) {
      if (must_watch(*dependent, started)) {
        watch(started, std::move(dependent));
      } else {
        unblock(std::move(dependent));
      }
    }
  }

  void unblock(command_ref blocked) {
    if (blocked->blockers.fetch_sub(1, std::memory_order_acq_rel) == 1) ready_.push_back(std::move(blocked));
  }

  void run() {
    while (!ready_.empty()) {
      command_list<command_ref> wave = std::move(ready_);
      ready_.clear();
      // Each is let go as it starts: a reference left here would make its lane mark it.
      for (command_ref& next : wave) start(std::exchange(next, {}));
    }
  }

  static void hold(command& waiting) {
    waiting.is_linked.store(true, std::memory_order_release);
    if (waiting.queue) waiting.queue->hold(waiting);
  }
  static bool must_watch(const command& next, const command& predecessor) {
    return !predecessor.is_known_complete() && !can_follow_on_device(next, predecessor);
  }
  static void watch(const command& predecessor, command_ref dependent) {
    lane& watched = *predecessor.assigned_lane;
    if (watched.add_watch(predecessor.position, std::move(dependent))) start_watcher(watched, predecessor.position);
  }

 private:
  static void reserve_scratch(command& next, std::size_t size) {
    try {
      next.assigned_lane->reserve_scratch(size);
    } catch (...) {
      report_failure(next, std::current_exception());
      next.action = no_action{};
    }
  }

  /// If the device cannot even make a lane, the command fails on the host, behind its predecessors.
  bool assign_lane(command& next) {
    try {
      next.assigned_lane = &next.device->choose_shared_lane(next);
      return true;
    } catch (...) {
      report_failure(next, std::current_exception());
      next.action = no_action{};
      hold(next);
      worker_pool::get().post([failed = command_ref{&next}] { run_here(*failed); });
      return false;
    }
  }

  command_list<command_ref> ready_;
};

void start_watcher(lane& watched, sequence position) {
  worker_pool::get().post([&watched, position] {
    lane::watch_result result = watched.watch(position);
    worker_pool::get().expect_this_worker();
    wavefront front;
    for (command_ref& dependent : result.released) front.unblock(std::move(dependent));
    front.run();
    if (result.next_position != 0) start_watcher(watched, result.next_position);
  });
}

void start_unparking(lane& full) {
  worker_pool::get().post([&full] {
    while (command_ref next = full.unpark()) {
      wavefront front;
      front.start(std::exchange(next, {}), true);
      front.run();
    }
  });
}

/// A thread that keeps submitting behind a full lane refills it too. The commands are in its cache, and a worker that
/// followed just behind it would take twice as long over each.
void refill_full_lane(const executor& device, wavefront& front) {
  constexpr unsigned interval = 16;
  thread_local unsigned held_count = 0;
  if (++held_count % interval != 0 || device.last_full_lane() == nullptr) return;
  if (const command_ref parked = device.last_full_lane()->unpark_if_there_is_room()) front.start(parked, true);
}

void perform_and_report(command& next) {
  next.is_running.store(true, std::memory_order_relaxed);
  if (next.times) next.times->started = timestamp();
  if (active_observer != nullptr) [[unlikely]]
    observe_start(next, true);
  try {
    perform_on_host(next);
  } catch (...) {
    report_failure(next, std::current_exception());
  }
  if (active_observer != nullptr) [[unlikely]]
    observe_end_on_host(next);
  if (next.times) next.times->ended = timestamp();
}

void wait_for_lanes_before(command& next) {
  for (const command_ref& predecessor : next.unstarted_predecessors()) {
    predecessor->wait_while_held();
    if (predecessor->current_phase() == command::phase::issued) predecessor->assigned_lane->wait(predecessor->position);
  }
}

bool is_copy_on_host(const command& next) {
  return next.runs_on_host && std::holds_alternative<copy_action>(next.action);
}

/// Waking a worker, and being woken by it, takes several times as long as a small copy. So whoever needs the copy first
/// runs it. Returns false if another thread has claimed it.
bool claim_and_run_copy(command& copy) {
  if (copy.runner.exchange(command::claim::taken) != command::claim::open) return false;
  wait_for_lanes_before(copy);
  copy.forget_predecessors();
  perform_and_report(copy);
  copy.kept_alive.reset();
  finish(copy);
  return true;
}

/// A download whose data is already on its way needs no watcher.
void land_download(const command_ref& download) {
  wavefront::hold(*download);
  download->runner.store(command::claim::open, std::memory_order_release);
  worker_pool::get().post([task = command_ref{download}.detach()] {
    const command_ref landing{task, false};
    // A program that waits for it does so within this time.
    constexpr std::uint64_t head_start = 1500;
    for (const std::uint64_t start = timestamp(); timestamp() - start < head_start;) _mm_pause();
    claim_and_run_copy(*landing);
  });
}

void help_with_copy(command& copy) {
  if (claim_and_run_copy(copy)) return;
  wait_for_lanes_before(copy);
  constexpr int spin_count = 20;
  for (int spin = 0; spin < spin_count; ++spin)
    if (spin_until([&] { return copy.current_phase() != command::phase::held; })) return;
}

void run_on_worker(command& next) {
  if (next.runner.exchange(command::claim::taken) == command::claim::taken) return;
  // A thread that helps the workers may be inside another command.
  command* const outer = std::exchange(own_command, &next);
  const bool was_ending = std::exchange(is_ending, false);
  next.forget_predecessors();
  perform_and_report(next);

  is_ending = true;
  next.function.reset();
  next.kept_alive.reset();
  worker_pool::get().expect_this_worker();
  finish_ending_host_task();
  own_command = outer;
  is_ending = was_ending;
}

}  // namespace

void schedule(const command_ref& next) noexcept {
  const bool was_copy_on_host = is_copy_on_host(*next);
  if (was_copy_on_host && next->device != nullptr)
    if (const command_ref fetch = next->device->bounce().reroute(*next)) {
      schedule(fetch);
      if (fetch->current_phase() == command::phase::issued) return land_download(next);
    }
  const bool may_be_helped = was_copy_on_host && next->runs_on_host;

  bool is_held_up = false;
  for (const command_ref& predecessor : next->predecessors) {
    if (predecessor->add_dependent(*next)) {
      is_held_up = true;
    } else if (wavefront::must_watch(*next, *predecessor)) {
      is_held_up = true;
      next->blockers.fetch_add(1, std::memory_order_relaxed);
      wavefront::watch(*predecessor, next);
    }
  }
  wavefront front;
  if (is_held_up) {
    wavefront::hold(*next);
    front.unblock(next);
    if (!next->runs_on_host) refill_full_lane(*next->device, front);
  } else {
    front.start(next);
  }
  front.run();
  if (auto unclaimed = command::claim::none; may_be_helped)
    next->runner.compare_exchange_strong(unclaimed, command::claim::open);
}

command_ref make_chore(command_list<command_ref> predecessors, std::function<void()> work) {
  command_ref chore = command::make(nullptr);
  chore->action = housekeeping_action{std::move(work)};
  chore->runs_on_host = true;
  chore->predecessors = std::move(predecessors);
  return chore;
}

void run_after(command_list<command_ref> commands, std::function<void()> work) {
  if (commands.empty()) return work();
  schedule(make_chore(std::move(commands), std::move(work)));
}

void wait_for_predecessors(command& next) {
  next.is_linked.store(true, std::memory_order_release);
  for (const command_ref& predecessor : next.predecessors) wait_for(*predecessor);
  next.forget_predecessors();
}

void finish(command& complete) noexcept {
  wavefront front;
  front.publish(complete, command::phase::done);
  front.run();
}

void run_here(command& next) {
  wait_for_predecessors(next);
  perform_and_report(next);
  finish(next);
}

void wait_until_started(command& awaited) {
  if (awaited.current_phase() != command::phase::held) return;
  if (awaited.runner.load(std::memory_order_acquire) == command::claim::open) help_with_copy(awaited);
  awaited.wait_while_held();
}

void wait_for(command& awaited) {
  refuse_if_forked();
  wait_until_started(awaited);
  if (awaited.current_phase() == command::phase::issued) awaited.assigned_lane->wait(awaited.position);
}

bool check_complete(command& queried) {
  refuse_if_forked();
  if (is_raised(alert::short_of_threads)) worker_pool::get().help();
  const command::phase phase = queried.current_phase();
  return phase == command::phase::issued ? queried.assigned_lane->check_reached(queried.position)
                                         : phase == command::phase::done;
}

command_list<command_ref> unfinished_predecessors(command& queried) {
  refuse_if_forked();
  command_list<command_ref> found = queried.unstarted_predecessors();
  // A bounced download has passed its predecessors on to the command that fetches the data.
  const auto* const copy = found.empty() ? nullptr : std::get_if<copy_action>(&queried.action);
  if (copy != nullptr && copy->bounced_source != nullptr && queried.runs_on_host)
    return unfinished_predecessors(*found.front());
  if (!found.empty()) return found;
  // With its predecessors taken, a command of a lane is being issued this moment.
  if (!queried.runs_on_host) queried.wait_while_held();
  if (queried.current_phase() != command::phase::issued) return found;
  for (const lane_point& point : queried.issued_behind)
    if (command_ref predecessor = point.where->command_at(point.position, queried.queue))
      found.push_back(std::move(predecessor));
  return found;
}

bool is_or_waits_for(command& last, const std::function<bool(const command&)>& is_wanted) {
  std::vector<command_ref> found{&last};  // Kept, so that no address in `seen` is used again.
  std::unordered_set<const command*> seen{&last};
  for (std::size_t next = 0; next < found.size(); ++next) {
    command& each = *found[next];
    if (each.current_phase() != command::phase::held) continue;
    if (is_wanted(each)) return true;
    if (!each.is_linked) continue;
    for (command_ref& predecessor : each.unstarted_predecessors())
      if (seen.insert(predecessor.get()).second) found.push_back(std::move(predecessor));
  }
  return false;
}

const command* own_host_task() { return own_command != nullptr && own_command->is_host_task() ? own_command : nullptr; }

void finish_own_host_task() {
  if (own_host_task() != nullptr) finish(*std::exchange(own_command, nullptr));
}

void finish_ending_host_task() {
  if (is_ending && own_command != nullptr) finish(*std::exchange(own_command, nullptr));
}

}  // namespace sycl::detail
