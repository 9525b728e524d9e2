// What happens to unfinished work when the process exits.
#pragma once

namespace sycl::detail {

/// Call after a driver has registered exit handlers of its own. Ours then runs first: it finishes all work that can
/// finish, and brings home the data of buffers that static destructors will write back.
void drain_before_drivers_exit();

}  // namespace sycl::detail
