// sycl::group: a work-group, as one of its work-items or a hierarchical kernel sees it.
#pragma once

#include <sycl/detail/range_walk.hpp>
#include <sycl/device_event.hpp>
#include <sycl/h_item.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {

template <int Dimensions = 1>
class group : public detail::work_group_operations {
 public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;

  id_type get_group_id() const noexcept { return id_; }
  std::size_t get_group_id(int dimension) const noexcept { return id_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  std::size_t get_group_linear_id() const noexcept { return detail::linearize(id_, count_); }

  range_type get_group_range() const noexcept { return count_; }
  std::size_t get_group_range(int dimension) const noexcept { return count_[dimension]; }
  std::size_t get_group_linear_range() const noexcept { return count_.size(); }

  id_type get_local_id() const noexcept { return detail::local_id<Dimensions>(); }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  std::size_t get_local_linear_id() const noexcept { return detail::linearize(get_local_id(), size_); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  range_type get_local_range() const noexcept { return size_; }
  std::size_t get_local_range(int dimension) const noexcept { return size_[dimension]; }
  std::size_t get_local_linear_range() const noexcept { return size_.size(); }
  range_type get_max_local_range() const noexcept { return size_; }

  // The spellings of SYCL 1.2.1.
  id_type get_id() const noexcept { return id_; }
  std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return count_ * size_; }
  std::size_t get_global_range(int dimension) const noexcept { return count_[dimension] * size_[dimension]; }

  template <typename Function>
  void parallel_for_work_item(const Function& function) const noexcept {
    const auto visit = [&](const id_type& local) { function(make_item(local, size_, local)); };
    if (detail::__sickle_hint_is_spread()) {
      detail::walk_team(static_cast<std::uint32_t>(size_.size()),
                        [&](std::uint32_t item) { visit(detail::delinearize(item, size_)); });
    } else {
      detail::walk_rows<true, true>(size_, 0, size_.size(), visit);
    }
  }

  /// Logical work-items that fall on one physical work-item share its private_memory, so they are not independent.
  template <typename Function>
  void parallel_for_work_item(range_type logical_range, const Function& function) const noexcept {
    const auto visit = [&](const id_type& logical, const id_type& physical) {
      function(make_item(logical, logical_range, physical));
    };
    if (detail::__sickle_hint_is_spread()) {
      detail::walk_logical_range(logical_range, size_, visit);
    } else {
      detail::walk_rows<false, false>(logical_range, 0, logical_range.size(),
                                      [&](const id_type& logical) { visit(logical, logical % size_); });
    }
  }

  friend bool operator==(const group& lhs, const group& rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.count_ == rhs.count_ && lhs.size_ == rhs.size_;
  }
  friend bool operator!=(const group& lhs, const group& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::internal;
  /// The running work-group. In a hierarchical kernel, `size` need not be the size that was launched.
  explicit group(const range_type& size)
      : id_(detail::group_id<Dimensions>()), count_(detail::group_count<Dimensions>()), size_(size) {}

  h_item<Dimensions> make_item(const id_type& logical, const range_type& logical_range, const id_type& physical) const {
    using detail::internal;
    using place = item<Dimensions, false>;
    return internal::make<h_item<Dimensions>>(internal::make<place>(id_ * size_ + physical, get_global_range()),
                                              internal::make<place>(logical, logical_range),
                                              internal::make<place>(physical, size_));
  }

  id_type id_;
  range_type count_;
  range_type size_;
};

}  // namespace sycl
