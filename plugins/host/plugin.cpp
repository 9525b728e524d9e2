// The host plugin's name and extensions.
#include <deque>
#include <mutex>

#include "common/details.hpp"
#include "host/device.hpp"
#include "host/machine.hpp"

namespace sickle::plugin {
namespace {

void create_sub_device(sickle_device parent, uint32_t compute_units, sickle_device* device) {
  static std::mutex mutex;
  static auto& all = *new std::deque<sickle_device_t>;
  const std::lock_guard lock(mutex);
  *device = &all.emplace_back(sickle_device_t{compute_units, parent->cpus});
}

constexpr sickle_sub_device_extension sub_device_table{sizeof(sickle_sub_device_extension), guarded<create_sub_device>};

void describe(sickle_device /*device*/, sickle_device_details& details) { details.tells_free_memory = 1; }

constexpr sickle_device_details_extension host_details_table{
    sizeof(sickle_device_details_extension), describer<describe>,
    guarded<+[](sickle_device /*device*/, uint64_t* size) { *size = available_memory(); }>, nullptr};

}  // namespace

const char* const name = "host";

const void* extension(std::string_view name) noexcept {
  if (name == SICKLE_EXTENSION_AFFINITY) return &affinity_table;
  if (name == SICKLE_EXTENSION_DEVICE_DETAILS) return &host_details_table;
  return name == SICKLE_EXTENSION_SUB_DEVICES ? &sub_device_table : nullptr;
}

}  // namespace sickle::plugin
