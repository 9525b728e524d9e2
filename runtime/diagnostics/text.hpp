// Formatting and logging. Only text.cpp compiles fmt and spdlog.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace sycl::detail {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
std::string text(fmt::string_view pattern, const Arguments&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator);
/// The parts of `input`, in lower case and with no white space.
std::vector<std::string> split_folded(std::string_view input, char separator);

/// To standard error, for a problem that no exception can carry.
void log_warning(std::string_view message);
void log_error(std::string_view message);
/// To standard error, for what the user asked to be told.
void log_trace(std::string_view message);

}  // namespace sycl::detail
