// sycl_ext_oneapi_dot_accumulate: the dot product of two sets of four bytes, plus a number.
#pragma once

#include <sycl/vec.hpp>

namespace sycl::ext::oneapi {

template <typename A, typename B, std::enable_if_t<sizeof(A) == 1 && sizeof(B) == 1, int> = 0>
std::int32_t dot_acc(vec<A, 4> a, vec<B, 4> b, std::int32_t c) {
  const std::int32_t dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
  return std::int32_t(std::uint32_t(dot) + std::uint32_t(c));
}

/// The bytes of a signed word are signed.
template <typename A, typename B, std::enable_if_t<std::is_integral_v<A> && std::is_integral_v<B>, int> = 0>
std::int32_t dot_acc(A a, B b, std::int32_t c) {
  const auto bytes = [](auto word) {
    using byte = std::conditional_t<std::is_signed_v<decltype(word)>, std::int8_t, std::uint8_t>;
    return vec<byte, 4>(byte(word), byte(word >> 8), byte(word >> 16), byte(word >> 24));
  };
  return oneapi::dot_acc(bytes(+a), bytes(+b), c);
}

}  // namespace sycl::ext::oneapi
