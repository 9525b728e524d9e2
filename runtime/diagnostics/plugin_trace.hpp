// SYCL_PI_TRACE: logs the discovery of plugins and devices (1), every call of a plugin's table (2), or both (-1).
#pragma once

#include <string_view>

#include <sycl/plugin.h>

namespace sycl::detail {

void trace_discovery(std::string_view message);

/// If calls are to be logged, replaces the table's functions with ones that do.
void trace_calls(sickle_plugin& table);

}  // namespace sycl::detail
