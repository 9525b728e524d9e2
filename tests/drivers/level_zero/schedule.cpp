// Of the commands that no event or barrier holds back, the latest runs first. Workers dawdle, so that there is a
// choice.
#include "schedule.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace test_driver {
namespace {

using namespace std::chrono_literals;

struct schedule {
  std::vector<ze_command_list_handle_t> lists;
  std::condition_variable_any has_work, has_signalled;
  int waiting_hosts = 0;
  bool has_workers = false;
};
auto& shared = *new schedule;

std::list<command>::iterator latest_ready(std::list<command>& pending) {
  auto latest = pending.end();
  for (auto each = pending.begin(); each != pending.end(); ++each) {
    // A barrier waits for the commands before it only if it names no events.
    const bool waits_for_all = each->is_barrier && each->awaited.empty();
    if (waits_for_all ? each == pending.begin() : std::ranges::all_of(each->awaited, &_ze_event_handle_t::is_signalled))
      latest = each;
    if (each->is_barrier) break;
  }
  return latest;
}

void signal(_ze_event_handle_t& event) {
  event.is_signalled = true;
  event.is_promised = false;
  shared.has_signalled.notify_all();
}

bool run_one(cl_command_queue queue, std::unique_lock<std::mutex>& lock) {
  for (auto place = shared.lists.begin(); place != shared.lists.end(); ++place) {
    _ze_command_list_handle_t& list = **place;
    const auto next = list.is_running ? list.pending.end() : latest_ready(list.pending);
    if (next == list.pending.end()) continue;
    std::rotate(place, place + 1, shared.lists.end());  // Lists take turns.

    list.is_running = true;
    const uint64_t start = ticks();
    if (next->run) {
      shared.has_work.notify_one();
      next->run(queue, lock);
      lock.lock();
    }
    if (next->signalled) {
      next->signalled->times = {start, ticks()};
      signal(*next->signalled);
    }
    for (object* used : next->used) --used->users;
    list.pending.erase(next);
    list.is_running = false;
    return true;
  }
  return false;
}

[[noreturn]] void work() {
  std::unique_lock lock(state().mutex);
  const cl_command_queue queue = clCreateCommandQueueWithProperties(state().context, state().device, nullptr, nullptr);
  for (;;) {
    shared.has_work.wait_for(lock, 200us, [] { return shared.waiting_hosts != 0; });
    while (run_one(queue, lock)) {
    }
    shared.has_work.wait(lock);
  }
}

void create_pool(ze_context_handle_t context, const ze_event_pool_desc_t* wanted, uint32_t /*count*/,
                 ze_device_handle_t* /*devices*/, ze_event_pool_handle_t* pool) {
  require_type(wanted, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  *pool = new _ze_event_pool_handle_t(context);
  (*pool)->flags = wanted->flags;
  (*pool)->is_taken.resize(wanted->count);
}

void create_event(ze_event_pool_handle_t pool, const ze_event_desc_t* wanted, ze_event_handle_t* event) {
  require_type(wanted, ZE_STRUCTURE_TYPE_EVENT_DESC);
  require(wanted->index < live(pool).is_taken.size() && !pool->is_taken[wanted->index],
          "an event takes a free place of its pool");
  pool->is_taken[wanted->index] = true;
  *event = new _ze_event_handle_t(pool);
  (*event)->index = wanted->index;
  (*event)->signal_scope = wanted->signal;
}

_ze_event_handle_t& on_host(ze_event_handle_t event) {
  require(live(event).pool().flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, "the host uses only events that it can see",
          ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  return *event;
}

void signal_on_host(ze_event_handle_t event) {
  signal(on_host(event));
  shared.has_work.notify_one();
}

void reset(ze_event_handle_t event) {
  require(on_host(event).users == 0, "an event is not reset while a command signals it or waits for it",
          ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  event->is_signalled = false;
}

void synchronize(ze_event_handle_t event, uint64_t timeout) {
  require(on_host(event).signal_scope & ZE_EVENT_SCOPE_FLAG_HOST, "the host relies only on signals of host scope",
          ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  if (timeout != 0 && !event->is_signalled) {
    ++shared.waiting_hosts;
    ++event->users;
    shared.has_work.notify_all();
    const std::chrono::nanoseconds patience(std::min<uint64_t>(timeout, INT64_MAX / 2));
    shared.has_signalled.wait_for(state().mutex, patience, [&] { return event->is_signalled; });
    --event->users;
    --shared.waiting_hosts;
  }
  succeed_if(event->is_signalled, ZE_RESULT_NOT_READY);
}

void query(ze_event_handle_t event) { synchronize(event, 0); }

void query_times(ze_event_handle_t event, ze_kernel_timestamp_result_t* result) {
  require(live(event).pool().flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, "only events of a timestamp pool have times",
          ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  query(event);
  result->global = result->context = event->times;
}

}  // namespace

void append(ze_command_list_handle_t list, command next, ze_event_handle_t signalled, uint32_t count,
            ze_event_handle_t* awaited) {
  live(list);
  next.awaited.assign(awaited, awaited + count);
  next.signalled = signalled;
  std::erase(next.used, nullptr);
  next.used.insert(next.used.end(), awaited, awaited + count);
  if (signalled) next.used.push_back(signalled);
  for (object* used : next.used) require(live(used).root() == list->root(), "a command uses objects of its context");
  if (signalled) {
    require(!signalled->is_signalled && !signalled->is_promised, "an event is reset before it is signalled again",
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
    signalled->is_promised = true;
  }
  next.used.push_back(list);
  for (object* used : next.used) ++used->users;
  list->pending.push_back(std::move(next));
  shared.has_work.notify_one();
}

}  // namespace test_driver

using namespace test_driver;

_ze_command_list_handle_t::_ze_command_list_handle_t(ze_context_handle_t context, uint32_t group)
    : object(context), group(group) {
  shared.lists.push_back(this);
  if (std::exchange(shared.has_workers, true)) return;
  for (int worker = 0; worker < 2; ++worker) std::thread(work).detach();
}

_ze_command_list_handle_t::~_ze_command_list_handle_t() { std::erase(shared.lists, this); }

TEST_DRIVER_TABLE(EventPool, ze_event_pool_dditable_t) {
  table.pfnCreate = entry<create_pool>;
  table.pfnDestroy = entry<destroy<_ze_event_pool_handle_t>>;
}

TEST_DRIVER_TABLE(Event, ze_event_dditable_t) {
  table.pfnCreate = exclusive_entry<create_event>;
  table.pfnHostSignal = entry<signal_on_host>;
  table.pfnHostReset = entry<reset>;
  table.pfnHostSynchronize = entry<synchronize>;
  table.pfnQueryStatus = entry<query>;
  table.pfnQueryKernelTimestamp = entry<query_times>;
  table.pfnDestroy = entry<destroy<_ze_event_handle_t>>;
}
