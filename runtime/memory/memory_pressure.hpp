// Makes room on a full device.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Lives for one allocation that has failed. The caller holds no lane's or buffer's lock.
class memory_pressure {
 public:
  memory_pressure(executor& device, sickle_memory_kind kind);

  /// Takes the cheapest step that may help: trims the pools, moves an idle buffer to the host, or waits for one to
  /// fall idle. Returns false when none is left.
  bool relieve();

 private:
  bool wait_for_work();

  executor& device_;
  const bool evicts_;
  std::vector<executor*> sharers_;  ///< The device in every context.
  /// Taken once between evictions, so that other threads' new work cannot keep this one waiting.
  std::optional<std::vector<command_ref>> awaited_;
  std::chrono::steady_clock::time_point deadline_;
  bool has_trimmed_ = false;
  bool is_last_try_ = false;
};

}  // namespace sycl::detail
