// sycl::item: a work-item's place in a range kernel.
#pragma once

#include <sycl/id.hpp>

namespace sycl {

template <int Dimensions, bool WithOffset>
class item {
 public:
  static constexpr int dimensions = Dimensions;

  item() = delete;

  constexpr id<Dimensions> get_id() const noexcept { return id_; }
  constexpr std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  constexpr range<Dimensions> get_range() const noexcept { return range_; }
  constexpr std::size_t get_range(int dimension) const noexcept { return range_[dimension]; }
  constexpr std::size_t get_linear_id() const noexcept {
    return detail::linearize(id_, range_) - detail::linearize(offset_, range_);
  }

  template <bool Enabled = WithOffset, std::enable_if_t<Enabled, int> = 0>
  constexpr id<Dimensions> get_offset() const noexcept {
    return offset_;
  }

  template <bool Other, std::enable_if_t<Other && !WithOffset, int> = 0>
  constexpr operator item<Dimensions, Other>() const noexcept {
    return detail::internal::make<item<Dimensions, Other>>(id_, range_);
  }
  constexpr operator detail::number_if_1d<Dimensions>() const noexcept { return id_; }

  friend constexpr bool operator==(const item& lhs, const item& rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.range_ == rhs.range_ && lhs.offset_ == rhs.offset_;
  }
  friend constexpr bool operator!=(const item& lhs, const item& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::internal;
  /// `index` includes the offset.
  constexpr item(const id<Dimensions>& index, const range<Dimensions>& extent, const id<Dimensions>& offset = {})
      : id_(index), range_(extent), offset_(offset) {}

  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

}  // namespace sycl
