// A child of fork has none of the runtime's threads, may find any lock taken, and cannot use its parent's drivers.
// So calls there throw, and destructors leave what they own alone.
#pragma once

#include "runtime/scheduler/alerts.hpp"

namespace sycl::detail {

/// From now on, children are refused.
void watch_for_fork();

[[noreturn]] void fail_after_fork();

inline void refuse_if_forked() {
  if (is_raised(alert::forked)) [[unlikely]]
    fail_after_fork();
}

}  // namespace sycl::detail
