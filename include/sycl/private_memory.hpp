// sycl::private_memory: one value for each work-item of a hierarchical kernel.
#pragma once

#include <new>

#include <sycl/detail/launch.hpp>
#include <sycl/group.hpp>

namespace sycl {

/// One work-item may run the whole group and kernels have no heap, so this has room for the largest group.
template <typename T, int Dimensions = 1>
class private_memory {
 public:
  private_memory(const group<Dimensions>& owner) : count_(owner.get_local_linear_range()) {
    if (count_ > detail::max_hierarchical_group_size) detail::__sickle_trap();
    for_each([](holder* place) { ::new (static_cast<void*>(place)) holder; });
  }
  private_memory(const private_memory&) = delete;
  private_memory& operator=(const private_memory&) = delete;
  ~private_memory() {
    if constexpr (!std::is_trivially_destructible_v<T>) for_each([](holder* place) { place->~holder(); });
  }

  T& operator()(const h_item<Dimensions>& work_item) {
    return at(work_item.get_physical_local().get_linear_id())->value;
  }

 private:
  /// Lets T be an array.
  struct holder {
    T value;
  };

  holder* at(std::size_t item) {
    void* const own = detail::__sickle_hint_is_spread()
                          ? detail::__sickle_hint_own_memory(this, sizeof(holder), alignof(holder))
                          : nullptr;
    return own != nullptr ? static_cast<holder*>(own) : values_ + item;
  }

  template <typename Visit>
  void for_each(Visit visit) {
    if (detail::__sickle_hint_is_spread()) {
      detail::walk_team(static_cast<std::uint32_t>(count_), [&](std::uint32_t item) { visit(at(item)); });
    } else {
      for (std::size_t item = 0; item < count_; ++item) visit(values_ + item);
    }
  }

  union {
    holder values_[detail::max_hierarchical_group_size];
  };
  std::size_t count_;
};

}  // namespace sycl
