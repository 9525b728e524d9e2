// Turns the records that a kernel left in a sycl::stream into text.
#pragma once

#include <span>
#include <string>

#include <sycl/detail/stream_record.hpp>

namespace sycl::detail {

/// Each work-item's output between two flushes stays in one piece. The last record's text may be cut short.
std::string stream_text(std::span<const stream_record> records);

}  // namespace sycl::detail
