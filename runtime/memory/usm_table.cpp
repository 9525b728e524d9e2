#include "runtime/memory/usm_table.hpp"

#include <shared_mutex>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/memory/shared_results.hpp"
#include "runtime/scheduler/fork.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl::detail {
namespace {

struct usm_table {
  std::shared_mutex mutex;
  std::map<std::uintptr_t, usm_allocation, std::greater<>> by_address;

  static usm_table& get() {
    static auto* const instance = new usm_table;
    return *instance;
  }
};

/// The allocation, and how far into it `address` lies.
std::optional<std::pair<usm_allocation, std::size_t>> locate(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  usm_table& table = usm_table::get();
  const std::shared_lock lock{table.mutex};
  const auto found = table.by_address.lower_bound(number);
  if (found == table.by_address.end() || number - found->first >= found->second.size) return std::nullopt;
  return {{found->second, number - found->first}};
}

}  // namespace

void* usm_allocate(executor& device, sickle_memory_kind kind, std::size_t size, std::size_t alignment) {
  refuse_if_forked();
  observed_call call{call_kind::allocate, nullptr, size};
  const bool has_own_page = shared_results::get().wants(device, kind, size);
  if (has_own_page) alignment = std::max(alignment, shared_results::page_size);
  const std::size_t padding = alignment > memory_pool::alignment ? alignment - memory_pool::alignment : 0;
  std::size_t block_size = 0;
  if (__builtin_add_overflow(has_own_page ? shared_results::page_size : size, padding, &block_size) ||
      block_size > PTRDIFF_MAX)
    return nullptr;
  void* const block = device.memory().allocate(kind, block_size);
  if (block == nullptr) return nullptr;

  const std::uintptr_t address = (reinterpret_cast<std::uintptr_t>(block) + alignment - 1) & ~(alignment - 1);
  if (has_own_page) shared_results::get().add(device, reinterpret_cast<void*>(address));
  usm_table& table = usm_table::get();
  const std::scoped_lock lock{table.mutex};
  table.by_address.emplace(address, usm_allocation{&device, kind, block, block_size, size});
  call.subject = reinterpret_cast<void*>(address);
  call.memory = kind;
  return reinterpret_cast<void*>(address);
}

void usm_free(void* address) {
  if (is_raised(alert::forked)) return;  // Destructors call this.
  const observed_call call{call_kind::free, address};
  usm_table& table = usm_table::get();
  std::unique_lock lock{table.mutex};
  const auto entry = table.by_address.extract(reinterpret_cast<std::uintptr_t>(address));
  lock.unlock();
  if (entry.empty())
    fail(errc::invalid, "sycl::free: {} is not the start of a USM allocation, or is already freed", address);

  const usm_allocation freed = entry.mapped();
  if (freed.kind == SICKLE_MEMORY_SHARED) shared_results::get().remove(address);
  ++freed.device->memory().deferred_blocks;
  run_after(freed.device->owner().unfinished_work(), [freed] {
    freed.device->memory().deallocate(freed.kind, freed.block, freed.block_size);
    --freed.device->memory().deferred_blocks;
  });
}

std::optional<usm_allocation> find_usm(const void* address) {
  const auto found = locate(address);
  return found ? std::optional{found->first} : std::nullopt;
}

sickle_memory_kind memory_kind_for(const executor& device, const void* address, std::size_t size) {
  if (address == nullptr) fail(errc::invalid, "a memory operation on {} bytes was given a null pointer", size);
  const auto found = locate(address);
  if (!found) return SICKLE_MEMORY_PAGEABLE;
  const auto& [allocation, offset] = *found;
  if (size > allocation.size - offset) {
    if (active_observer != nullptr) active_observer->overran(address, size);
    fail(errc::invalid, "a memory operation on {} bytes at offset {} overruns a USM allocation of {} bytes", size,
         offset, allocation.size);
  }

  if (&allocation.device->owner() == &device.owner()) return allocation.kind;
  if (allocation.kind != SICKLE_MEMORY_DEVICE || allocation.device->device().can(SICKLE_HAS_SYSTEM_MEMORY))
    return SICKLE_MEMORY_PAGEABLE;
  fail(errc::invalid, "a queue of {} was given device memory of {} from another context", device.device().label(),
       allocation.device->device().label());
}

}  // namespace sycl::detail
