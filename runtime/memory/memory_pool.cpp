#include "runtime/memory/memory_pool.hpp"

#include <bit>

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl::detail {

/// Small enough that other libraries in the process hardly miss it.
std::size_t memory_pool::cache_limit(sickle_memory_kind kind) const {
  if (kind != SICKLE_MEMORY_DEVICE || device_.device().can(SICKLE_HAS_SYSTEM_MEMORY)) return 0;
  return device_.info().global_memory_size / 32;
}

/// Sizes that may be cached are rounded up by at most an eighth, so that near misses are reused too.
std::size_t memory_pool::block_size(sickle_memory_kind kind, std::size_t size) const {
  if (size > cache_limit(kind)) return size;
  const std::size_t step = std::max(std::bit_floor(size) / 8, alignment);
  return (size + step - 1) / step * step;
}

void* memory_pool::allocate_new(sickle_memory_kind kind, std::size_t size) {
  void* block = nullptr;
  const plugin& backend = device_.backend();
  const sickle_status status =
      backend->allocate(device_.context(), device_.device().handle, kind, size, alignment, &block);
  if (status == SICKLE_OUT_OF_MEMORY) return nullptr;
  backend.check(status, "allocate memory");
  return block;
}

void* memory_pool::allocate(sickle_memory_kind kind, std::size_t size) {
  if (kind == SICKLE_MEMORY_DEVICE && size > device_.info().max_allocation_size) return nullptr;
  size = block_size(kind, size);
  if (size <= cache_limit(kind)) {
    const std::scoped_lock lock{mutex_};
    if (const auto found = cache_.find(size); found != cache_.end()) {
      cached_bytes_ -= size;
      return cache_.extract(found).mapped();
    }
  }
  if (void* const block = allocate_new(kind, size)) return block;

  // A free may be waiting for work that only this thread can let go, so the patience is bounded.
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  while (deferred_blocks != 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(200us);
  empty_cache();
  return allocate_new(kind, size);
}

void* memory_pool::allocate_or_throw(std::size_t size) {
  if (void* const block = allocate(SICKLE_MEMORY_DEVICE, size)) return block;
  fail(errc::memory_allocation, "cannot allocate {} bytes on {}, which has {} in all", size, device_.device().label(),
       device_.info().global_memory_size);
}

void memory_pool::deallocate(sickle_memory_kind kind, void* block, std::size_t size) noexcept {
  size = block_size(kind, size);
  if (size <= cache_limit(kind)) {
    const std::scoped_lock lock{mutex_};
    if (cached_bytes_ + size <= cache_limit(kind)) {
      cache_.emplace(size, block);
      cached_bytes_ += size;
      return;
    }
  }
  // This fails only once the driver or the context is gone, and the memory with it.
  device_.backend()->deallocate(device_.context(), device_.device().handle, kind, block);
}

void memory_pool::empty_cache() {
  std::unique_lock lock{mutex_};
  const auto cached = std::exchange(cache_, {});
  cached_bytes_ = 0;
  lock.unlock();
  for (const auto& [size, block] : cached)
    device_.backend()->deallocate(device_.context(), device_.device().handle, SICKLE_MEMORY_DEVICE, block);
}

}  // namespace sycl::detail
