// sycl::private_memory: one value for each work-item of a hierarchical kernel.
#pragma once

#include <new>

#include <sycl/detail/launch.hpp>
#include <sycl/group.hpp>

namespace sycl {

/// One physical work-item runs the whole group and kernels have no heap, so this has room for the largest group.
template <typename T, int Dimensions = 1>
class private_memory {
 public:
  private_memory(const group<Dimensions>& owner) : count_(owner.get_local_linear_range()) {
    if (count_ > detail::max_hierarchical_group_size) detail::__sickle_trap();
    for (std::size_t i = 0; i < count_; ++i) ::new (static_cast<void*>(values_ + i)) holder;
  }
  private_memory(const private_memory&) = delete;
  private_memory& operator=(const private_memory&) = delete;
  ~private_memory() {
    for (std::size_t i = 0; i < count_; ++i) values_[i].~holder();
  }

  T& operator()(const h_item<Dimensions>& work_item) {
    return values_[work_item.get_physical_local().get_linear_id()].value;
  }

 private:
  /// Lets T be an array.
  struct holder {
    T value;
  };

  union {
    holder values_[detail::max_hierarchical_group_size];
  };
  std::size_t count_;
};

}  // namespace sycl
