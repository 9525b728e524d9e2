// sycl::is_device_copyable: which types may be copied to a device as bytes.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

#include <sycl/version.hpp>

namespace std {
// Their headers would slow the compilation of every program.
template <typename>
class optional;
template <typename...>
class variant;
}  // namespace std

namespace sycl {

template <typename T>
struct is_device_copyable : std::is_trivially_copyable<T> {};
template <typename T>
inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

template <typename T>
struct is_device_copyable<const T> : is_device_copyable<T> {};
template <typename T, std::size_t Size>
struct is_device_copyable<std::array<T, Size>> : std::bool_constant<Size == 0 || is_device_copyable_v<T>> {};
template <typename T>
struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <typename First, typename Second>
struct is_device_copyable<std::pair<First, Second>> : is_device_copyable<std::tuple<First, Second>> {};
template <typename... Types>
struct is_device_copyable<std::tuple<Types...>> : std::bool_constant<(is_device_copyable_v<Types> && ...)> {};
template <typename... Types>
struct is_device_copyable<std::variant<Types...>> : is_device_copyable<std::tuple<Types...>> {};

}  // namespace sycl
