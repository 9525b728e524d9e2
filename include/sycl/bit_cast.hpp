// sycl::bit_cast, which C++17 lacks.
#pragma once

#include <type_traits>

namespace sycl {

/// Being variadic, it gives way to a library's own bit_cast when an argument such as a half brings this one in too.
template <typename To, typename From, typename... None>
constexpr std::enable_if_t<sizeof...(None) == 0 && sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                               std::is_trivially_copyable_v<From>,
                           To>
bit_cast(const From& from, None... /*none*/) noexcept {
  return __builtin_bit_cast(To, from);
}

}  // namespace sycl
