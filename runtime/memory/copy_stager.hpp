// Moves large copies of the program's ordinary memory through pinned chunks, on several threads. A driver does it on
// one.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include <boost/container/static_vector.hpp>

#include <sycl/plugin.h>

namespace sycl::detail {

class executor;

class copy_stager {
 public:
  explicit copy_stager(executor& device) : device_(device) {}

  /// Runs the copy to its end, on a lane that nothing else uses. Returns false, having done nothing, where the driver
  /// would be as fast.
  bool try_copy(sickle_lane native, const sickle_copy& region);

 private:
  /// Enough to fill a PCIe 5 link, at the 4 GB/s that one server core copies.
  static constexpr std::size_t max_threads = 12;

  /// One thread's: it fills or empties one chunk while the device works on the other.
  struct stage {
    std::byte* chunks = nullptr;
    std::array<sickle_mark, 2> marks{};
  };
  class transfer;

  bool take(stage& taken);
  void give_back(const stage& taken);
  bool make(stage& made);

  executor& device_;
  std::atomic<std::size_t> bytes_seen_{0};
  std::mutex mutex_;
  std::size_t stage_count_ = 0;
  boost::container::static_vector<stage, max_threads> idle_stages_;
};

}  // namespace sycl::detail
