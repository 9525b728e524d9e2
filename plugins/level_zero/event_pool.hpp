// A context's events. They are dear to make, so each goes back here when nothing refers to it any more.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "api.hpp"

namespace sickle::plugin {

/// Whoever makes the device use the event keeps a reference until that use is over.
using shared_event = std::shared_ptr<std::remove_pointer_t<ze_event_handle_t>>;

class event_pool {
 public:
  event_pool(ze_context_handle_t context, std::vector<ze_device_handle_t> devices, ze_event_pool_flags_t flags)
      : m_context(context), m_devices(std::move(devices)), m_flags(flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE) {}

  /// An event that is not signalled.
  shared_event take();

 private:
  ze_event_handle_t spare_or_new();

  const ze_context_handle_t m_context;
  std::vector<ze_device_handle_t> m_devices;
  const ze_event_pool_flags_t m_flags;

  std::mutex m_mutex;
  std::vector<owned_event_pool> m_slabs;
  std::vector<owned_event> m_events;  ///< After the slabs, so destroyed before them.
  std::vector<ze_event_handle_t> m_spare;
};

bool is_signalled(const shared_event& event);
void wait_for(const shared_event& event);

}  // namespace sickle::plugin
