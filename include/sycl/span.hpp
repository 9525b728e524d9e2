// sycl::span: C++20's std::span, for C++17.
#pragma once

#include <array>  // Also declares std::reverse_iterator, std::data and std::size.
#include <cstddef>
#include <type_traits>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <typename ElementType, std::size_t Extent = dynamic_extent>
class span;

namespace detail {

/// The length that a container's type fixes, if any.
template <typename Container>
inline constexpr std::size_t fixed_extent = dynamic_extent;
template <typename T, std::size_t N>
inline constexpr std::size_t fixed_extent<T[N]> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t fixed_extent<std::array<T, N>> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t fixed_extent<span<T, N>> = N;

template <typename Container>
inline constexpr std::size_t extent_of = fixed_extent<std::remove_cv_t<std::remove_reference_t<Container>>>;

template <typename Container>
using contiguous_element =
    std::remove_pointer_t<decltype(std::size(std::declval<Container&>()), std::data(std::declval<Container&>()))>;

template <typename Container>
inline constexpr bool is_span = false;
template <typename T, std::size_t N>
inline constexpr bool is_span<span<T, N>> = true;

}  // namespace detail

template <typename ElementType, std::size_t Extent>
class span {
  /// A span of mutable elements does not bind to a temporary that owns them.
  template <typename Container>
  static constexpr bool views_memory_of = std::is_lvalue_reference_v<Container> || std::is_const_v<ElementType> ||
                                          detail::is_span<std::remove_cv_t<Container>>;

  /// Giving a fixed extent to a length that is known only at run time is explicit.
  template <typename Container, bool Explicit>
  using if_source =
      std::enable_if_t<std::is_convertible_v<detail::contiguous_element<Container> (*)[], ElementType (*)[]> &&
                           views_memory_of<Container> &&
                           (Explicit ? Extent != dynamic_extent && detail::extent_of<Container> == dynamic_extent
                                     : Extent == dynamic_extent || detail::extent_of<Container> == Extent),
                       int>;

 public:
  using element_type = ElementType;
  using value_type = std::remove_cv_t<ElementType>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = ElementType*;
  using const_pointer = const ElementType*;
  using reference = ElementType&;
  using const_reference = const ElementType&;
  using iterator = pointer;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_type extent = Extent;

  template <std::size_t N = Extent, std::enable_if_t<N == 0 || N == dynamic_extent, int> = 0>
  constexpr span() noexcept {}
  constexpr span(pointer first, size_type count) : data_(first), size_(count) {}
  /// A template, so that a count of 0 is not taken for a null pointer.
  template <typename End, std::enable_if_t<std::is_convertible_v<End*, pointer>, int> = 0>
  constexpr span(pointer first, End* last) : span(first, static_cast<size_type>(last - first)) {}

  template <typename Container, if_source<Container, false> = 0>
  constexpr span(Container&& source) : span(std::data(source), std::size(source)) {}
  template <typename Container, if_source<Container, true> = 0>
  constexpr explicit span(Container&& source) : span(std::data(source), std::size(source)) {}

  constexpr pointer data() const noexcept { return data_; }
  constexpr size_type size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(ElementType); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  constexpr span<ElementType> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }
  constexpr span<ElementType> first(size_type count) const { return subspan(0, count); }
  constexpr span<ElementType> last(size_type count) const { return subspan(size() - count); }

  template <std::size_t Offset, std::size_t Count = dynamic_extent>
  constexpr auto subspan() const {
    static_assert(Offset <= Extent && (Count == dynamic_extent || Count <= Extent - Offset), "beyond the span's end");
    constexpr std::size_t length = Count == dynamic_extent && Extent != dynamic_extent ? Extent - Offset : Count;
    return span<ElementType, length>(subspan(Offset, Count));
  }
  template <std::size_t Count>
  constexpr span<ElementType, Count> first() const {
    return subspan<0, Count>();
  }
  template <std::size_t Count>
  constexpr span<ElementType, Count> last() const {
    static_assert(Count <= Extent, "beyond the span's end");
    return span<ElementType, Count>(last(Count));
  }

 private:
  pointer data_ = nullptr;
  size_type size_ = 0;
};

template <typename T, typename EndOrSize>
span(T*, EndOrSize) -> span<T>;
template <typename Container>
span(Container&&) -> span<detail::contiguous_element<Container>, detail::extent_of<Container>>;

template <typename T, std::size_t N>
span<const std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_bytes(span<T, N> elements) noexcept {
  return {reinterpret_cast<const std::byte*>(elements.data()), elements.size_bytes()};
}

template <typename T, std::size_t N, std::enable_if_t<!std::is_const_v<T>, int> = 0>
span<std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_writable_bytes(span<T, N> elements) noexcept {
  return {reinterpret_cast<std::byte*>(elements.data()), elements.size_bytes()};
}

}  // namespace sycl
