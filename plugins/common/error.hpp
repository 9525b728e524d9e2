// Failures inside a plugin are exceptions; at the C interface they become a status and a text.
#pragma once

#include <sycl/plugin.h>

#include <cstring>
#include <sstream>
#include <stdexcept>
#include <type_traits>

namespace sickle::plugin {

struct failure : std::runtime_error {
  failure(sickle_status status, const std::string& text, int64_t vendor_code = 0)
      : std::runtime_error(text), status(status), vendor_code(vendor_code) {}
  sickle_status status;
  int64_t vendor_code;
};

/// Throws a failure whose text is the parts, joined.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(sickle_status status, const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw failure(status, text.str());
}

/// Keeps the text of the exception being handled for last_error, and gives its status.
sickle_status report_current_exception() noexcept;

/// The vendor_code of the last one that this thread reported.
int64_t last_vendor_code() noexcept;

/// Fills in as much of the caller's struct as both sides know.
template <typename Struct>
void deliver(Struct value, Struct* destination) {
  value.size = destination->size;
  std::memcpy(destination, &value, value.size < sizeof value ? value.size : sizeof value);
}

template <auto Function>
struct exception_barrier;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct exception_barrier<Function> {
  static sickle_status call(Arguments... arguments) noexcept {
    try {
      if constexpr (std::is_void_v<Result>) {
        Function(arguments...);
        return SICKLE_OK;
      } else {
        static_assert(std::is_same_v<Result, sickle_status>);
        return Function(arguments...);
      }
    } catch (...) {
      return report_current_exception();
    }
  }
};

/// `Function`, which throws and returns nothing or a status, as an entry of a C table.
template <auto Function>
inline constexpr auto guarded = &exception_barrier<Function>::call;

}  // namespace sickle::plugin
