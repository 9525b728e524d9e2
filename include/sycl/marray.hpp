// sycl::marray, a fixed-size array with element-wise operators.
#pragma once

#include <sycl/detail/lanewise_operators.hpp>

namespace sycl {

template <typename DataT, std::size_t NumElements>
class marray : public detail::lanewise::operand<marray<DataT, NumElements>, marray<DataT, NumElements>&> {
  static_assert(NumElements > 0, "a sycl::marray needs at least one element");

 public:
  using value_type = DataT;
  using reference = DataT&;
  using const_reference = const DataT&;
  using iterator = DataT*;
  using const_iterator = const DataT*;

  constexpr marray() : elements_{} {}
  explicit constexpr marray(const DataT& value) : elements_{} { *this = value; }

  template <typename First, typename... Rest, std::enable_if_t<detail::fills<marray, First, Rest...>, int> = 0>
  constexpr marray(const First& first, const Rest&... rest) : elements_{} {
    [[maybe_unused]] DataT* next = detail::splice<marray>(elements_, first);
    ((next = detail::splice<marray>(next, rest)), ...);
  }

  constexpr marray& operator=(const DataT& value) {
    SICKLE_FOR_LANES (i, NumElements) elements_[i] = value;
    return *this;
  }

  constexpr operator std::conditional_t<NumElements == 1, DataT, detail::unavailable>() const { return elements_[0]; }

  static constexpr std::size_t size() noexcept { return NumElements; }

  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }

  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + NumElements; }
  constexpr const_iterator end() const { return elements_ + NumElements; }

 private:
  DataT elements_[NumElements];
};

template <typename T, typename... Rest, typename = std::enable_if_t<(std::is_same_v<T, Rest> && ...)>>
marray(T, Rest...) -> marray<T, sizeof...(Rest) + 1>;

SICKLE_CONTAINER_ALIASES(m, marray)
SICKLE_SIZED_ALIASES(mbool, marray, bool)

}  // namespace sycl
