// Describes the scheduler's commands to the observer. Only for when there is one.
#pragma once

#include "runtime/diagnostics/observer.hpp"
#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Numbers a command that is not scheduled yet, and has it timed if the observer wants that.
[[gnu::cold]] void observe_submission(command& next, std::span<const observed_access> accesses, queue_order barrier);
[[gnu::cold]] void observe_transfer(command& next, const void* buffer, std::size_t begin, std::size_t end);
[[gnu::cold]] void observe_host_access(const void* buffer, const buffer_access& access);

[[gnu::cold]] void observe_start(const command& next, bool on_host);
[[gnu::cold]] void observe_end_on_host(const command& complete);
[[gnu::cold]] void observe_end_on_lane(const command& complete);

}  // namespace sycl::detail
