// The loss of a device. Once a wait on it has failed, nobody can tell which commands ran, so none is trusted again.
#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// The latest kernels of one lane, to be named if the device is lost. Any thread may read it.
class flight_record {
 public:
  void note(sequence position, const command& issued) {
    const auto* const launch = std::get_if<launch_action>(&issued.action);
    kernels_[position % length].store(launch != nullptr ? launch->kernel : nullptr, std::memory_order_release);
  }
  /// Whether the command at this position was not known to be complete when the device was lost.
  bool is_void(sequence position) const { return position >= first_void_.load(std::memory_order_acquire); }

 private:
  friend class device_health;
  static constexpr std::size_t length = 1024;

  std::atomic<sequence> first_void_{~sequence{0}};
  std::array<std::atomic<const loaded_kernel*>, length> kernels_{};
};

class device_health {
 public:
  /// Null while the device works.
  std::exception_ptr loss() const { return is_lost_.load(std::memory_order_acquire) ? loss_ : nullptr; }
  /// Only the first call counts. It comes before any lane takes the failure for progress.
  void lose(executor& device, const std::string& reason);

 private:
  std::mutex mutex_;
  std::exception_ptr loss_;
  std::atomic<bool> is_lost_{false};
};

}  // namespace sycl::detail
