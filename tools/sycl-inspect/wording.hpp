// Sizes, times and the program's own names, as reports spell them.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "runtime/diagnostics/text.hpp"

namespace sickle::inspect {

using sycl::detail::joined;
using sycl::detail::text;

template <typename... Arguments>
[[noreturn]] void fail(fmt::string_view pattern, const Arguments&... arguments) {
  throw std::runtime_error{text(pattern, arguments...)};
}

/// With three digits, in the largest of the units that leaves at least 1.
inline std::string scaled(double value, double ratio, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= ratio;
  return value >= 999.5 ? text("{:.0f} {}", value, *unit) : text("{:.3g} {}", value, *unit);
}
inline std::string spelled_time(double nanoseconds) { return scaled(nanoseconds, 1000, {"ns", "us", "ms", "s"}); }
inline std::string spelled_size(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB"}); }

inline std::string counted(std::uint64_t count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// A name may hold anything, and a terminal obeys control characters.
inline std::string printable(std::string_view name) {
  std::string shown;
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    shown += code < ' ' || code == 0x7f ? text("\\x{:02x}", code) : std::string(1, letter);
  }
  return shown;
}

}  // namespace sickle::inspect
