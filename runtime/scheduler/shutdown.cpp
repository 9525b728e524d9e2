#include "runtime/scheduler/shutdown.hpp"

#include <unistd.h>

#include <cstdlib>

#include "runtime/memory/buffer_storage.hpp"
#include "runtime/scheduler/backend_context.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {
namespace {

/// Workers feed lanes and lanes feed workers, so both must stand still for a whole round. Commands behind a live host
/// accessor occupy neither, and are left.
void drain() {
  for (std::uint64_t before = -1, started = 0; started != before;) {
    before = std::exchange(started, worker_pool::get().wait_until_idle());
    for (backend_context* context : backend_context::all()) started += context->finish_lanes();
  }
}

void at_exit() {
  buffer_storage::bring_all_home();
  drain();
}

/// A driver that compiles on its own thread, as PoCL does, goes on registering exit handlers after ours. Only the main
/// thread's thread-local destructors are sure to run before them all.
[[gnu::constructor]] void finish_lanes_when_main_returns() {
  struct finisher {
    ~finisher() {
      for (backend_context* context : backend_context::all()) context->finish_lanes();
    }
  };
  if (gettid() == getpid()) {
    thread_local const finisher of_main_thread;
  }
}

}  // namespace

void drain_before_drivers_exit() { std::atexit(at_exit); }

}  // namespace sycl::detail
