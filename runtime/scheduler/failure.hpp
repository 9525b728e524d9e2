// What a command's failure means for the commands after it.
// Errors follow every edge, so that waiting on a later command delivers them. Loss follows only the flow of buffers'
// data: a command whose input is lost does not run, and so its output is lost too.
#pragma once

#include <exception>

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Makes it an asynchronous error of the command's queue.
void report_failure(command& failed, const std::exception_ptr& error);

/// Why the output of a command is void. Null if it is sound, or still held.
std::exception_ptr loss_of(const command& producer);

/// These two take a predecessor that is no longer held.
void inherit_errors(command& next, const command& predecessor);
void inherit_data(command& next, const command& source);

/// Before a command starts: learns from all its predecessors, and takes its action away if it must not run.
void heed_failures(command& next);

/// For a host access that has waited: throws if its data is in doubt.
void refuse_doubted_data(const command& holder);

}  // namespace sycl::detail
