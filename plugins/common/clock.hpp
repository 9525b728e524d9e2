// The clock of mark_times.
#pragma once

#include <cstdint>
#include <ctime>

namespace sickle::plugin {

inline uint64_t monotonic_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return uint64_t(now.tv_sec) * 1'000'000'000 + uint64_t(now.tv_nsec);
}

}  // namespace sickle::plugin
