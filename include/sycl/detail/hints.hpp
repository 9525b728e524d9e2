// Functions whose bodies are right on every device, and which sycl-lower may answer better for a GPU.
// Unlike built-ins they keep their bodies in a kernel image, so a plugin that takes the portable IR need not know them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sycl::detail {
extern "C" {

/// How many ids a work-item of a reduction takes at once. More than 4 lie side by side, to be one wide load.
inline std::uint32_t __sickle_hint_batch() { return 4; }

/// Starts a kernel that is launched as launch_kind::hierarchical.
inline void __sickle_hint_hierarchical() {}
/// Whether the work-items of a hierarchical kernel are the device's own. The hints below are asked only if so.
inline bool __sickle_hint_is_spread() { return false; }
/// Takes the counter of the loop around it, whose turns are work-items.
inline std::uint32_t __sickle_hint_work_item(std::uint32_t turn) { return turn; }
/// How many work-items may share a logical range: the whole launched group, or 0 if it has private_memory.
inline std::uint32_t __sickle_hint_helpers() { return 0; }
/// Memory of the running work-item's own that stands for `variable`, or null.
inline void* __sickle_hint_own_memory(const void* /*variable*/, std::size_t /*size*/, std::size_t /*alignment*/) {
  return nullptr;
}

}  // extern "C"
}  // namespace sycl::detail
