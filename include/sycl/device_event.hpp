// sycl::device_event, and the copies between global and local memory that return one.
#pragma once

#include <sycl/detail/work_item.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

/// Each work-item does its share of a copy at once, so waiting is meeting the others.
class device_event {
 public:
  void wait() noexcept { detail::__sickle_group_barrier(); }

 private:
  friend detail::internal;
  explicit device_event() = default;
};

namespace detail {

/// The members that group and nd_item have in common.
class work_group_operations {
  template <typename To, typename From>
  using event_if_copyable = std::enable_if_t<std::is_same_v<To, std::remove_const_t<From>>, device_event>;

 public:
  template <typename To, typename From, access::decorated ToDecoration, access::decorated FromDecoration>
  event_if_copyable<To, From> async_work_group_copy(local_ptr<To, ToDecoration> destination,
                                                    global_ptr<From, FromDecoration> source, std::size_t count,
                                                    std::size_t source_stride = 1) const noexcept {
    return copy(destination.get(), 1, source.get(), source_stride, count);
  }

  template <typename To, typename From, access::decorated ToDecoration, access::decorated FromDecoration>
  event_if_copyable<To, From> async_work_group_copy(global_ptr<To, ToDecoration> destination,
                                                    local_ptr<From, FromDecoration> source, std::size_t count,
                                                    std::size_t destination_stride = 1) const noexcept {
    return copy(destination.get(), destination_stride, source.get(), 1, count);
  }

  template <typename... Events>
  void wait_for(Events... /*events*/) const noexcept {
    static_assert((std::is_same_v<Events, device_event> && ...), "wait_for takes device_events");
    __sickle_group_barrier();
  }

  template <access_mode Mode = access_mode::read_write>
  void mem_fence(access::fence_space /*space*/ = access::fence_space::global_and_local) const {
    __sickle_fence(order_acq_rel, scope_work_group);
  }

 private:
  template <typename T>
  static device_event copy(T* to, std::size_t to_stride, const T* from, std::size_t from_stride, std::size_t count) {
    for (std::size_t i = local_linear_id(); i < count; i += local_linear_size())
      to[i * to_stride] = from[i * from_stride];
    return internal::make<device_event>();
  }
};

}  // namespace detail
}  // namespace sycl
