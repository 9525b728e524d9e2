// Names and statuses for the error codes of a driver that has no function to explain them.
#pragma once

#include <span>
#include <string>

#include "common/error.hpp"

namespace sickle::plugin {

struct vendor_error {
  int64_t code;
  const char* name;
  sickle_status status;
};

inline failure look_up(std::span<const vendor_error> known, int64_t code, const std::string& api_name) {
  for (const vendor_error& error : known)
    if (error.code == code) return {error.status, error.name, code};
  return {SICKLE_FAILED, api_name + " error " + std::to_string(code), code};
}

/// `action` completes "cannot ...".
template <typename... Action>
[[noreturn, gnu::cold, gnu::noinline]] void fail_to(const failure& cause, const Action&... action) {
  std::ostringstream text;
  ((text << "cannot ") << ... << action) << ": " << cause.what();
  throw failure(cause.status, text.str(), cause.vendor_code);
}

}  // namespace sickle::plugin
