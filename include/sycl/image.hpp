// sycl::unsampled_image and sycl::sampled_image: buffers of bytes, with the layout of their pixels.
#pragma once

#include <sycl/buffer.hpp>
#include <sycl/image_accessor.hpp>

namespace sycl {

namespace property::image {
using buffer::context_bound;
using buffer::use_host_ptr;
using buffer::use_mutex;
}  // namespace property::image

namespace detail {

/// A parameter that takes the row pitch, and in three dimensions the slice pitch, in bytes.
template <int Dimensions>
using image_pitch = std::conditional_t<Dimensions == 1, not_an_element, range<stored_dimensions(Dimensions - 1)>>;

/// `pitch` is null for rows and slices that lie close together.
template <int Dimensions>
image_layout<Dimensions> lay_out(image_format format, const range<Dimensions>& extent,
                                 [[maybe_unused]] const image_pitch<Dimensions>* pitch) {
  image_layout<Dimensions> layout{format, {}, {with_channel_type(format, [](auto one) { return 4 * sizeof one; })}};
  for (int axis = 0; axis < Dimensions; ++axis) {
    if (extent[axis] > max_image_extent) raise(errc::invalid, "an image has at most 16777216 pixels along each axis");
    layout.extent[axis] = static_cast<int>(extent[axis]);
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(layout.pitch[axis], extent[axis], &bytes))
      raise(errc::memory_allocation, "an image is larger than any memory");
    if constexpr (Dimensions > 1) {
      if (axis + 1 == Dimensions) break;
      layout.pitch[axis + 1] = pitch != nullptr ? (*pitch)[axis] : bytes;
      if (layout.pitch[axis + 1] < bytes)
        raise(errc::invalid, "an image's pitch, which counts bytes, is shorter than its rows or slices");
    }
  }
  return layout;
}

template <typename Derived, int Dimensions, typename AllocatorT>
class image_base : public property_queries_of<Derived> {
 public:
  range<Dimensions> get_range() const {
    return make_index<range<Dimensions>>([this](int axis) { return static_cast<std::size_t>(layout_.extent[axis]); });
  }
  template <int D = Dimensions, std::enable_if_t<(D > 1), int> = 0>
  range<D - 1> get_pitch() const {
    return make_index<range<D - 1>>([this](int axis) { return layout_.pitch[axis + 1]; });
  }
  std::size_t byte_size() const noexcept { return layout_.byte_size(); }
  std::size_t size() const noexcept { return layout_.size(); }
  AllocatorT get_allocator() const { return state_.get_allocator(); }

  friend bool operator==(const Derived& lhs, const Derived& rhs) noexcept { return lhs.state_ == rhs.state_; }
  friend bool operator!=(const Derived& lhs, const Derived& rhs) noexcept { return !(lhs == rhs); }

 protected:
  friend state_access;
  template <typename, typename, typename, int>
  friend class image_access;

  template <typename Data>
  image_base(const Data& data, const image_layout<Dimensions>& layout, const AllocatorT& allocator,
             const property_list& properties)
      : state_(as_bytes(data), range<1>(layout.byte_size()), allocator, properties), layout_(layout) {}

  buffer<std::byte, 1, AllocatorT> state_;
  image_layout<Dimensions> layout_;

 private:
  static std::byte* as_bytes(void* data) { return static_cast<std::byte*>(data); }
  static const std::byte* as_bytes(const void* data) { return static_cast<const std::byte*>(data); }
  template <typename Void>
  static std::shared_ptr<std::byte> as_bytes(const std::shared_ptr<Void>& data) {
    return {data, const_cast<std::byte*>(as_bytes(data.get()))};
  }
};

}  // namespace detail

// After its own parameters, each constructor takes a range, then perhaps a pitch, an allocator and properties.
#define SICKLE_IMAGE_CONSTRUCTOR(name, parameters, data, pitch, more)                                    \
  name(SICKLE_LIST parameters, const property_list& properties = {})                                     \
      : base(data, detail::lay_out(format, extent, pitch), AllocatorT{}, properties) SICKLE_LIST more {} \
  name(SICKLE_LIST parameters, AllocatorT allocator, const property_list& properties = {})               \
      : base(data, detail::lay_out(format, extent, pitch), allocator, properties) SICKLE_LIST more {}
