// sycl::backend. A value is derived from its plugin's name, so a new plugin has one without a change here.
#pragma once

#include <cstdint>
#include <iosfwd>

#include <sycl/detail/export.hpp>

namespace sycl {
namespace detail {

constexpr std::uint64_t backend_number(const char* name) {
  std::uint64_t number = 0;
  for (; *name != 0; ++name) number = number * 257 + static_cast<unsigned char>(*name);
  return number;
}

}  // namespace detail

enum class backend : std::uint64_t {
  host = detail::backend_number("host"),
  opencl = detail::backend_number("opencl"),
  cuda = detail::backend_number("cuda"),
  hip = detail::backend_number("hip"),
  level_zero = detail::backend_number("level_zero"),
  ext_oneapi_native_cpu = host,
  ext_oneapi_cuda = cuda,
  ext_oneapi_hip = hip,
  ext_oneapi_level_zero = level_zero
};

namespace detail {
/// Throws errc::backend_mismatch unless they are the same.
SICKLE_API void check_backend(backend expected, backend actual);
}  // namespace detail

namespace ext::sickle {

/// The backend of libsycl-plugin-NAME.so.
constexpr backend backend_named(const char* name) { return backend{detail::backend_number(name)}; }

/// The NAME of a loaded plugin, or "unknown".
SICKLE_API const char* backend_name(backend which);

}  // namespace ext::sickle

template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, backend which) {
  return stream << ext::sickle::backend_name(which);
}

}  // namespace sycl
