// The default allocator of buffers.
#pragma once

#include <memory>

namespace sycl {

template <typename T>
class buffer_allocator {
 public:
  using value_type = T;

  buffer_allocator() = default;
  template <typename U>
  buffer_allocator(const buffer_allocator<U>&) noexcept {}

  T* allocate(std::size_t count) { return std::allocator<T>{}.allocate(count); }
  void deallocate(T* pointer, std::size_t count) { std::allocator<T>{}.deallocate(pointer, count); }

  friend bool operator==(buffer_allocator, buffer_allocator) noexcept { return true; }
  friend bool operator!=(buffer_allocator, buffer_allocator) noexcept { return false; }
};

template <typename T, int Dimensions = 1, typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer;

}  // namespace sycl
