// The live USM allocations of the process.
#pragma once

#include <optional>

#include "runtime/scheduler/backend_context.hpp"

namespace sycl::detail {

struct usm_allocation {
  executor* device;
  sickle_memory_kind kind;
  void* block;  ///< Before any padding for alignment.
  std::size_t block_size;
  std::size_t size;
};

/// Null if the memory cannot be had. `alignment` is a power of two.
void* usm_allocate(executor& device, sickle_memory_kind kind, std::size_t size, std::size_t alignment);
/// The memory is reused only after the work that was unfinished at the call.
void usm_free(void* address);
/// The allocation that holds the byte at `address`.
std::optional<usm_allocation> find_usm(const void* address);

/// What `size` bytes at `address` are to the device's plugin. Throws if they overrun an allocation or are out of reach.
sickle_memory_kind memory_kind_for(const executor& device, const void* address, std::size_t size);

}  // namespace sycl::detail
