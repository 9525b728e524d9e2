// sycl_ext_oneapi_work_group_static: a variable of which each work-group has its own.
#pragma once

#include <sycl/detail/group_variable.hpp>

namespace sycl::ext::oneapi::experimental {

/// A static one is known by its address. An automatic one finds its storage where it is declared.
template <typename T>
class work_group_static final {
  static_assert(std::is_trivially_default_constructible_v<T>, "nothing constructs the value of a work_group_static");

 public:
  __attribute__((always_inline)) constexpr work_group_static(
      sycl::detail::source_line line = sycl::detail::source_line(__builtin_LINE())) {
    // g++ may initialize a static one at run time all the same.
    if (__builtin_is_constant_evaluated() || (!sycl::detail::__sickle_on_device() && sycl::detail::is_static(this))) {
      key_ = this;
    } else {
      storage_ = sycl::detail::group_variable<T>(nullptr, int(line));
    }
  }
  work_group_static(const work_group_static&) = delete;
  work_group_static& operator=(const work_group_static&) = delete;

  T* operator&() const noexcept { return key_ != nullptr ? sycl::detail::group_variable<T>(key_, 0) : storage_; }
  operator T&() const noexcept { return *operator&(); }

  template <typename U = T, std::enable_if_t<!std::is_array_v<U>, int> = 0>
  const work_group_static& operator=(const std::remove_extent_t<T>& value) const noexcept {
    *operator&() = value;
    return *this;
  }

 private:
  const void* key_ = nullptr;
  T* storage_ = nullptr;
};

}  // namespace sycl::ext::oneapi::experimental
