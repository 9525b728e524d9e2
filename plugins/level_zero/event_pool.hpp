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
      : context_(context), devices_(std::move(devices)), flags_(flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE) {}

  /// An event that is not signalled.
  shared_event take();

 private:
  ze_event_handle_t spare_or_new();

  const ze_context_handle_t context_;
  std::vector<ze_device_handle_t> devices_;
  const ze_event_pool_flags_t flags_;

  std::mutex mutex_;
  std::vector<owned_event_pool> slabs_;
  std::vector<owned_event> events_;  ///< After the slabs, so destroyed before them.
  std::vector<ze_event_handle_t> spare_;
};

bool is_signalled(const shared_event& event);
void wait_for(const shared_event& event);

}  // namespace sickle::plugin
