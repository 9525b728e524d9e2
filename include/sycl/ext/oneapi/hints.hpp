// DPC++'s run-time properties. Objects take them and report them, and they change nothing.
#pragma once

#include <sycl/queue.hpp>

namespace sycl {

#define SICKLE_HINT(space, name)                                                \
  namespace ext::space {                                                        \
  struct name : sycl::detail::property_tag<sycl::detail::property_id::name> {}; \
  }
#define SICKLE_QUEUE_HINT(vendor, name)      \
  SICKLE_HINT(vendor::property::queue, name) \
  template <>                                \
  struct is_property_of<ext::vendor::property::queue::name, queue> : std::true_type {};
SICKLE_QUEUE_HINT(oneapi, priority_low)
SICKLE_QUEUE_HINT(oneapi, priority_normal)
SICKLE_QUEUE_HINT(oneapi, priority_high)
SICKLE_QUEUE_HINT(oneapi, discard_events)
SICKLE_QUEUE_HINT(intel, immediate_command_list)
SICKLE_QUEUE_HINT(intel, no_immediate_command_list)
SICKLE_HINT(oneapi::property::buffer, use_pinned_host_memory)
SICKLE_HINT(oneapi::property::usm, device_read_only)
#undef SICKLE_QUEUE_HINT
#undef SICKLE_HINT

}  // namespace sycl
