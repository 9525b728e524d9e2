// A device's allocations. Freed device and pinned memory is kept for reuse, as drivers take long over each call.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include <sycl/plugin.h>

#include "runtime/memory/block_cache.hpp"

namespace sycl::detail {

class executor;

class memory_pool {
 public:
  /// Of every block.
  static constexpr std::size_t alignment = 256;

  explicit memory_pool(executor& device);

  /// Null if the memory cannot be had. On a full device it may wait, so the caller holds no lane's or buffer's lock.
  void* allocate(sickle_memory_kind kind, std::size_t size);
  /// Device memory, or errc::memory_allocation.
  void* allocate_or_throw(std::size_t size);
  /// No unfinished command may use the block.
  void deallocate(sickle_memory_kind kind, void* block, std::size_t size) noexcept;

  /// Gives all that it keeps back to the driver.
  void empty_cache();
  /// Device memory that it keeps, and that the driver counts as in use.
  std::size_t cached_bytes();

  /// Counts blocks whose deallocate() waits for commands. A failing allocation waits for them.
  std::atomic<std::size_t> deferred_blocks{0};
  /// Until memory is too tight for it, no block starts where another ends, so a pointer tells which it belongs to.
  static inline std::atomic<bool> blocks_may_touch{false};

 private:
  std::size_t block_size(sickle_memory_kind kind, std::size_t size) const;
  void* allocate_new(sickle_memory_kind kind, std::size_t size);
  void release(sickle_memory_kind kind, void* block) noexcept;
  void trim(sickle_memory_kind kind, std::size_t kept_bytes) noexcept;

  executor& device_;
  std::mutex mutex_;
  std::array<block_cache, 3> caches_;  ///< By kind.
};

}  // namespace sycl::detail
