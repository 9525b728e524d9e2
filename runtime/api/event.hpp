// The command behind a sycl::event.
#pragma once

#include <sycl/event.hpp>

namespace sycl::detail {

/// Null for a default-constructed event, which holds an odd number instead, so that only its copies equal it.
inline command* command_of(const event& named) {
  command* const state = state_access::of(named);
  return (reinterpret_cast<std::uintptr_t>(state) & 1) != 0 ? nullptr : state;
}

}  // namespace sycl::detail
