// Turns a copy between two boxes of memory into the regions that a plugin takes.
#pragma once

#include "runtime/scheduler/action.hpp"

namespace sycl::detail {

struct memory_box;

copy_action contiguous_copy(void* destination, sickle_memory_kind destination_kind, const void* source,
                            sickle_memory_kind source_kind, std::size_t size);

/// Copies all of `source`, in row order, to the start of `destination`, which is no smaller. Their shapes may differ.
copy_action box_copy(const memory_box& destination, sickle_memory_kind destination_kind, const memory_box& source,
                     sickle_memory_kind source_kind);

std::size_t byte_count(const memory_box& box);

}  // namespace sycl::detail
