// Devices and contexts. All contexts of a device use its primary context, which the vendor's libraries use too.
#include "common/streams/handles.hpp"

using namespace sickle::plugin;

sickle_device_t::sickle_device_t(int ordinal) : ordinal(ordinal), description(vendor::describe(ordinal)) {
  targets_.reserve(description.formats.size());
  for (const sickle_code_format format : description.formats) {
    targets_.push_back({sizeof(sickle_code_target), format, description.architecture.c_str(), ""});
    target_list_.push_back(&targets_.back());
  }
  sickle_device_info& info = description.info;
  info.type = SICKLE_DEVICE_GPU;
  info.platform_name = vendor::platform_name;
  info.platform_vendor = info.vendor = vendor::company;
  info.platform_version = info.driver_version = description.driver_version.c_str();
  info.name = description.name.c_str();
  info.version = description.version.c_str();
  info.abilities |= SICKLE_HAS_FP16 | SICKLE_HAS_FP64 | SICKLE_HAS_ATOMIC64 | SICKLE_HAS_TIMED_MARKS |
                    SICKLE_HAS_HOST_MEMORY | SICKLE_HAS_DEDICATED_LOCAL_MEMORY;
  info.targets = target_list_.data();
  info.target_count = target_list_.size();
  info.sub_group_sizes = &description.sub_group_size;
  info.sub_group_size_count = 1;
  info.max_allocation_size = info.global_memory_size;
}

void sickle_device_t::start() {
  const std::lock_guard lock(start_mutex_);
  if (is_started_) return;
  context_ = vendor::open_context(ordinal);
  is_started_ = true;
}

namespace sickle::plugin {

std::span<const sickle_device> devices() {
  // Never destroyed: static destructors may still use the devices.
  static const auto& list = *[] {
    auto found = std::make_unique<std::vector<sickle_device>>();
    for (int ordinal = 0, count = vendor::count_devices(); ordinal < count; ++ordinal) {
      found->push_back(new sickle_device_t(ordinal));
    }
    return found.release();
  }();
  return list;
}

sickle_device_info device_info(sickle_device device) { return device->description.info; }

sickle_context context_create(std::span<const sickle_device> devices) {
  if (devices.empty()) fail(SICKLE_INVALID_ARGUMENT, "a context needs a device");
  return new sickle_context_t{devices.front()};
}

void context_destroy(sickle_context context) { delete context; }

}  // namespace sickle::plugin
