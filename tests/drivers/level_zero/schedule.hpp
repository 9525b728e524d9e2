// Events, and the commands that wait in lists until a worker runs them.
#pragma once

#include <functional>
#include <list>

#include "driver.hpp"

struct _ze_event_pool_handle_t : test_driver::object {
  using object::object;
  ze_event_pool_flags_t flags = 0;
  std::vector<bool> is_taken;
};

struct _ze_event_handle_t : test_driver::object {
  using object::object;
  ~_ze_event_handle_t() override { pool().is_taken[index] = false; }
  _ze_event_pool_handle_t& pool() const { return static_cast<_ze_event_pool_handle_t&>(*parent); }

  uint32_t index = 0;
  ze_event_scope_flags_t signal_scope = 0;
  bool is_signalled = false;
  bool is_promised = false;  ///< To an unfinished command.
  ze_kernel_timestamp_data_t times{};
};

namespace test_driver {

struct command {
  /// Is called with the mutex locked, and unlocks it for the work itself. Null where there is none.
  std::function<void(cl_command_queue queue, std::unique_lock<std::mutex>& lock)> run{};
  std::vector<object*> used{};
  bool is_barrier = false;
  std::vector<ze_event_handle_t> awaited{};
  ze_event_handle_t signalled = nullptr;
};

/// Checks the command's events, and queues it.
void append(ze_command_list_handle_t list, command next, ze_event_handle_t signalled, uint32_t count,
            ze_event_handle_t* awaited);

}  // namespace test_driver

struct _ze_command_list_handle_t : test_driver::object {
  explicit _ze_command_list_handle_t(ze_context_handle_t context, uint32_t group);
  ~_ze_command_list_handle_t() override;

  const uint32_t group;
  std::list<test_driver::command> pending;
  bool is_running = false;
};
