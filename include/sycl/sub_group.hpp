// sycl::sub_group: the work-items of a work-group that can exchange values directly.
#pragma once

#include <utility>

#include <sycl/access.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {

template <typename DataT, int NumElements>
class vec;

class sub_group {
 public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;

  linear_id_type get_group_linear_id() const noexcept { return id_; }
  linear_id_type get_local_linear_id() const noexcept { return detail::__sickle_sub_group_lane(); }
  linear_id_type get_group_linear_range() const noexcept { return detail::__sickle_sub_group_count(); }
  linear_id_type get_local_linear_range() const noexcept { return detail::__sickle_sub_group_size(); }

  id_type get_group_id() const noexcept { return get_group_linear_id(); }
  id_type get_local_id() const noexcept { return get_local_linear_id(); }
  range_type get_group_range() const noexcept { return get_group_linear_range(); }
  range_type get_local_range() const noexcept { return get_local_linear_range(); }
  range_type get_max_local_range() const noexcept { return detail::__sickle_sub_group_max_size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // What DPC++ had before the group functions of SYCL 2020, which these find where they are instantiated.
  template <typename Self = sub_group>
  void barrier(access::fence_space /*space*/ = access::fence_space::global_and_local) const {
    group_barrier(static_cast<const Self&>(*this));
  }
#define SICKLE_SHUFFLE(name, function, Argument) \
  template <typename T>                          \
  T name(T x, Argument argument) const {         \
    return function(*this, x, argument);         \
  }
  SICKLE_SHUFFLE(shuffle, select_from_group, id_type)
  SICKLE_SHUFFLE(shuffle_down, shift_group_left, linear_id_type)
  SICKLE_SHUFFLE(shuffle_up, shift_group_right, linear_id_type)
  SICKLE_SHUFFLE(shuffle_xor, permute_group_by_xor, id_type)
#undef SICKLE_SHUFFLE
  template <typename Pointer>
  auto load(Pointer source) const {
    return source[get_local_linear_id()];
  }
  template <int N, typename Pointer, typename T = std::decay_t<decltype(*std::declval<Pointer>())>>
  vec<T, N> load(Pointer source) const {
    vec<T, N> x{};
    for (int i = 0; i < N; ++i) x[i] = load(source + i * get_max_local_range()[0]);
    return x;
  }
  template <typename Pointer, typename T>
  void store(Pointer target, const T& x) const {
    target[get_local_linear_id()] = x;
  }
  template <int N, typename Pointer, typename T>
  void store(Pointer target, const vec<T, N>& x) const {
    for (int i = 0; i < N; ++i) store(target + i * get_max_local_range()[0], x[i]);
  }

  friend bool operator==(const sub_group& lhs, const sub_group& rhs) noexcept { return lhs.id_ == rhs.id_; }
  friend bool operator!=(const sub_group& lhs, const sub_group& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::internal;
  explicit sub_group(linear_id_type index) : id_(index) {}

  linear_id_type id_;
};

}  // namespace sycl