#define SICKLE_IMAGE_CONSTRUCTORS(name, parameters, data, more)                                                      \
  SICKLE_IMAGE_CONSTRUCTOR(name, (SICKLE_LIST parameters, const range<Dimensions>& extent), data, nullptr, more)     \
  SICKLE_IMAGE_CONSTRUCTOR(                                                                                          \
      name, (SICKLE_LIST parameters, const range<Dimensions>& extent, const detail::image_pitch<Dimensions>& pitch), \
      data, &pitch, more)

template <int Dimensions, typename AllocatorT>
class unsampled_image : public detail::image_base<unsampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
  using base = typename unsampled_image::image_base;

 public:
  SICKLE_IMAGE_CONSTRUCTORS(unsampled_image, (image_format format), static_cast<void*>(nullptr), ())
  SICKLE_IMAGE_CONSTRUCTORS(unsampled_image, (void* data, image_format format), data, ())
  SICKLE_IMAGE_CONSTRUCTORS(unsampled_image, (const std::shared_ptr<void>& data, image_format format), data, ())

  template <typename DataT, access_mode Mode = detail::default_mode<DataT>, image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target> get_access(handler& group,
                                                                       const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT, access_mode Mode = detail::default_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode> get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }

  /// The destination receives the image's bytes, as elements of its own type.
  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_null_pointer_v<Destination>) {
      this->state_.set_final_data(nullptr);
    } else if constexpr (std::is_convertible_v<Destination, void*>) {
      this->state_.set_final_data(static_cast<void*>(destination));
    } else if constexpr (std::is_convertible_v<Destination, std::weak_ptr<void>>) {
      this->state_.set_final_data(std::weak_ptr<void>(destination));
    } else {
      using value = typename std::iterator_traits<Destination>::value_type;
      this->state_.template reinterpret<std::conditional_t<std::is_void_v<value>, std::byte, value>>().set_final_data(
          destination);
    }
  }
  void set_write_back(bool enabled = true) { this->state_.set_write_back(enabled); }
};

template <int Dimensions, typename AllocatorT>
class sampled_image : public detail::image_base<sampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
  using base = typename sampled_image::image_base;

 public:
  SICKLE_IMAGE_CONSTRUCTORS(sampled_image, (const void* data, image_format format, image_sampler sampler), data,
                            (, sampler_(sampler)))
  SICKLE_IMAGE_CONSTRUCTORS(sampled_image,
                            (const std::shared_ptr<const void>& data, image_format format, image_sampler sampler), data,
                            (, sampler_(sampler)))

  template <typename DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target> get_access(handler& group, const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT>
  host_sampled_image_accessor<DataT, Dimensions> get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }

 private:
  template <typename, typename, typename, int>
  friend class detail::sampled_access;

  image_sampler sampler_;
};

#undef SICKLE_IMAGE_CONSTRUCTORS
#undef SICKLE_IMAGE_CONSTRUCTOR

template <typename Property, int Dimensions, typename AllocatorT>
struct is_property_of<Property, unsampled_image<Dimensions, AllocatorT>> : is_property_of<Property, buffer<std::byte>> {
};
template <typename Property, int Dimensions, typename AllocatorT>
struct is_property_of<Property, sampled_image<Dimensions, AllocatorT>> : is_property_of<Property, buffer<std::byte>> {};

}  // namespace sycl

template <int Dimensions, typename AllocatorT>
struct std::hash<sycl::unsampled_image<Dimensions, AllocatorT>> : sycl::detail::handle_hash {};
template <int Dimensions, typename AllocatorT>
struct std::hash<sycl::sampled_image<Dimensions, AllocatorT>> : sycl::detail::handle_hash {};
