// What happens to unfinished work when the process exits, or a library is unloaded.
#pragma once

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Call after a driver has registered exit handlers of its own. Ours then runs first: it finishes all work that can
/// finish, and brings home the data of buffers that static destructors will write back.
void drain_before_drivers_exit();

/// Holds back a thread that submits while another exits, so that the work runs out.
void yield_to_exit();

/// Before a destructor waits for these commands at exit, or inside a host task. Returns false if that would never end.
bool can_wait_in_destructor(const command_list<command_ref>& commands);

}  // namespace sycl::detail
