// Unified shared memory: allocation, queries and usm_allocator.
#pragma once

#include <sycl/queue.hpp>

namespace sycl {

namespace usm {
enum class alloc { host, device, shared, unknown };
}

namespace detail {

/// Null if the memory cannot be had. `target` is null for host memory.
SICKLE_API void* allocate_usm(std::size_t alignment, std::size_t count, std::size_t element_size,
                              std::size_t element_alignment, const device* target, const context& owner,
                              usm::alloc kind);

template <typename T>
T* allocate_usm(std::size_t alignment, std::size_t count, const device* target, const context& owner, usm::alloc kind) {
  using element = std::conditional_t<std::is_void_v<T>, char, T>;
  return static_cast<T*>(allocate_usm(alignment, count, sizeof(element), alignof(element), target, owner, kind));
}

template <typename T>
T* allocate_usm(std::size_t alignment, std::size_t count, const queue& owner, usm::alloc kind) {
  const device target = owner.get_device();
  return allocate_usm<T>(alignment, count, &target, owner.get_context(), kind);
}

}  // namespace detail

// Each allocation function comes with and without an alignment, and counts bytes when it is given no type.
#define SICKLE_USM_FUNCTIONS(suffix, parameters, arguments)                                  \
  template <typename T = void>                                                               \
  T* aligned_alloc##suffix(std::size_t alignment, std::size_t count, SICKLE_LIST parameters, \
                           const property_list& = {}) {                                      \
    return detail::allocate_usm<T>(alignment, count, SICKLE_LIST arguments);                 \
  }                                                                                          \
  template <typename T = void>                                                               \
  T* malloc##suffix(std::size_t count, SICKLE_LIST parameters, const property_list& = {}) {  \
    return detail::allocate_usm<T>(0, count, SICKLE_LIST arguments);                         \
  }
SICKLE_USM_FUNCTIONS(_device, (const device& target, const context& owner), (&target, owner, usm::alloc::device))
SICKLE_USM_FUNCTIONS(_device, (const queue& owner), (owner, usm::alloc::device))
SICKLE_USM_FUNCTIONS(_shared, (const device& target, const context& owner), (&target, owner, usm::alloc::shared))
SICKLE_USM_FUNCTIONS(_shared, (const queue& owner), (owner, usm::alloc::shared))
SICKLE_USM_FUNCTIONS(_host, (const context& owner), (nullptr, owner, usm::alloc::host))
SICKLE_USM_FUNCTIONS(_host, (const queue& owner), (owner, usm::alloc::host))
SICKLE_USM_FUNCTIONS(, (const device& target, const context& owner, usm::alloc kind), (&target, owner, kind))
SICKLE_USM_FUNCTIONS(, (const queue& owner, usm::alloc kind), (owner, kind))
#undef SICKLE_USM_FUNCTIONS

SICKLE_API void free(void* address, const context& owner);
SICKLE_API void free(void* address, const queue& owner);
SICKLE_API usm::alloc get_pointer_type(const void* address, const context& owner);
SICKLE_API device get_pointer_device(const void* address, const context& owner);

template <typename T, usm::alloc Kind, std::size_t Alignment = 0>
class usm_allocator {
  static_assert(Kind != usm::alloc::device, "containers cannot construct elements in device memory");

 public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <typename U>
  struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator() = delete;
  usm_allocator(context owner, const device& target, const property_list& /*properties*/ = {})
      : context_(std::move(owner)), device_(target) {}
  usm_allocator(const queue& owner, const property_list& /*properties*/ = {})
      : context_(owner.get_context()), device_(owner.get_device()) {}
  // No move: a container goes on using the allocator that it moved from.
  usm_allocator(const usm_allocator&) = default;
  usm_allocator& operator=(const usm_allocator&) = default;
  template <typename U>
  usm_allocator(const usm_allocator<U, Kind, Alignment>& other) noexcept
      : context_(other.context_), device_(other.device_) {}

  T* allocate(std::size_t count) {
    T* const address = detail::allocate_usm<T>(Alignment, count, &device_, context_, Kind);
    if (address == nullptr && count != 0) detail::raise(errc::memory_allocation, "usm_allocator: out of memory");
    return address;
  }
  void deallocate(T* address, std::size_t /*count*/) { sycl::free(address, context_); }

  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment>& other) const {
    return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ && device_ == other.device_;
  }
  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment>& other) const {
    return !(*this == other);
  }

 private:
  template <typename, usm::alloc, std::size_t>
  friend class usm_allocator;

  context context_;
  device device_;
};

}  // namespace sycl
