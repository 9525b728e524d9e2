#include "runtime/memory/memory_pool.hpp"

#include <bit>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/optimizations.hpp"
#include "runtime/memory/memory_pressure.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl::detail {
namespace {

/// Small enough that other libraries in the process hardly miss it. A used block of shared memory is not kept, as it
/// would have to migrate before the host could fill it.
std::size_t cache_limit(const executor& device, sickle_memory_kind kind) {
  if (device.device().can(SICKLE_HAS_SYSTEM_MEMORY) || !is_enabled(optimization::pool)) return 0;
  const std::size_t share = device.info().global_memory_size / 32;
  constexpr std::size_t max_pinned = 256 << 20;
  return kind == SICKLE_MEMORY_DEVICE ? share : kind == SICKLE_MEMORY_HOST ? std::min(share, max_pinned) : 0;
}

}  // namespace

memory_pool::memory_pool(executor& device)
    : device_(device),
      caches_{block_cache{cache_limit(device, SICKLE_MEMORY_DEVICE)},
              block_cache{cache_limit(device, SICKLE_MEMORY_HOST)},
              block_cache{cache_limit(device, SICKLE_MEMORY_SHARED)}} {}

/// Sizes that may be cached are rounded up by at most an eighth, so that near misses are reused too.
std::size_t memory_pool::block_size(sickle_memory_kind kind, std::size_t size) const {
  if (size > caches_[kind].limit()) return size;
  const std::size_t step = std::clamp<std::size_t>(std::bit_floor(size) / 8, alignment, 2 << 20);
  return (size + step - 1) / step * step;
}

void* memory_pool::allocate_new(sickle_memory_kind kind, std::size_t size) {
  void* block = nullptr;
  const plugin& backend = device_.backend();
  const auto ask_for = [&](std::size_t bytes) {
    return backend->allocate(device_.context(), device_.device().handle, kind, bytes, alignment, &block);
  };
  const bool needs_gap = size % alignment == 0 && is_enabled(optimization::specialization);
  sickle_status status = SICKLE_OUT_OF_MEMORY;
  if (needs_gap && size < device_.info().max_allocation_size) status = ask_for(size + 1);
  if (status == SICKLE_OUT_OF_MEMORY) {
    status = ask_for(size);
    if (needs_gap && status == SICKLE_OK) blocks_may_touch = true;
  }
  if (status == SICKLE_OUT_OF_MEMORY) return nullptr;
  backend.check(status, "allocate memory");
  return block;
}

void* memory_pool::allocate(sickle_memory_kind kind, std::size_t size) {
  if (kind == SICKLE_MEMORY_DEVICE && size > device_.info().max_allocation_size) return nullptr;
  size = block_size(kind, size);
  if (size <= caches_[kind].limit()) {
    const std::scoped_lock lock{mutex_};
    if (void* const block = caches_[kind].take(size)) return block;
  }
  if (void* const block = allocate_new(kind, size)) return block;
  for (memory_pressure pressure{device_, kind}; pressure.relieve();)
    if (void* const block = allocate_new(kind, size)) return block;
  return nullptr;
}

void* memory_pool::allocate_or_throw(std::size_t size) {
  if (void* const block = allocate(SICKLE_MEMORY_DEVICE, size)) return block;
  fail(errc::memory_allocation, "cannot allocate {} bytes on {}, which has {} in all", size, device_.device().label(),
       device_.info().global_memory_size);
}

void memory_pool::deallocate(sickle_memory_kind kind, void* block, std::size_t size) noexcept {
  size = block_size(kind, size);
  block_cache& cache = caches_[kind];
  if (size > cache.limit()) return release(kind, block);
  try {
    const std::scoped_lock lock{mutex_};
    cache.add(block, size);
    if (cache.bytes() <= cache.limit()) return;
  } catch (const std::exception&) {
    release(kind, block);
  }
  trim(kind, cache.limit());
}

/// This fails only once the driver or the context is gone, and the memory with it.
void memory_pool::release(sickle_memory_kind kind, void* block) noexcept {
  device_.backend()->deallocate(device_.context(), device_.device().handle, kind, block);
}

void memory_pool::trim(sickle_memory_kind kind, std::size_t kept_bytes) noexcept {
  const auto evict = [&] {
    const std::scoped_lock lock{mutex_};
    return caches_[kind].evict_beyond(kept_bytes);
  };
  while (void* const block = evict()) release(kind, block);
}

void memory_pool::empty_cache() {
  for (sickle_memory_kind kind = 0; kind < caches_.size(); ++kind) trim(kind, 0);
}

std::size_t memory_pool::cached_bytes() {
  const std::scoped_lock lock{mutex_};
  return caches_[SICKLE_MEMORY_DEVICE].bytes();
}

}  // namespace sycl::detail
