// Moves commands through the DAG: from held, to a lane or a worker, to complete.
#pragma once

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Starts the command, now or when its predecessors allow. Never waits.
void schedule(const command_ref& next) noexcept;

/// The runtime's own work for a worker, to be scheduled.
command_ref make_chore(command_list<command_ref> predecessors, std::function<void()> work);
/// Runs `work` on a worker once the commands are complete, or here and now if there are none.
void run_after(command_list<command_ref> commands, std::function<void()> work);

/// For a command that is never scheduled, because the thread that needs it would only be waiting anyway.
/// This waits for its predecessors; `finish` then lets its dependents go.
void wait_for_predecessors(command& next);
void finish(command& complete) noexcept;
/// Both, with its action between them.
void run_here(command& next);

/// Waits until the command is on a lane or done.
void wait_until_started(command& awaited);
/// Waits for the command, and for nothing that came after it.
void wait_for(command& awaited);
/// Asks the device, without waiting.
bool check_complete(command& queried);

/// The commands that it still waits for, directly.
command_list<command_ref> unfinished_predecessors(command& queried);

/// Whether the command, or one that holds it up however indirectly, is held and wanted.
bool is_or_waits_for(command& last, const std::function<bool(const command&)>& is_wanted);

/// The unfinished host task that this thread is running, or null.
const command* own_host_task();
/// Lets that task's dependents go, before it has returned.
void finish_own_host_task();
/// A host task counts as running until its closure is destroyed. A destructor in that closure calls this before it
/// waits for something that may depend on the task.
void finish_ending_host_task();

}  // namespace sycl::detail
