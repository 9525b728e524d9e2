// make_buffer and make_*_image: SYCL memory that starts from, and ends in, a backend's own memory object.
#pragma once

#include <sycl/image.hpp>
#include <sycl/interop.hpp>

namespace sycl {
namespace detail {

struct foreign_shape {
  std::size_t bytes;
  image_format format;
  std::size_t extent[3];
};

/// Throws unless the object is an image of so many dimensions, or a buffer if that is 0.
SICKLE_API foreign_shape shape_of_foreign(backend which, std::uintptr_t native, const context& owner, int dimensions);
/// Fills `copy` from the object once `available` is complete.
SICKLE_API void mirror_foreign(const buffer_base& copy, std::uintptr_t native, const context& owner,
                               const event& available, bool writes_back);

template <int Dimensions>
range<Dimensions> image_range(const foreign_shape& shape) {
  return make_index<range<Dimensions>>([&](int axis) { return shape.extent[axis]; });
}

}  // namespace detail

template <backend Backend, typename T, int Dimensions = 1,
          typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
buffer<T, Dimensions, AllocatorT> make_buffer(const backend_input_t<Backend, buffer<T, Dimensions, AllocatorT>>& native,
                                              const context& owner, const event& available = {}) {
  static_assert(Dimensions == 1, "make_buffer gives one dimension; buffer::reinterpret gives more");
  const std::size_t bytes = detail::shape_of_foreign(Backend, (std::uintptr_t)native, owner, 0).bytes;
  if (bytes % sizeof(T) != 0)
    detail::raise(errc::invalid, "make_buffer: the native buffer does not hold a whole number of elements");
  buffer<T, Dimensions, AllocatorT> made{range<1>(bytes / sizeof(T))};
  detail::mirror_foreign(made, (std::uintptr_t)native, owner, available, !std::is_const_v<T>);
  return made;
}

template <backend Backend, int Dimensions = 1, typename AllocatorT = image_allocator>
unsampled_image<Dimensions, AllocatorT> make_unsampled_image(
    const backend_input_t<Backend, unsampled_image<Dimensions, AllocatorT>>& native, const context& owner,
    const event& available = {}) {
  const detail::foreign_shape shape = detail::shape_of_foreign(Backend, (std::uintptr_t)native, owner, Dimensions);
  unsampled_image<Dimensions, AllocatorT> made{shape.format, detail::image_range<Dimensions>(shape)};
  detail::mirror_foreign(detail::state_access::of(made), (std::uintptr_t)native, owner, available, true);
  return made;
}

template <backend Backend, int Dimensions = 1, typename AllocatorT = image_allocator>
sampled_image<Dimensions, AllocatorT> make_sampled_image(
    const backend_input_t<Backend, sampled_image<Dimensions, AllocatorT>>& native, const context& owner,
    image_sampler sampler, const event& available = {}) {
  const detail::foreign_shape shape = detail::shape_of_foreign(Backend, (std::uintptr_t)native, owner, Dimensions);
  sampled_image<Dimensions, AllocatorT> made{static_cast<const void*>(nullptr), shape.format, sampler,
                                             detail::image_range<Dimensions>(shape)};
  detail::mirror_foreign(detail::state_access::of(made), (std::uintptr_t)native, owner, available, false);
  return made;
}

}  // namespace sycl
