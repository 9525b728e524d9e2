// sycl::vec, a short vector laid out as in OpenCL.
#pragma once

#include <sycl/detail/swizzle.hpp>

namespace sycl {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3;
  static constexpr int r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

/// The elements are a plain array: how a compiler's vector type is passed depends on flags such as -mavx2.
template <typename DataT, int NumElements>
class vec
    : public detail::lanewise::vec_interface<vec<DataT, NumElements>, DataT, NumElements, vec<DataT, NumElements>&> {
  static_assert(detail::is_vec_size(NumElements), "a sycl::vec has 1, 2, 3, 4, 8 or 16 elements; sycl::marray has any");
  static_assert(detail::kind_of<DataT>() != detail::user_types && std::is_same_v<DataT, std::remove_cv_t<DataT>>,
                "a sycl::vec holds integers, bool, half, float, double or std::byte, without const or volatile");

  static constexpr int padded_size = NumElements == 3 ? 4 : NumElements;
  static constexpr std::size_t alignment = sizeof(DataT) * padded_size < 64 ? sizeof(DataT) * padded_size : 64;

 public:
  vec() = default;

  template <int Size = NumElements, std::enable_if_t<(Size > 1), int> = 0>
  explicit constexpr vec(const DataT& value) : elements_{} {
    SICKLE_FOR_LANES (i, NumElements) elements_[i] = value;
  }

  template <typename First, typename... Rest, std::enable_if_t<detail::fills<vec, First, Rest...>, int> = 0>
  constexpr vec(const First& first, const Rest&... rest) : elements_{} {
    [[maybe_unused]] DataT* next = detail::splice<vec>(elements_, first);
    ((next = detail::splice<vec>(next, rest)), ...);
  }

  template <typename T = DataT, std::enable_if_t<std::is_convertible_v<const T&, DataT>, int> = 0>
  constexpr vec& operator=(const T& value) {
    return *this = vec(static_cast<DataT>(value));
  }

  constexpr DataT& operator[](int index) { return elements_[index]; }
  constexpr const DataT& operator[](int index) const { return elements_[index]; }

  void load(std::size_t offset, const DataT* source) {
    vec value{};
    SICKLE_FOR_LANES (i, NumElements) value[i] = source[offset * NumElements + i];
    *this = value;
  }

  template <access::address_space Space, access::decorated IsDecorated, typename T,
            std::enable_if_t<std::is_same_v<const T, const DataT>, int> = 0>
  void load(std::size_t offset, multi_ptr<T, Space, IsDecorated> source) {
    load(offset, source.get());
  }

 private:
  alignas(alignment) DataT elements_[padded_size];
};

template <typename T, typename... Rest,
          typename = std::enable_if_t<!detail::is_container<T> && (std::is_same_v<T, Rest> && ...)>>
vec(T, Rest...) -> vec<T, sizeof...(Rest) + 1>;

template <typename Element, int N, detail::lane_list Repeats>
vec(const detail::lanewise::swizzle_view<Element, N, Repeats>&) -> vec<std::remove_const_t<Element>, N>;

SICKLE_CONTAINER_ALIASES(, vec)
// From SYCL 1.2.1.
SICKLE_SIZED_ALIASES(schar, vec, signed char)
SICKLE_SIZED_ALIASES(longlong, vec, long long)
SICKLE_SIZED_ALIASES(ulonglong, vec, unsigned long long)

/// The one name of its kind from SYCL 1.2.1 that the Khronos suite still uses. They clash with OpenCL's own.
using cl_half4 = half4;

}  // namespace sycl
