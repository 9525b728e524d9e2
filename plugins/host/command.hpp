// Commands as they lie in a lane's queue. Each is a number of independent units, which any threads may run.
#pragma once

#include <atomic>

#include "common/driver.hpp"
#include "host/work_group.hpp"

struct sickle_kernel_t {
  explicit sickle_kernel_t(sickle_host_entry entry) : entry(entry) {}

  const sickle_host_entry entry;
  /// The group count of the last launch that was shared out, if it ended before help could have arrived; else 0.
  std::atomic<uint64_t> brief_group_count = 0;
};

namespace sickle::plugin {

class timeline;

/// Reached once `position` commands of the lane are done.
struct timeline_point {
  timeline* lane = nullptr;
  uint64_t position = 0;
};

enum class command_kind : uint8_t { nothing, launch, copy, fill, await };

struct command {
  command_kind kind;
  uint32_t size;     ///< Up to the next command.
  time_span* times;  ///< Null unless its mark is timed.
};

/// The closure follows.
struct launch_command : command {
  sickle_kernel kernel;
  const void* closure;
  group_grid grid;
};

struct copy_command : command {
  sickle_copy copy;
};

struct fill_command : command {
  sickle_fill fill;
};

struct await_command : command {
  timeline_point point;
};

uint64_t count_units(const command& what);
/// A kernel that throws ends the program, on whichever thread it runs.
void run_units(const command& what, uint64_t begin, uint64_t end) noexcept;

}  // namespace sickle::plugin
