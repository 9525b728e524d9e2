#include "runtime/scheduler/shutdown.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include <sycl/handler.hpp>

#include "runtime/kernels/background.hpp"
#include "runtime/memory/resident_buffers.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {
namespace {

using namespace std::chrono_literals;

std::atomic<std::uint64_t> draining_since{0};

std::uint64_t finish_all_lanes() {
  std::uint64_t issued = 0;
  for (backend_context* context : backend_context::all()) issued += context->finish_lanes();
  return issued;
}

/// Workers feed lanes and lanes feed workers, so both must stand still for a whole round. Commands behind a live host
/// accessor occupy neither, and are left.
void drain() {
  draining_since = timestamp();
  raise_alert(alert::draining);
  for (std::uint64_t before = -1, started = 0; started != before;) {
    before = std::exchange(started, worker_pool::get().wait_until_idle());
    started += finish_all_lanes();
  }
  lower_alert(alert::draining);
}

void at_exit() {
  if (is_raised(alert::forked)) return;
  raise_alert(alert::exiting);
  finish_own_host_task();  // If it called exit, it will never return.
  resident_buffers::get().bring_all_home();
  drain();
  end_background();
}

/// A driver that compiles on its own thread, as PoCL does, goes on registering exit handlers after ours. Only the main
/// thread's thread-local destructors are sure to run before them all.
[[gnu::constructor]] void finish_lanes_when_main_returns() {
  struct finisher {
    ~finisher() {
      raise_alert(alert::exiting);
      if (is_raised(alert::forked)) return;
      finish_all_lanes();
      end_background();
    }
  };
  if (syscall(SYS_gettid) == getpid()) {
    thread_local const finisher of_main_thread;
  }
}

const void* library_of(const void* address) {
  Dl_info library{};
  return address != nullptr && dladdr(address, &library) != 0 ? library.dli_fbase : nullptr;
}

void for_each_queue(const std::function<void(queue_state&)>& visit) {
  for (backend_context* context : backend_context::all()) context->for_each_queue(visit);
}

}  // namespace

void drain_before_drivers_exit() { std::atexit(at_exit); }

/// Each pause is as long as the drain so far. A host task that waits for this thread therefore still ends.
void yield_to_exit() {
  if (worker_pool::is_worker()) return;
  const std::uint64_t end = 2 * timestamp() - draining_since + std::chrono::nanoseconds{10ms}.count();
  while (is_raised(alert::draining) && timestamp() < end) std::this_thread::sleep_for(1ms);
}

bool can_wait_in_destructor(const command_list<command_ref>& commands) {
  const auto any_waits_for = [&](auto is_wanted) {
    return std::ranges::any_of(commands, [&](const command_ref& each) { return is_or_waits_for(*each, is_wanted); });
  };
  if (const command* const task = own_host_task();
      task != nullptr && any_waits_for([&](const command& held) { return &held == task; }))
    finish_own_host_task();
  if (!is_raised(alert::exiting)) return true;

  // exit destroys no local host accessor. Another thread's may be about to end, though.
  const auto is_blocked = [&] { return any_waits_for([](const command& held) { return held.is_host_access(); }); };
  if (is_blocked()) drain();
  for (const auto deadline = std::chrono::steady_clock::now() + 1s; is_blocked(); std::this_thread::sleep_for(1ms))
    if (std::chrono::steady_clock::now() > deadline) return false;
  return true;
}

unload_guard::~unload_guard() {
  if (is_raised(alert::exiting) || is_raised(alert::forked)) return;
  const void* const library = library_of(this);
  for (bool may_have_more = true; std::exchange(may_have_more, false);) {
    command_list<command_ref> all, ours;
    for_each_queue([&](queue_state& queue) { queue.add_all_held(all); });
    std::ranges::copy_if(all, std::back_inserter(ours), [&](const command_ref& held) {
      return held->function.was_made() && library_of(held->function.origin()) == library;
    });
    can_wait_in_destructor(ours);
    for (const command_ref& held : ours) held->wait_while_held();
    may_have_more = !ours.empty();
  }
  finish_all_lanes();

  // A queue lasts as long as an event or a buffer remembers one of its commands. A worker may be destroying one.
  std::vector<async_handler> handlers;
  const auto is_ours = [&](const async_handler& handler) { return library_of(&handler.target_type()) == library; };
  for_each_queue([&](queue_state& queue) { queue.take_handlers(is_ours, handlers); });
  worker_pool::get().wait_for_ending_tasks();
}

}  // namespace sycl::detail
