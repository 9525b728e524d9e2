// Makes events a slab at a time, and resets those that come back.
#include "event_pool.hpp"

namespace sickle::plugin {
namespace {

constexpr uint32_t slab_size = 256;

}  // namespace

ze_event_handle_t event_pool::spare_or_new() {
  const std::lock_guard lock(mutex_);
  if (!spare_.empty()) {
    const ze_event_handle_t event = spare_.back();
    check(api().zeEventHostReset(event), "reset an event");
    spare_.pop_back();
    return event;
  }
  if (events_.size() == slabs_.size() * slab_size) {
    const ze_event_pool_desc_t wanted{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, flags_, slab_size};
    ze_event_pool_handle_t slab = nullptr;
    check(api().zeEventPoolCreate(context_, &wanted, devices_.size(), devices_.data(), &slab), "create events");
    slabs_.emplace_back(slab);
    spare_.reserve(slabs_.size() * slab_size);  // So that giving back cannot fail.
  }
  // Any event may become a mark, and then the host and other devices must see what its command wrote.
  const ze_event_desc_t wanted{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, uint32_t(events_.size() % slab_size),
                               ZE_EVENT_SCOPE_FLAG_HOST, ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_handle_t event = nullptr;
  check(api().zeEventCreate(slabs_.back().get(), &wanted, &event), "create an event");
  return events_.emplace_back(event).get();
}

shared_event event_pool::take() {
  return {spare_or_new(), [this](ze_event_handle_t event) {
            const std::lock_guard lock(mutex_);
            spare_.push_back(event);
          }};
}

bool is_signalled(const shared_event& event) {
  const ze_result_t code = api().zeEventQueryStatus(event.get());
  if (code == ZE_RESULT_NOT_READY) return false;
  check(code, "finish the device's commands");
  return true;
}

void wait_for(const shared_event& event) {
  check(api().zeEventHostSynchronize(event.get(), UINT64_MAX), "finish the device's commands");
}

}  // namespace sickle::plugin
