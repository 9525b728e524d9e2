// sycl_khr_group_interface: one short interface for work-groups, sub-groups and their members.
#pragma once

#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

#if __cplusplus > 202002L && __has_include(<mdspan>)
#include <mdspan>
#endif
#include <sycl/version.hpp>

namespace sycl::detail {

/// What the three kinds of group share. Each is a view of a sycl::group or sycl::sub_group: itself, or its member.
template <typename Base, bool IsMember>
class group_view {
 public:
  using id_type = typename Base::id_type;
  using linear_id_type = typename Base::linear_id_type;
  using range_type = typename Base::range_type;
  using size_type = linear_id_type;
  static constexpr int dimensions = Base::dimensions;
  static constexpr memory_scope fence_scope = IsMember ? memory_scope::work_item : Base::fence_scope;

  id_type id() const noexcept { return IsMember ? base_.get_local_id() : base_.get_group_id(); }
  linear_id_type linear_id() const noexcept {
    return IsMember ? base_.get_local_linear_id() : base_.get_group_linear_id();
  }
  range_type range() const noexcept { return IsMember ? base_.get_local_range() : base_.get_group_range(); }
  constexpr size_type size() const noexcept { return IsMember ? 1 : base_.get_local_linear_range(); }

#ifdef __cpp_lib_mdspan
 private:
  template <std::size_t... Axis>
  static std::extents<size_type, (Axis * 0 + (IsMember ? 1 : std::dynamic_extent))...> shape(
      std::index_sequence<Axis...>);

 public:
  using extents_type = decltype(shape(std::make_index_sequence<dimensions>()));

  constexpr extents_type extents() const noexcept {
    if constexpr (IsMember) {
      return {};
    } else {
      std::array<size_type, dimensions> sizes;
      for (int d = 0; d < dimensions; ++d) sizes[d] = base_.get_local_range()[d];
      return sizes;
    }
  }
  constexpr size_type extent(std::size_t r) const noexcept { return extents().extent(r); }
  static constexpr std::size_t rank() noexcept { return extents_type::rank(); }
  static constexpr std::size_t rank_dynamic() noexcept { return extents_type::rank_dynamic(); }
  static constexpr std::size_t static_extent(std::size_t r) noexcept { return extents_type::static_extent(r); }
#endif

  friend bool operator==(const group_view& lhs, const group_view& rhs) noexcept { return lhs.base_ == rhs.base_; }
  friend bool operator!=(const group_view& lhs, const group_view& rhs) noexcept { return !(lhs == rhs); }

 protected:
  explicit group_view(const Base& base) : base_(base) {}

  Base base_;
};

template <typename Base>
Base viewed_group(const group_view<Base, false>&);

}  // namespace sycl::detail

namespace sycl::khr {

template <int Dimensions = 1>
class work_group : public detail::group_view<group<Dimensions>, false> {
 public:
  work_group(const group<Dimensions>& g) noexcept : work_group::group_view(g) {}
  operator group<Dimensions>() const noexcept { return this->base_; }
};

class sub_group : public detail::group_view<sycl::sub_group, false> {
 public:
  sub_group(const sycl::sub_group& g) noexcept : group_view(g) {}
  operator sycl::sub_group() const noexcept { return base_; }

  size_type max_size() const noexcept { return detail::__sickle_sub_group_max_size(); }
};

template <typename ParentGroup>
class member_item : public detail::group_view<decltype(detail::viewed_group(std::declval<ParentGroup>())), true> {
  friend detail::internal;
  explicit member_item(const ParentGroup& parent) : member_item::group_view(parent) {}
};

template <typename Group, typename = decltype(detail::viewed_group(std::declval<Group>()))>
member_item<Group> get_member_item(const Group& g) noexcept {
  return detail::internal::make<member_item<Group>>(g);
}

template <typename Group, typename = decltype(std::declval<Group>().linear_id())>
bool leader_of(const Group& g) noexcept {
  if constexpr (Group::fence_scope == memory_scope::work_item) {
    return true;
  } else {
    return get_member_item(g).linear_id() == 0;
  }
}

}  // namespace sycl::khr
