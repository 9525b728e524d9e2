// Subscripts, iterators and sizes, for every kind of accessor.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/atomic.hpp>
#include <sycl/item.hpp>

namespace sycl::detail {

/// A 0-dimensional accessor is stored as a 1-dimensional one.
constexpr int stored_dimensions(int dimensions) { return dimensions == 0 ? 1 : dimensions; }

/// Walks a box of elements inside a larger array, row by row.
template <typename T, int Dimensions>
class box_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  box_iterator() = default;
  box_iterator(T* first, const range<Dimensions>& box, const range<Dimensions>& array)
      : first_(first), box_(box), array_(array) {}
  template <typename U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
  box_iterator(const box_iterator<U, Dimensions>& other)
      : first_(other.first_), box_(other.box_), array_(other.array_), position_(other.position_) {}

  reference operator[](difference_type distance) const {
    const auto position = static_cast<std::size_t>(position_ + distance);
    return first_[box_ == array_ ? position : linearize(delinearize(position, box_), array_)];
  }
  reference operator*() const { return (*this)[0]; }
  pointer operator->() const { return &**this; }

  box_iterator& operator+=(difference_type distance) {
    position_ += distance;
    return *this;
  }
  box_iterator& operator-=(difference_type distance) { return *this += -distance; }
  box_iterator& operator++() { return *this += 1; }
  box_iterator& operator--() { return *this -= 1; }
  box_iterator operator++(int) { return ++*this - 1; }
  box_iterator operator--(int) { return --*this + 1; }
  friend box_iterator operator+(box_iterator it, difference_type distance) { return it += distance; }
  friend box_iterator operator+(difference_type distance, box_iterator it) { return it += distance; }
  friend box_iterator operator-(box_iterator it, difference_type distance) { return it -= distance; }
  friend difference_type operator-(const box_iterator& lhs, const box_iterator& rhs) {
    return lhs.position_ - rhs.position_;
  }

#define SICKLE_COMPARISON(op) \
  friend bool operator op(const box_iterator& lhs, const box_iterator& rhs) { return lhs.position_ op rhs.position_; }
  SICKLE_COMPARISON(==)
  SICKLE_COMPARISON(!=)
  SICKLE_COMPARISON(<)
  SICKLE_COMPARISON(>)
  SICKLE_COMPARISON(<=)
  SICKLE_COMPARISON(>=)
#undef SICKLE_COMPARISON

 private:
  template <typename, int>
  friend class box_iterator;

  T* first_ = nullptr;
  range<Dimensions> box_;
  range<Dimensions> array_;
  difference_type position_ = 0;
};

/// What a subscript yields: a plain reference, or the sycl::atomic of access_mode::atomic.
template <typename T, access_mode Mode, addrspace Space>
using element_reference = std::conditional_t<Mode == access_mode::atomic, atomic<T, Space>, T&>;

template <typename T, addrspace Space>
multi_ptr<T, Space> element_pointer_of(atomic<T, Space>* /*kind*/, T* element) {
  return multi_ptr<T, Space>(element);
}

template <typename Reference, typename T>
Reference refer_to(T* element) {
  if constexpr (std::is_reference_v<Reference>) {
    return *element;
  } else {
    return Reference{element_pointer_of(static_cast<Reference*>(nullptr), element)};
  }
}

/// The result of `accessor[i]` while `Remaining` subscripts are still to come.
template <typename T, typename Reference, int Remaining>
struct partial_subscript {
  T* first;
  std::size_t row_length;

  decltype(auto) operator[](std::size_t index) const {
    if constexpr (Remaining == 1) {
      return refer_to<Reference>(first + index);
    } else {
      return partial_subscript<T, Reference, 1>{first + index * row_length, 0};
    }
  }
};

struct not_an_element {};

/// Derived supplies first_element(), extent(), and array_extent(): that of the array around the accessed box.
template <typename Derived, typename T, int Dimensions, typename Reference = T&>
class element_access {
  static constexpr int rank = stored_dimensions(Dimensions);
  template <typename U>
  using iterator_to = std::conditional_t<rank == 1, U*, box_iterator<U, rank>>;

 public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using iterator = iterator_to<T>;
  using const_iterator = iterator_to<const T>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  size_type size() const noexcept { return self().extent().size(); }
  size_type byte_size() const noexcept { return size() * sizeof(T); }
  size_type max_size() const noexcept { return __PTRDIFF_MAX__ / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  size_type get_size() const noexcept { return byte_size(); }
  size_type get_count() const noexcept { return size(); }
  range<rank> get_range() const { return self().extent(); }

  operator std::conditional_t<Dimensions == 0, Reference, not_an_element>() const {
    if constexpr (Dimensions == 0) {
      return refer_to<Reference>(self().first_element());
    } else {
      return {};
    }
  }
  template <int D = Dimensions, std::enable_if_t<D == 0 && !std::is_const_v<T>, int> = 0>
  const Derived& operator=(const std::remove_const_t<T>& value) const {
    *self().first_element() = value;
    return self();
  }

  Reference operator[](const id<rank>& index) const {
    return refer_to<Reference>(self().first_element() + linearize(index, self().array_extent()));
  }
  template <typename Index, std::enable_if_t<!std::is_convertible_v<const Index&, id<rank>> &&
                                                 std::is_convertible_v<const Index&, std::size_t>,
                                             int> = 0>
  decltype(auto) operator[](const Index& index) const {
    if constexpr (rank == 1) {
      return (*this)[id<1>(static_cast<std::size_t>(index))];
    } else {
      const range<rank> array = self().array_extent();
      const std::size_t stride = rank == 2 ? array[1] : array[1] * array[rank - 1];
      return partial_subscript<T, Reference, rank - 1>{
          self().first_element() + static_cast<std::size_t>(index) * stride, array[rank - 1]};
    }
  }

  iterator begin() const noexcept {
    if constexpr (rank == 1) {
      return self().first_element();
    } else {
      return {self().first_element(), self().extent(), self().array_extent()};
    }
  }
  iterator end() const noexcept { return begin() + static_cast<difference_type>(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  void swap(Derived& other) { std::swap(static_cast<Derived&>(*this), other); }

 private:
  const Derived& self() const { return static_cast<const Derived&>(*this); }
};

}  // namespace sycl::detail
