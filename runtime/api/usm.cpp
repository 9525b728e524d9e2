// The USM functions.
#include <bit>

#include <sycl/usm.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/memory/usm_table.hpp"

namespace sycl {

using detail::state_access;

namespace {

/// Contexts of the same devices share their allocations.
std::optional<detail::usm_allocation> find_in(const void* address, const context& owner) {
  const auto found = detail::find_usm(address);
  return found && &found->device->owner() == &state_access::of(owner)->backend ? found : std::nullopt;
}

}  // namespace

void* detail::allocate_usm(std::size_t alignment, std::size_t count, std::size_t element_size,
                           std::size_t element_alignment, const device* target, const context& owner, usm::alloc kind) {
  const context_state& context = *state_access::of(owner);
  const device_state* device = target != nullptr ? state_access::of(*target) : nullptr;
  if (kind == usm::alloc::host && (device == nullptr || !context.contains(*device))) device = context.devices.front();
  if (!context.contains(*device))
    fail(errc::invalid, "cannot allocate on {} in a context that does not hold it", device->label());

  if (kind == usm::alloc::host && !device->has(aspect::usm_host_allocations))
    fail(errc::feature_not_supported, "{} does not have aspect::usm_host_allocations", device->label());
  if (kind == usm::alloc::shared && !device->has(aspect::usm_shared_allocations))
    fail(errc::feature_not_supported, "{} does not have aspect::usm_shared_allocations", device->label());

  std::size_t size = 0;
  if (kind == usm::alloc::unknown || __builtin_mul_overflow(count, element_size, &size) || size == 0) return nullptr;
  if (alignment != 0 && !std::has_single_bit(alignment)) return nullptr;
  const sickle_memory_kind memory = kind == usm::alloc::device ? SICKLE_MEMORY_DEVICE
                                    : kind == usm::alloc::host ? SICKLE_MEMORY_HOST
                                                               : SICKLE_MEMORY_SHARED;
  return usm_allocate(context.backend.executor_for(*device), memory, size, std::max(alignment, element_alignment));
}

void free(void* address, const context& /*owner*/) {
  if (address != nullptr) detail::usm_free(address);
}

void free(void* address, const queue& owner) { free(address, owner.get_context()); }

usm::alloc get_pointer_type(const void* address, const context& owner) {
  const auto found = find_in(address, owner);
  if (!found) return usm::alloc::unknown;
  return found->kind == SICKLE_MEMORY_DEVICE ? usm::alloc::device
         : found->kind == SICKLE_MEMORY_HOST ? usm::alloc::host
                                             : usm::alloc::shared;
}

device get_pointer_device(const void* address, const context& owner) {
  const auto found = find_in(address, owner);
  if (!found) detail::fail(errc::invalid, "get_pointer_device: {} is not in a USM allocation of this context", address);
  return found->kind == SICKLE_MEMORY_HOST ? owner.get_devices().front()
                                           : state_access::make<device>(&found->device->device());
}

}  // namespace sycl
