// Raising and describing errors.
#pragma once

#include <sycl/exception.hpp>

#include "runtime/diagnostics/text.hpp"

namespace sycl::detail {

template <typename... Arguments>
[[noreturn]] [[gnu::cold]] void fail(errc error, fmt::string_view pattern, const Arguments&... arguments) {
  throw exception{make_error_code(error), text(pattern, arguments...)};
}

void set_vendor_code(exception& error, backend which, std::int64_t code);

std::string describe(const std::exception_ptr& error);

}  // namespace sycl::detail
