// Pretend GPUs that do as little as <sycl/plugin.h> allows: commands run late, and lanes advance in any order that
// their waits permit. Where the runtime breaks a rule of that header, the process aborts.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include <sycl/plugin.h>

#include "simulation.hpp"

struct sickle_device_t {
  std::uint32_t platform;
  std::size_t block_count = 0;
  bool is_lost = false;
};

struct sickle_context_t {};

namespace simulation {

struct lane_point {
  sickle_lane lane;
  std::uint64_t position;
};

struct operation {
  std::function<void()> run;
  std::optional<lane_point> awaited;
};

}  // namespace simulation

struct sickle_lane_t {
  sickle_context context;
  sickle_device device;
  std::deque<simulation::operation> pending;
  std::uint64_t done = 0;

  simulation::lane_point end() { return {this, done + pending.size()}; }
};

namespace simulation {

void require(bool holds, const char* rule);
inline bool is_reached(lane_point point) { return point.lane->done >= point.position; }

/// All of it needs `mutex`.
class machine {
 public:
  static machine& get();

  sickle_lane add_lane(sickle_context context, sickle_device device);
  void queue(sickle_lane lane, operation next);
  void run_until(lane_point goal);
  /// Often nothing.
  void run_a_little();

  void* allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, std::uint64_t size);
  void deallocate(sickle_device device, sickle_memory_kind kind, void* pointer);
  /// Whether the bytes are memory of that kind for the context, at this moment.
  bool is_memory(sickle_context context, sickle_memory_kind kind, const void* pointer, std::uint64_t size) const;

  /// Throws if the call is the one to fail, or if its device is lost. `device` may be null.
  void admit(const char* function, sickle_device device);

  std::mutex mutex;
  std::array<sickle_device_t, 3> devices{{{0}, {0}, {1}}};
  std::size_t block_limit = no_limit;
  std::uint64_t batch_count = 0;

  struct fault_plan {
    std::string_view function;  ///< Empty for any.
    std::uint64_t calls_before;
    fault kind;
  };
  std::optional<fault_plan> plan;
  const char* failed_function = nullptr;

 private:
  struct block {
    sickle_context context;
    sickle_device device;
    sickle_memory_kind kind;
    std::uint64_t size;
  };

  bool run_any();
  void lose(sickle_device device);

  std::minstd_rand random_{std::random_device{}()};
  std::deque<sickle_lane_t> lanes_;
  std::map<const std::byte*, block, std::greater<>> blocks_;
};

}  // namespace simulation
