// sycl_ext_oneapi_local_memory: an object that a work-group shares, made inside the kernel.
#pragma once

#include <new>

#include <sycl/detail/group_variable.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {
namespace detail {

/// A work-group, and the line that passed it.
struct group_at_line {
  template <int Dimensions>
  group_at_line(const group<Dimensions>& /*g*/, int line = __builtin_LINE()) : line(line) {}

  int line;
};

/// One work-item constructs, and all wait for it.
template <typename Construct>
void construct_for_group(const Construct& construct) {
  if (local_linear_id() == 0) construct();
  __sickle_group_barrier();
}

}  // namespace detail

namespace ext::oneapi {

template <typename T, typename Group = void>
__attribute__((always_inline)) inline local_ptr<T> group_local_memory_for_overwrite(sycl::detail::group_at_line g) {
  T* const object = sycl::detail::group_variable<T>(nullptr, g.line);
  if constexpr (!std::is_trivially_default_constructible_v<T>)
    sycl::detail::construct_for_group([&] { ::new (static_cast<void*>(object)) T; });
  return object;
}

template <typename T, typename Group = void, typename... Arguments>
__attribute__((always_inline)) inline local_ptr<T> group_local_memory(sycl::detail::group_at_line g,
                                                                      Arguments&&... arguments) {
  T* const object = sycl::detail::group_variable<T>(nullptr, g.line);
  // In a loop, others may still be using the object of the last turn.
  sycl::detail::__sickle_group_barrier();
  using element = std::remove_all_extents_t<T>;
  if constexpr (std::is_array_v<T> && sizeof...(Arguments) == 0) {
    for (std::uint32_t i = sycl::detail::local_linear_id(); i < sizeof(T) / sizeof(element);
         i += sycl::detail::local_linear_size())
      ::new (static_cast<void*>(reinterpret_cast<element*>(object) + i)) element();
    sycl::detail::__sickle_group_barrier();
  } else {
    sycl::detail::construct_for_group([&] {
      if constexpr (std::is_constructible_v<T, Arguments...> && !std::is_array_v<T>) {
        ::new (static_cast<void*>(object)) T(std::forward<Arguments>(arguments)...);
      } else {
        ::new (static_cast<void*>(object)) T{std::forward<Arguments>(arguments)...};
      }
    });
  }
  return object;
}

}  // namespace ext::oneapi
}  // namespace sycl
