// sycl::buffer: data that the runtime moves to where accessors need it.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/buffer_allocator.hpp>
#include <sycl/context.hpp>
#include <sycl/detail/buffer_base.hpp>
#include <sycl/host_accessor.hpp>

namespace std {
class mutex;  // <mutex> would cost every program a tenth of a second.
}

namespace sycl {

namespace property::buffer {

struct use_host_ptr : detail::property_tag<detail::property_id::use_host_ptr> {};

class use_mutex : public detail::property_tag<detail::property_id::use_mutex> {
 public:
  use_mutex(std::mutex& mutex) : mutex_(&mutex) {}
  std::mutex* get_mutex_ptr() const { return mutex_; }

  void store(detail::property_values& values) const { values.mutex = mutex_; }
  template <typename Property>
  static Property load(const detail::property_values& values) {
    return *static_cast<std::mutex*>(values.mutex);
  }

 private:
  std::mutex* mutex_;
};

class context_bound : public detail::property_tag<detail::property_id::context_bound> {
 public:
  context_bound(context bound) : context_(std::move(bound)) {}
  context get_context() const { return context_; }

  void store(detail::property_values& values) const { values.object = detail::state_access::of(context_); }
  template <typename Property>
  static Property load(const detail::property_values& values) {
    return detail::state_access::make<context>(std::static_pointer_cast<detail::context_state>(values.object));
  }

 private:
  context context_;
};

}  // namespace property::buffer

namespace detail {

template <typename Allocator>
class host_allocator_for final : public host_allocator {
 public:
  host_allocator_for(const Allocator& allocator, std::size_t bytes)
      : allocator_(allocator), count_((bytes + sizeof(element) - 1) / sizeof(element)) {}
  void* allocate() override { return allocator_.allocate(count_); }
  void deallocate(void* memory) override { allocator_.deallocate(static_cast<element*>(memory), count_); }

 private:
  using element = typename Allocator::value_type;
  Allocator allocator_;
  std::size_t count_;
};

template <typename T, typename = void>
inline constexpr bool is_weak_pointer = false;
template <typename T>
inline constexpr bool is_weak_pointer<T, std::void_t<typename T::element_type, decltype(&T::lock)>> = true;

template <typename T, typename Destination>
class final_destination_for final : public final_destination {
 public:
  final_destination_for(Destination destination, std::size_t count)
      : destination_(std::move(destination)), count_(count) {}

  void write(const void* contents) override {
    if constexpr (is_weak_pointer<Destination>) {
      if (const auto owner = destination_.lock()) copy(static_cast<const T*>(contents), owner.get());
    } else {
      copy(static_cast<const T*>(contents), destination_);
    }
  }

 private:
  template <typename Iterator>
  void copy(const T* source, Iterator target) const {
    if constexpr (std::is_same_v<Iterator, T*> || std::is_same_v<Iterator, void*>) {
      if (target != nullptr && target != source)
        __builtin_memmove(static_cast<void*>(target), source, count_ * sizeof(T));
    } else {
      for (std::size_t i = 0; i < count_; ++i, ++target) *target = source[i];
    }
  }

  Destination destination_;
  std::size_t count_;
};

template <typename Container, typename T>
using if_container_of =
    std::enable_if_t<std::is_convertible_v<decltype(std::data(std::declval<Container&>())), const T*>,
                     decltype(std::size(std::declval<Container&>()), 0)>;

template <typename Iterator>
using if_iterator = decltype(typename std::iterator_traits<Iterator>::iterator_category{}, 0);

}  // namespace detail

template <typename T, int Dimensions, typename AllocatorT>
class buffer : public detail::buffer_base {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "a buffer has 1, 2 or 3 dimensions");
  using element = std::remove_const_t<T>;
  template <typename U>
  using rebound = typename std::allocator_traits<AllocatorT>::template rebind_alloc<std::remove_const_t<U>>;

 public:
  using value_type = T;
  using reference = value_type&;
  using const_reference = const value_type&;
  using allocator_type = AllocatorT;

