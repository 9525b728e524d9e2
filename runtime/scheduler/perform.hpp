// Carries out a command's action, through the plugin or on the host.
#pragma once

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Queues the action. The caller holds the lane's lock.
void perform_on_lane(command& next, lane& chosen);
/// Runs the action to its end.
void perform_on_host(command& next);

/// Gives the command a copy to make, and decides whether a lane can take it without blocking.
void set_copy(command& next, copy_action copies);

}  // namespace sycl::detail
