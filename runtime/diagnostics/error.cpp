#include "runtime/diagnostics/error.hpp"

#include <array>
#include <optional>

#include <sycl/context.hpp>

namespace sycl {
namespace {

class error_category final : public std::error_category {
 public:
  const char* name() const noexcept override { return "sycl"; }
  std::string message(int value) const override {
    static constexpr std::array messages{"success",
                                         "runtime error",
                                         "kernel error",
                                         "invalid accessor",
                                         "invalid nd_range",
                                         "event error",
                                         "invalid kernel argument",
                                         "kernel build failed",
                                         "invalid use of the SYCL interface",
                                         "memory allocation failed",
                                         "platform error",
                                         "profiling error",
                                         "feature not supported",
                                         "kernel not supported by the device",
                                         "backend mismatch"};
    return static_cast<std::size_t>(value) < messages.size() ? messages[value] : "unknown SYCL error";
  }
};

}  // namespace

const std::error_category& sycl_category() noexcept {
  [[clang::no_destroy]] static const error_category category;
  return category;
}

struct exception::details {
  std::string what;
  std::optional<context> where;
  backend vendor = backend::host;
  std::int64_t vendor_code = 0;
};

exception::exception(std::error_code code, const std::string& what)
    : code_(code), state_(std::make_shared<details>(what, std::nullopt)) {}
exception::exception(std::error_code code, const char* what) : exception(code, std::string{what}) {}
exception::exception(std::error_code code) : exception(code, code.message()) {}
exception::exception(int value, const std::error_category& category, const std::string& what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category& category, const char* what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category& category) : exception(std::error_code{value, category}) {}

exception::exception(const context& where, std::error_code code, const std::string& what) : exception(code, what) {
  state_->where = where;
}
exception::exception(const context& where, std::error_code code, const char* what)
    : exception(where, code, std::string{what}) {}
exception::exception(const context& where, std::error_code code) : exception(where, code, code.message()) {}
exception::exception(const context& where, int value, const std::error_category& category, const std::string& what)
    : exception(where, {value, category}, what) {}
exception::exception(const context& where, int value, const std::error_category& category, const char* what)
    : exception(where, {value, category}, what) {}
exception::exception(const context& where, int value, const std::error_category& category)
    : exception(where, std::error_code{value, category}) {}

exception::exception(const exception&) noexcept = default;
exception& exception::operator=(const exception&) noexcept = default;
exception::~exception() = default;

const char* exception::what() const noexcept { return state_->what.c_str(); }
bool exception::has_context() const noexcept { return state_->where.has_value(); }

context exception::get_context() const {
  if (const auto& where = state_->where) return *where;
  detail::raise(errc::invalid, "exception::get_context: this exception has no context");
}

void detail::raise(errc error, const char* what) { throw exception{make_error_code(error), what}; }

void detail::set_vendor_code(exception& error, backend which, std::int64_t code) {
  state_access::of(error)->vendor = which;
  state_access::of(error)->vendor_code = code;
}

std::int64_t detail::vendor_code_of(const exception& error, backend which) {
  return state_access::of(error)->vendor == which ? state_access::of(error)->vendor_code : 0;
}

std::string detail::describe(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace sycl
