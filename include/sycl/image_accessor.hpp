// The accessors of images, for commands and for the host. Each wraps an accessor to the image's bytes.
#pragma once

#include <sycl/detail/pixels.hpp>
#include <sycl/host_accessor.hpp>

namespace sycl {

using image_allocator = buffer_allocator<std::byte>;

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class unsampled_image;
template <int Dimensions = 1, typename AllocatorT = image_allocator>
class sampled_image;

namespace detail {

/// Throws if a kernel is to use an image on a device that has none.
SICKLE_API handler& for_images(handler& group, image_target where);

template <access_mode Mode, image_target Target>
using image_bytes = accessor<std::byte, 1, Mode, Target == image_target::device ? target::device : target::host_task>;

/// A number in one dimension; a vector of two or four in more.
template <typename T, int Dimensions, typename Coordinates>
vec<T, Dimensions> image_place(const Coordinates& given) {
  const vec<T, Dimensions == 3 ? 4 : Dimensions> all = given;
  vec<T, Dimensions> place;
  for (int axis = 0; axis < Dimensions; ++axis) place[axis] = all[axis];
  return place;
}

template <typename Derived, typename Bytes, typename DataT, int Dimensions>
class image_access : public property_queries_of<Derived> {
 protected:
  using color = std::remove_const_t<DataT>;
  static_assert(std::is_same_v<color, vec<int, 4>> || std::is_same_v<color, vec<unsigned, 4>> ||
                    std::is_same_v<color, vec<float, 4>> || std::is_same_v<color, vec<half, 4>>,
                "the pixels of an image are accessed as int4, uint4, float4 or half4");

 public:
  using value_type = std::conditional_t<std::is_const_v<typename Bytes::value_type>, const DataT, DataT>;
  using reference = value_type&;
  using const_reference = const DataT&;

  std::size_t size() const noexcept { return layout_.size(); }

  friend bool operator==(const Derived& lhs, const Derived& rhs) noexcept { return lhs.state_ == rhs.state_; }
  friend bool operator!=(const Derived& lhs, const Derived& rhs) noexcept { return !(lhs == rhs); }

 protected:
  friend state_access;
  template <typename, typename, typename, int>
  friend class image_access;

  template <typename Image, typename... Arguments>
  image_access(state_access, Image& image, Arguments&... arguments)
      : state_(image.state_, arguments...), layout_(image.layout_) {}
  template <typename Other, typename U>
  explicit image_access(const image_access<Other, Bytes, U, Dimensions>& other)
      : state_(other.state_), layout_(other.layout_) {}

  Bytes state_;
  image_layout<Dimensions> layout_;
};

template <typename Derived, typename Bytes, typename DataT, int Dimensions>
class unsampled_access : public image_access<Derived, Bytes, DataT, Dimensions> {
  using base = typename unsampled_access::image_access;

 public:
  template <typename CoordT>
  typename base::color read(const CoordT& place) const noexcept {
    return this->layout_.template read<typename base::color>(this->state_.begin(), image_place<int, Dimensions>(place));
  }
  template <typename CoordT, typename B = Bytes, std::enable_if_t<!std::is_const_v<typename B::value_type>, int> = 0>
  void write(const CoordT& place, const DataT& value) const {
    this->layout_.write(this->state_.begin(), image_place<int, Dimensions>(place), value);
  }

 protected:
  using base::base;
};

template <typename Derived, typename Bytes, typename DataT, int Dimensions>
class sampled_access : public image_access<Derived, Bytes, DataT, Dimensions> {
  using base = typename sampled_access::image_access;

 public:
  template <typename CoordT>
  typename base::color read(const CoordT& place) const noexcept {
    return this->layout_.template sample<typename base::color>(this->state_.begin(), sampler_,
                                                               image_place<float, Dimensions>(place));
  }

 protected:
  template <typename, typename, typename, int>
  friend class sampled_access;

  template <typename Image, typename... Arguments>
  sampled_access(state_access access, Image& image, Arguments&... arguments)
      : base(access, image, arguments...), sampler_(image.sampler_) {}
  template <typename Other, typename U>
  explicit sampled_access(const sampled_access<Other, Bytes, U, Dimensions>& other)
      : base(other), sampler_(other.sampler_) {}

