// sycl_ext_oneapi_device_global: a variable of which each device has its own.
#pragma once

#include <sycl/detail/device_global_place.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl::ext::oneapi::experimental {

enum class host_access_enum { read, write, read_write, none };

// Both are promises, which change nothing here.
SICKLE_FLAG_PROPERTY(device_image_scope)
SICKLE_VALUED_PROPERTY(host_access, host_access_enum)
inline constexpr host_access_key::value_t<host_access_enum::read> host_access_read{};
inline constexpr host_access_key::value_t<host_access_enum::write> host_access_write{};
inline constexpr host_access_key::value_t<host_access_enum::read_write> host_access_read_write{};
inline constexpr host_access_key::value_t<host_access_enum::none> host_access_none{};

/// The host device uses this object itself. For another, libsycl makes a copy, and sycl++ gives kernels its address.
template <typename T, typename Properties = empty_properties_t>
class device_global {
  static_assert(std::is_trivially_destructible_v<T>, "nothing destroys the value of a device_global");
  static_assert(alignof(T) <= 256, "a device_global cannot be aligned to more than 256 bytes");

  using leaf = sycl::detail::global_element<T>;
  /// An array of numbers may be given numbers of another type.
  template <typename Argument>
  using initializer =
      std::conditional_t<std::is_arithmetic_v<leaf> && std::is_arithmetic_v<Argument>, leaf, const Argument&>;

 public:
  using element_type = std::remove_extent_t<T>;

  constexpr device_global() : value_() {}
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
  template <typename... Arguments>
  constexpr explicit device_global(const Arguments&... arguments)
      : value_{static_cast<initializer<Arguments>>(arguments)...} {}
#pragma GCC diagnostic pop
  device_global(const device_global&) = delete;
  device_global& operator=(const device_global&) = delete;

  T& get() noexcept { return value_; }
  const T& get() const noexcept { return value_; }
  operator T&() noexcept { return value_; }
  operator const T&() const noexcept { return value_; }
  device_global& operator=(const T& value) noexcept {
    get() = value;
    return *this;
  }

  template <typename U = T>
  auto operator[](std::ptrdiff_t index) noexcept -> decltype(std::declval<U&>()[index]) {
    return get()[index];
  }
  template <typename U = T>
  auto operator[](std::ptrdiff_t index) const noexcept -> decltype(std::declval<const U&>()[index]) {
    return get()[index];
  }
  T& operator->() noexcept { return value_; }
  const T& operator->() const noexcept { return value_; }

  template <access::decorated IsDecorated>
  global_ptr<T, IsDecorated> get_multi_ptr() noexcept {
    return global_ptr<T, IsDecorated>(__builtin_addressof(get()));
  }
  template <access::decorated IsDecorated>
  global_ptr<const T, IsDecorated> get_multi_ptr() const noexcept {
    return global_ptr<const T, IsDecorated>(__builtin_addressof(get()));
  }

  template <typename Key>
  static constexpr bool has_property() {
    return Properties::template has_property<Key>();
  }
  template <typename Key>
  static constexpr auto get_property() {
    return Properties::template get_property<Key>();
  }

 private:
  friend handler;
  sycl::detail::device_global_place place() const { return {&copies_, sizeof(*this), value_alignment, sizeof(T)}; }

  /// Enough for a kernel to load whole vectors.
  static constexpr std::size_t value_alignment = alignof(T) < 16 ? 16 : alignof(T);

  // Copies write to one that is const, too.
  mutable void* copies_ = nullptr;
  alignas(value_alignment) mutable std::remove_const_t<T> value_;
};

}  // namespace sycl::ext::oneapi::experimental
