// Each device's copy of a device_global.
#pragma once

#include <cstddef>

namespace sycl::detail {

class executor;

/// The copy of the whole host `object`, made with its initial value on first use and never freed.
void* device_global_on(executor& device, void* object, std::size_t size);

}  // namespace sycl::detail
