// Error codes, sycl::exception, and the list that asynchronous handlers receive.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

#include <sycl/detail/handle.hpp>

namespace sycl {

enum class errc {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch
};

SICKLE_API const std::error_category& sycl_category() noexcept;
inline std::error_code make_error_code(errc error) noexcept { return {static_cast<int>(error), sycl_category()}; }

class SICKLE_API exception : public virtual std::exception {
 public:
  exception(std::error_code code, const std::string& what);
  exception(std::error_code code, const char* what);
  exception(std::error_code code);
  exception(int value, const std::error_category& category, const std::string& what);
  exception(int value, const std::error_category& category, const char* what);
  exception(int value, const std::error_category& category);
  exception(const context& where, std::error_code code, const std::string& what);
  exception(const context& where, std::error_code code, const char* what);
  exception(const context& where, std::error_code code);
  exception(const context& where, int value, const std::error_category& category, const std::string& what);
  exception(const context& where, int value, const std::error_category& category, const char* what);
  exception(const context& where, int value, const std::error_category& category);
  exception(const exception&) noexcept;
  exception& operator=(const exception&) noexcept;
  ~exception() override;

  const std::error_code& code() const noexcept { return code_; }
  const std::error_category& category() const noexcept { return code_.category(); }
  const char* what() const noexcept override;
  bool has_context() const noexcept;
  context get_context() const;

 private:
  friend detail::state_access;
  struct details;
  std::error_code code_;
  std::shared_ptr<details> state_;  // Shared, so that copying cannot throw.
};

class exception_list {
 public:
  using value_type = std::exception_ptr;
  using reference = value_type&;
  using const_reference = const value_type&;
  using size_type = std::size_t;
  using iterator = const value_type*;
  using const_iterator = iterator;

  exception_list() = default;

  size_type size() const { return size_; }
  iterator begin() const { return errors_.get(); }
  iterator end() const { return begin() + size_; }

 private:
  friend detail::state_access;
  exception_list(detail::state_access, const std::shared_ptr<const value_type>& errors, size_type size)
      : errors_(errors), size_(size) {}

  std::shared_ptr<const value_type> errors_;
  size_type size_ = 0;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {
[[noreturn]] SICKLE_API void raise(errc error, const char* what);
/// The error code of the backend's own interface that lies behind the exception, or 0.
SICKLE_API std::int64_t vendor_code_of(const exception& error, backend which);
}  // namespace detail

}  // namespace sycl

template <>
struct std::is_error_code_enum<sycl::errc> : std::true_type {};
