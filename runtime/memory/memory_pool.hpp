// A device's allocations. Freed device memory is kept for reuse, as drivers take tens of microseconds for each call.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include <sycl/plugin.h>

namespace sycl::detail {

class executor;

class memory_pool {
 public:
  /// Of every block.
  static constexpr std::size_t alignment = 256;

  explicit memory_pool(executor& device) : device_(device) {}

  /// Null if the memory cannot be had.
  void* allocate(sickle_memory_kind kind, std::size_t size);
  /// Device memory, or errc::memory_allocation.
  void* allocate_or_throw(std::size_t size);
  /// No unfinished command may use the block.
  void deallocate(sickle_memory_kind kind, void* block, std::size_t size) noexcept;

  /// Counts blocks whose deallocate() waits for commands. A failing allocation gives them a moment.
  std::atomic<std::size_t> deferred_blocks{0};

 private:
  std::size_t cache_limit(sickle_memory_kind kind) const;
  std::size_t block_size(sickle_memory_kind kind, std::size_t size) const;
  void* allocate_new(sickle_memory_kind kind, std::size_t size);
  void empty_cache();

  executor& device_;
  std::mutex mutex_;
  std::multimap<std::size_t, void*> cache_;
  std::size_t cached_bytes_ = 0;
};

}  // namespace sycl::detail
