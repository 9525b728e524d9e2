#define FMT_HEADER_ONLY
#define SPDLOG_FMT_EXTERNAL
#include "runtime/diagnostics/text.hpp"

#include <cctype>

#include <fmt/ranges.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace sycl::detail {
namespace {

spdlog::logger& logger() {
  static auto* const instance = [] {
    auto* const made = new spdlog::logger{"sycl", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    made->set_pattern("%n: %l: %v");
    made->set_level(spdlog::level::trace);
    return made;
  }();
  return *instance;
}

}  // namespace

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return text("{}", fmt::join(parts, separator));
}

std::vector<std::string> split_folded(std::string_view input, char separator) {
  std::vector<std::string> parts(1);
  for (const unsigned char letter : input) {
    if (static_cast<char>(letter) == separator) {
      parts.emplace_back();
    } else if (std::isspace(letter) == 0) {
      parts.back() += static_cast<char>(std::tolower(letter));
    }
  }
  return parts;
}

void log_warning(std::string_view message) { logger().log(spdlog::level::warn, message); }
void log_error(std::string_view message) { logger().log(spdlog::level::err, message); }
void log_trace(std::string_view message) { logger().log(spdlog::level::trace, message); }

}  // namespace sycl::detail
