// sycl::id: a point in an index space.
#pragma once

#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions>
class id : public detail::index_array<id<Dimensions>, Dimensions> {
 public:
  using detail::index_array<id, Dimensions>::index_array;
  constexpr id() noexcept = default;
  constexpr id(const range<Dimensions>& extent) noexcept {
    for (int d = 0; d < Dimensions; ++d) (*this)[d] = extent[d];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset>& work_item) noexcept : id(work_item.get_id()) {}

  constexpr operator detail::number_if_1d<Dimensions>() const noexcept {
    if constexpr (Dimensions == 1) {
      return this->get(0);
    } else {
      return {};
    }
  }
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

/// The position of `index` in `extent`, the last dimension varying fastest.
template <int Dimensions>
constexpr std::size_t linearize(const id<Dimensions>& index, const range<Dimensions>& extent) {
  std::size_t linear = index[0];
  if constexpr (Dimensions > 1) linear = linear * extent[1] + index[1];
  if constexpr (Dimensions > 2) linear = linear * extent[2] + index[2];
  return linear;
}

template <int Dimensions>
constexpr id<Dimensions> delinearize(std::size_t linear, const range<Dimensions>& extent) {
  id<Dimensions> index;
  for (int d = Dimensions - 1; d > 0; --d) {
    index[d] = linear % extent[d];
    linear /= extent[d];
  }
  index[0] = linear;
  return index;
}

}  // namespace detail
}  // namespace sycl
