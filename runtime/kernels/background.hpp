// The threads that compile variants, at a low priority.
#pragma once

#include <functional>

namespace sycl::detail {

/// Jobs must not throw.
void run_in_background(std::function<void()> job);

/// Before any exit handler of a driver, whose compiler a job may be in. Unfinished jobs get a second, for the sake of
/// the next run, and are then left.
void end_background();

/// For a job's calls to a driver: exit waits for them, and once it has begun they are not made.
void unless_exiting(const std::function<void()>& calls);

}  // namespace sycl::detail