 private:
  image_sampler sampler_;
};

/// Read-only image accessors convert by gaining or losing const.
template <typename From, typename To, access_mode Mode = access_mode::read>
using if_image_converts = std::enable_if_t<accessor_converts<From, Mode, To, Mode>, int>;

}  // namespace detail

template <typename DataT, int Dimensions, access_mode Mode, image_target Target = image_target::device>
class unsampled_image_accessor
    : public detail::unsampled_access<unsampled_image_accessor<DataT, Dimensions, Mode, Target>,
                                      detail::image_bytes<Mode, Target>, DataT, Dimensions> {
  using base = typename unsampled_image_accessor::unsampled_access;

 public:
  template <typename AllocatorT>
  unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT>& image, handler& group,
                           const property_list& properties = {})
      : base(detail::state_access{}, image, detail::for_images(group, Target), properties) {}
  template <typename U, detail::if_image_converts<U, DataT, Mode> = 0>
  unsampled_image_accessor(const unsampled_image_accessor<U, Dimensions, Mode, Target>& other) : base(other) {}
};

template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>>
class host_unsampled_image_accessor
    : public detail::unsampled_access<host_unsampled_image_accessor<DataT, Dimensions, Mode>,
                                      host_accessor<std::byte, 1, Mode>, DataT, Dimensions> {
  using base = typename host_unsampled_image_accessor::unsampled_access;

 public:
  template <typename AllocatorT>
  host_unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT>& image, const property_list& properties = {})
      : base(detail::state_access{}, image, properties) {}
  template <typename U, detail::if_image_converts<U, DataT, Mode> = 0>
  host_unsampled_image_accessor(const host_unsampled_image_accessor<U, Dimensions, Mode>& other) : base(other) {}
};

template <typename DataT, int Dimensions, image_target Target = image_target::device>
class sampled_image_accessor
    : public detail::sampled_access<sampled_image_accessor<DataT, Dimensions, Target>,
                                    detail::image_bytes<access_mode::read, Target>, DataT, Dimensions> {
  using base = typename sampled_image_accessor::sampled_access;

 public:
  template <typename AllocatorT>
  sampled_image_accessor(sampled_image<Dimensions, AllocatorT>& image, handler& group,
                         const property_list& properties = {})
      : base(detail::state_access{}, image, detail::for_images(group, Target), properties) {}
  template <typename U, detail::if_image_converts<U, DataT> = 0>
  sampled_image_accessor(const sampled_image_accessor<U, Dimensions, Target>& other) : base(other) {}
};

template <typename DataT, int Dimensions>
class host_sampled_image_accessor
    : public detail::sampled_access<host_sampled_image_accessor<DataT, Dimensions>,
                                    host_accessor<std::byte, 1, access_mode::read>, DataT, Dimensions> {
  using base = typename host_sampled_image_accessor::sampled_access;

 public:
  template <typename AllocatorT>
  host_sampled_image_accessor(sampled_image<Dimensions, AllocatorT>& image, const property_list& properties = {})
      : base(detail::state_access{}, image, properties) {}
  template <typename U, detail::if_image_converts<U, DataT> = 0>
  host_sampled_image_accessor(const host_sampled_image_accessor<U, Dimensions>& other) : base(other) {}
};

template <typename DataT, int Dimensions, access_mode Mode, image_target Target>
struct is_property_of<property::no_init, unsampled_image_accessor<DataT, Dimensions, Mode, Target>> : std::true_type {};
template <typename DataT, int Dimensions, access_mode Mode>
struct is_property_of<property::no_init, host_unsampled_image_accessor<DataT, Dimensions, Mode>> : std::true_type {};

}  // namespace sycl

template <typename DataT, int Dimensions, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<DataT, Dimensions, Mode, Target>> : sycl::detail::handle_hash {};
template <typename DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<DataT, Dimensions, Mode>> : sycl::detail::handle_hash {};
template <typename DataT, int Dimensions, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<DataT, Dimensions, Target>> : sycl::detail::handle_hash {};
template <typename DataT, int Dimensions>
struct std::hash<sycl::host_sampled_image_accessor<DataT, Dimensions>> : sycl::detail::handle_hash {};