  buffer(const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(extent, AllocatorT{}, properties) {}
  buffer(const range<Dimensions>& extent, AllocatorT allocator, const property_list& properties = {})
      : buffer(detail::host_data{}, extent, allocator, properties) {}

  buffer(element* data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, AllocatorT{}, properties) {}
  buffer(element* data, const range<Dimensions>& extent, AllocatorT allocator, const property_list& properties = {})
      : buffer(detail::host_data{data, true, {}}, extent, allocator, properties) {}

  // Templates, so that nullptr chooses the pair above.
  template <typename = void>
  buffer(const T* data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, AllocatorT{}, properties) {}
  template <typename = void>
  buffer(const T* data, const range<Dimensions>& extent, AllocatorT allocator, const property_list& properties = {})
      : buffer(detail::host_data{data, std::is_const_v<T>, {}}, extent, allocator, properties) {}

  buffer(const std::shared_ptr<T>& data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, AllocatorT{}, properties) {}
  buffer(const std::shared_ptr<T>& data, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {})
      : buffer(detail::host_data{data.get(), true, data}, extent, allocator, properties) {}
  buffer(const std::shared_ptr<T[]>& data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, AllocatorT{}, properties) {}
  buffer(const std::shared_ptr<T[]>& data, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {})
      : buffer(detail::host_data{data.get(), true, data}, extent, allocator, properties) {}

  template <typename Container, int D = Dimensions, std::enable_if_t<D == 1, detail::if_container_of<Container, T>> = 0>
  buffer(Container& container, const property_list& properties = {}) : buffer(container, AllocatorT{}, properties) {}
  template <typename Container, int D = Dimensions, std::enable_if_t<D == 1, detail::if_container_of<Container, T>> = 0>
  buffer(Container& container, AllocatorT allocator, const property_list& properties = {})
      : buffer(std::data(container), range<1>{std::size(container)}, allocator, properties) {}

  template <typename Iterator, int D = Dimensions, std::enable_if_t<D == 1, detail::if_iterator<Iterator>> = 0>
  buffer(Iterator first, Iterator last, const property_list& properties = {})
      : buffer(first, last, AllocatorT{}, properties) {}
  template <typename Iterator, int D = Dimensions, std::enable_if_t<D == 1, detail::if_iterator<Iterator>> = 0>
  buffer(Iterator first, Iterator last, AllocatorT allocator, const property_list& properties = {})
      : buffer(copy_of(first, last, allocator, properties)) {}

  buffer(buffer& parent, const id<Dimensions>& offset, const range<Dimensions>& extent)
      : buffer_base(parent, detail::shape_of<T>(parent.range_), detail::shape_of<T>(offset, 0).extent,
                    detail::shape_of<T>(extent)),
        range_(extent),
        allocator_(parent.allocator_) {}

  range<Dimensions> get_range() const { return range_; }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t get_count() const { return size(); }
  AllocatorT get_allocator() const { return allocator_; }

  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group, range<Dimensions> extent,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, extent, offset};
  }
  template <access_mode Mode, target Target = target::host_buffer>
  accessor<T, Dimensions, Mode, Target> get_access() {
    return {*this};
  }
  template <access_mode Mode, target Target = target::host_buffer>
  accessor<T, Dimensions, Mode, Target> get_access(range<Dimensions> extent, id<Dimensions> offset = {}) {
    return {*this, extent, offset};
  }
  template <typename... Arguments>
  auto get_access(Arguments&&... arguments) {
    return accessor{*this, std::forward<Arguments>(arguments)...};
  }
  template <typename... Arguments>
  auto get_host_access(Arguments&&... arguments) {
    return host_accessor{*this, std::forward<Arguments>(arguments)...};
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_null_pointer_v<Destination>) {
      set_destination(nullptr);
    } else {
      set_destination(new detail::final_destination_for<element, Destination>(std::move(destination), size()));
    }
  }
  template <typename U>
  void set_final_data(const std::shared_ptr<U>& destination) {
    set_final_data(std::weak_ptr<U>{destination});
  }

  template <typename U, int D>
  buffer<U, D, rebound<U>> reinterpret(range<D> extent) const {
    if (extent.size() * sizeof(U) != byte_size())
      detail::raise(errc::invalid, "buffer::reinterpret: the new type and range do not cover the same bytes");
    return detail::state_access::make<buffer<U, D, rebound<U>>>(*this, extent, rebound<U>{allocator_});
  }
  template <typename U, int D = Dimensions,
            std::enable_if_t<D == 1 || (D == Dimensions && sizeof(U) == sizeof(T)), int> = 0>
  buffer<U, D, rebound<U>> reinterpret() const {
    if constexpr (D == 1) {
      return reinterpret<U, 1>(range<1>{byte_size() / sizeof(U)});
    } else {
      return reinterpret<U, D>(range_);
    }
  }

  friend bool operator==(const buffer& lhs, const buffer& rhs) noexcept {
    return lhs.state_ == rhs.state_ && lhs.range_ == rhs.range_;
  }
  friend bool operator!=(const buffer& lhs, const buffer& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::state_access;

  buffer(const detail::host_data& data, const range<Dimensions>& extent, const AllocatorT& allocator,
         const property_list& properties)
      : buffer_base(detail::shape_of<T>(extent), data, erase(allocator, extent), properties),
        range_(extent),
        allocator_(allocator) {}
  buffer(detail::state_access, const buffer_base& same, const range<Dimensions>& extent, const AllocatorT& allocator)
      : buffer_base(same), range_(extent), allocator_(allocator) {}

  static detail::host_allocator* erase([[maybe_unused]] const AllocatorT& allocator,
                                       [[maybe_unused]] const range<Dimensions>& extent) {
    if constexpr (std::is_same_v<AllocatorT, buffer_allocator<element>>) {
      return nullptr;
    } else {
      return new detail::host_allocator_for<AllocatorT>(allocator, extent.size() * sizeof(T));
    }
  }

  template <typename Iterator>
  static buffer copy_of(Iterator first, Iterator last, const AllocatorT& allocator, const property_list& properties) {
    using category = typename std::iterator_traits<Iterator>::iterator_category;
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, category>) {
      buffer copy(range<1>(static_cast<std::size_t>(std::distance(first, last))), allocator, properties);
      std::uninitialized_copy(first, last, static_cast<element*>(copy.initial_contents()));
      return copy;
    } else {
      const std::vector<element> elements(first, last);  // Input iterators cannot be counted first.
      return copy_of(elements.begin(), elements.end(), allocator, properties);
    }
  }

  range<Dimensions> range_;
  AllocatorT allocator_;
};

