#include "runtime/memory/device_globals.hpp"

#include <span>

#include "runtime/memory/copy_plan.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl::detail {
namespace {

/// The host's object points at this, so a library that is loaded again starts afresh.
struct device_copies {
  /// Kept since the host device writes to the object itself. Empty for all zeros.
  std::vector<char> initial;
  std::map<const executor*, void*> addresses;
};

void* make_copy(executor& device, std::vector<char> initial, std::size_t size) {
  initial.resize(size);
  void* const block = device.memory().allocate_or_throw(size);
  device.copy_now(contiguous_copy(block, SICKLE_MEMORY_DEVICE, initial.data(), SICKLE_MEMORY_PAGEABLE, size));
  return block;
}

}  // namespace

void* device_global_on(executor& device, void* object, std::size_t size) {
  static std::mutex mutex;
  const std::scoped_lock lock{mutex};
  void*& kept = *static_cast<void**>(object);
  if (kept == nullptr) {
    const std::span bytes{static_cast<const char*>(object), size};
    const bool is_zero = std::ranges::all_of(bytes, [](char byte) { return byte == 0; });
    kept = new device_copies{{bytes.begin(), is_zero ? bytes.begin() : bytes.end()}, {}};
  }
  // Kernels that the host compiler built know no other.
  if (device.device().takes(SICKLE_CODE_HOST_FUNCTION)) return object;

  device_copies& copies = *static_cast<device_copies*>(kept);
  executor& whole = device.owner().executor_for(device.device().root());
  void*& address = copies.addresses[&whole];
  if (address == nullptr) address = make_copy(whole, copies.initial, size);
  return address;
}

}  // namespace sycl::detail
