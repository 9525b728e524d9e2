// A command whose function queues the vendor's own work on a lane.
#pragma once

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Null if the backend has none. The function then runs as a host task.
const sickle_native_command_extension* native_command_table(const executor& device);

/// Calls the function of a native_action, while the lane takes no other command.
void perform_native(command& next, lane& chosen);

}  // namespace sycl::detail
