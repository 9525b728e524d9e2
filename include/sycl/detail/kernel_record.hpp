// Ties a kernel's C++ type to its code.
#pragma once

#include <sycl/detail/image.h>
#include <sycl/detail/builtins.hpp>

namespace sycl::detail {

/// One per kernel. Kernels are told apart by the address of their record, never by name.
struct kernel_record {
  sickle_host_entry host_entry;
  const sickle_image* image;  ///< Set by sycl++, with `index`; null under any other compiler.
  uint32_t index;
  void* runtime_state;
};

/// Specialized for a body whose kernel has properties. Its `state()` then gives them to the caller as attributes.
template <typename Body, typename = void>
struct kernel_demands {
  static constexpr bool value = false;
};

/// What one work-item does. sycl++ copies all that this reaches into the kernel image.
template <typename Name, typename Body>
void kernel_entry(const Body* body) {
  if constexpr (kernel_demands<Body>::value) kernel_demands<Body>::state();
  (*body)();
}

template <typename Name, typename Body>
void host_kernel_entry(const void* closure, sickle_host_group* group) {
  const uint32_t width = group->local_size[0], height = group->local_size[1];
  while (group->next_item < group->item_count) {
    const uint32_t id = group->next_item++;
    const host_work_item item{group, id, {id % width, id / width % height, id / width / height}};
    current_work_item = &item;
    kernel_entry<Name>(static_cast<const Body*>(closure));
    current_work_item = nullptr;
  }
}

/// As a template argument, it gives each shared library its own instance of a variable. Under g++ there would be one
/// for the process, even among plugins that share no other symbol and whose types only happen to have one name.
struct [[gnu::visibility("hidden")]] per_library;

template <typename Name, typename Body, typename = per_library>
inline kernel_record record_of{&host_kernel_entry<Name, Body>, nullptr, 0, nullptr};

}  // namespace sycl::detail
