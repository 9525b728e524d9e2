// sycl::nd_item: a work-item's place in an nd_range kernel.
#pragma once

#include <sycl/group.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

template <int Dimensions = 1>
class nd_item : public detail::work_group_operations {
 public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;

  id<Dimensions> get_global_id() const noexcept {
    return detail::make_index<id<Dimensions>>([this](int d) { return get_global_id(d); });
  }
  std::size_t get_global_id(int dimension) const noexcept { return from_origin(dimension) + offset_[dimension]; }
  std::size_t get_global_linear_id() const noexcept {
    std::size_t linear = from_origin(0);
    for (int d = 1; d < Dimensions; ++d) linear = linear * get_global_range(d) + from_origin(d);
    return linear;
  }

  id<Dimensions> get_local_id() const noexcept { return local_; }
  std::size_t get_local_id(int dimension) const noexcept { return local_[dimension]; }
  std::size_t get_local_linear_id() const noexcept { return detail::linearize(local_, get_local_range()); }

  group<Dimensions> get_group() const noexcept { return group_; }
  std::size_t get_group(int dimension) const noexcept { return group_[dimension]; }
  std::size_t get_group_linear_id() const noexcept { return group_.get_group_linear_id(); }
  sub_group get_sub_group() const noexcept {
    return detail::internal::make<sub_group>(detail::__sickle_sub_group_id());
  }

  range<Dimensions> get_group_range() const noexcept { return group_.get_group_range(); }
  std::size_t get_group_range(int dimension) const noexcept { return group_.get_group_range(dimension); }
  range<Dimensions> get_global_range() const noexcept { return group_.get_global_range(); }
  std::size_t get_global_range(int dimension) const noexcept { return group_.get_global_range(dimension); }
  range<Dimensions> get_local_range() const noexcept { return group_.get_local_range(); }
  std::size_t get_local_range(int dimension) const noexcept { return group_.get_local_range(dimension); }

  id<Dimensions> get_offset() const noexcept { return offset_; }
  nd_range<Dimensions> get_nd_range() const noexcept { return {get_global_range(), get_local_range(), offset_}; }

  void barrier(access::fence_space /*space*/ = access::fence_space::global_and_local) const {
    detail::__sickle_group_barrier();
  }

  friend bool operator==(const nd_item& lhs, const nd_item& rhs) noexcept {
    return lhs.group_ == rhs.group_ && lhs.local_ == rhs.local_ && lhs.offset_ == rhs.offset_;
  }
  friend bool operator!=(const nd_item& lhs, const nd_item& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::internal;
  /// The running work-item.
  explicit nd_item(const id<Dimensions>& offset)
      : offset_(offset),
        local_(detail::local_id<Dimensions>()),
        group_(detail::internal::make<group<Dimensions>>(detail::local_size<Dimensions>())) {}

  std::size_t from_origin(int dimension) const {
    return group_[dimension] * get_local_range(dimension) + local_[dimension];
  }

  id<Dimensions> offset_;
  id<Dimensions> local_;
  group<Dimensions> group_;
};

}  // namespace sycl