template <typename Iterator, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(Iterator, Iterator, AllocatorT, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, AllocatorT>;
template <typename Iterator>
buffer(Iterator, Iterator, const property_list& = {}) -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <typename T, int Dimensions, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(const T*, const range<Dimensions>&, AllocatorT, const property_list& = {}) -> buffer<T, Dimensions, AllocatorT>;
template <typename T, int Dimensions>
buffer(const T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;
template <typename Container, typename AllocatorT, typename = typename AllocatorT::value_type,
          detail::if_container_of<Container, typename Container::value_type> = 0>
buffer(Container&, AllocatorT, const property_list& = {}) -> buffer<typename Container::value_type, 1, AllocatorT>;
template <typename Container, detail::if_container_of<Container, typename Container::value_type> = 0>
buffer(Container&, const property_list& = {}) -> buffer<typename Container::value_type, 1>;

#define SICKLE_BUFFER_PROPERTY(name)                         \
  template <typename T, int Dimensions, typename AllocatorT> \
  struct is_property_of<property::buffer::name, buffer<T, Dimensions, AllocatorT>> : std::true_type {};
SICKLE_BUFFER_PROPERTY(use_host_ptr)
SICKLE_BUFFER_PROPERTY(use_mutex)
SICKLE_BUFFER_PROPERTY(context_bound)
#undef SICKLE_BUFFER_PROPERTY

}  // namespace sycl

template <typename T, int Dimensions, typename AllocatorT>
struct std::hash<sycl::buffer<T, Dimensions, AllocatorT>> : sycl::detail::handle_hash {};
