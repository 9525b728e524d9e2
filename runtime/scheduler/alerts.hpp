// Rare states of the whole process. While none holds, each path that must heed them pays one load.
#pragma once

#include <atomic>
#include <cstdint>

namespace sycl::detail {

enum class alert : std::uint32_t {
  failure = 1,          ///< Some command has failed. Raised before that command leaves the held phase.
  short_of_memory = 2,  ///< The reserve of host memory is spent.
  exiting = 4,
  draining = 8,          ///< An exit handler is waiting for work to run out.
  forked = 16,           ///< This is a child of a process that had used SYCL.
  short_of_threads = 32  ///< A worker could not be started, so threads that wait run the workers' tasks.
};

inline std::atomic<std::uint32_t> raised_alerts{0};

inline bool is_any_alert_raised() { return raised_alerts.load(std::memory_order_relaxed) != 0; }
inline bool is_raised(alert which) {
  return (raised_alerts.load(std::memory_order_relaxed) & static_cast<std::uint32_t>(which)) != 0;
}
inline void raise_alert(alert which) { raised_alerts |= static_cast<std::uint32_t>(which); }
inline void lower_alert(alert which) { raised_alerts &= ~static_cast<std::uint32_t>(which); }

}  // namespace sycl::detail
