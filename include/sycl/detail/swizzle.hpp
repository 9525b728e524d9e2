// The view that swizzling a vec gives, and the members that it shares with vec.
#pragma once

#include <sycl/access.hpp>
#include <sycl/bit_cast.hpp>
#include <sycl/detail/lanewise_operators.hpp>
#include <sycl/detail/rounding.hpp>
#include <sycl/detail/simple_swizzles.hpp>

namespace sycl {

template <typename ElementType, access::address_space Space, access::decorated DecorateAddress>
class multi_ptr;

namespace detail {

constexpr bool is_vec_size(std::size_t size) { return (size >= 1 && size <= 4) || size == 8 || size == 16; }

/// Up to 16 lane numbers, one in each hexadecimal digit, the first in the lowest.
using lane_list = std::uint64_t;
inline constexpr lane_list lanes_in_order = 0xfedcba9876543210;

constexpr int lane_at(lane_list list, int position) { return int(list >> 4 * position & 15); }

template <int... Lanes>
constexpr lane_list make_lane_list() {
  lane_list list = 0;
  int position = 0;
  ((list |= lane_list(Lanes) << 4 * position++), ...);
  return list;
}

/// The entries of `list` at the first `count` of `positions`.
constexpr lane_list pick_lanes(lane_list list, lane_list positions, int count) {
  lane_list picked = 0;
  SICKLE_FOR_LANES (i, count) picked |= lane_list(lane_at(list, lane_at(positions, i))) << 4 * i;
  return picked;
}

/// For each of the first `count` entries, where it first occurs. It is `lanes_in_order` when none repeats.
constexpr lane_list repeats_of(lane_list list, int count) {
  lane_list repeats = 0;
  for (int i = 0; i < 16; ++i) {
    int first = i < count ? 0 : i;
    while (first < i && lane_at(list, first) != lane_at(list, i)) ++first;
    repeats |= lane_list(first) << 4 * i;
  }
  return repeats;
}

template <typename Element>
struct chosen_lanes {
  Element* elements;
  lane_list lanes;
};

namespace lanewise {

template <typename Element, int N, lane_list Repeats>
class swizzle_view;

/// Self is a vec or a swizzle_view of N elements of type T. It can be assigned to if Target is a reference.
template <typename Self, typename T, int N, typename Target>
class vec_interface : public operand<vec<T, N>, Target>,
                      public xyzw_swizzles<Self, N <= 4>,
                      public rgba_swizzles<Self, N == 4> {
  template <bool Condition>
  using when = std::enable_if_t<Condition, int>;
  template <int... Lanes>
  using when_lanes = when<is_vec_size(sizeof...(Lanes)) && ((Lanes >= 0 && Lanes < N) && ...)>;

 public:
  using element_type = T;
  using value_type = T;

  static constexpr std::size_t size() noexcept { return N; }
  static constexpr std::size_t byte_size() noexcept { return sizeof(T) * (N == 3 ? 4 : N); }
  constexpr std::size_t get_count() const { return size(); }
  constexpr std::size_t get_size() const { return byte_size(); }

  constexpr operator std::conditional_t<N == 1, T, unavailable>() const { return self()[0]; }

  // A class type needs none of this: its constructor takes the conversion above.
  template <typename U, when<N == 1 && std::is_scalar_v<U> && !std::is_same_v<U, T>> = 0,
            typename = decltype(static_cast<U>(std::declval<T>()))>
  explicit constexpr operator U() const {
    return static_cast<U>(self()[0]);
  }

  template <typename ConvertT, rounding_mode RoundingMode = rounding_mode::automatic>
  vec<ConvertT, N> convert() const {
    const vec<T, N> value = self();
    vec<ConvertT, N> result{};
    SICKLE_FOR_LANES (i, N) result[i] = detail::convert<ConvertT, RoundingMode>(value[i]);
    return result;
  }

  template <typename AsT>
  constexpr AsT as() const {
    return sycl::bit_cast<AsT, vec<T, N>>(self());
  }

  void store(std::size_t offset, T* destination) const {
    const vec<T, N> value = self();
    SICKLE_FOR_LANES (i, N) destination[offset * N + i] = value[i];
  }
  template <access::address_space Space, access::decorated IsDecorated>
  void store(std::size_t offset, multi_ptr<T, Space, IsDecorated> destination) const {
    store(offset, destination.get());
  }

#define SICKLE_BOTH_CONSTNESSES(name, condition, result) \
  template <int Size = N, when<(condition)> = 0>         \
  constexpr decltype(auto) name() {                      \
    return result;                                       \
  }                                                      \
  template <int Size = N, when<(condition)> = 0>         \
  constexpr decltype(auto) name() const {                \
    return result;                                       \
  }
#define SICKLE_NUMBERED(digit) SICKLE_BOTH_CONSTNESSES(s##digit, 0x##digit < Size, self()[0x##digit])
#define SICKLE_NAMED(index, axis, colour)                                 \
  SICKLE_NUMBERED(index)                                                  \
  SICKLE_BOTH_CONSTNESSES(axis, index < Size && Size <= 4, self()[index]) \
  SICKLE_BOTH_CONSTNESSES(colour, Size == 4, self()[index])
#define SICKLE_HALF_OF(name, positions) \
  SICKLE_BOTH_CONSTNESSES(name, Size > 1, (view<(N + 1) / 2, (positions)>(self())))
  SICKLE_NAMED(0, x, r)
  SICKLE_NAMED(1, y, g)
  SICKLE_NAMED(2, z, b)
  SICKLE_NAMED(3, w, a)
  SICKLE_NUMBERED(4)
  SICKLE_NUMBERED(5)
  SICKLE_NUMBERED(6)
  SICKLE_NUMBERED(7)
  SICKLE_NUMBERED(8)
  SICKLE_NUMBERED(9)
  SICKLE_NUMBERED(A)
  SICKLE_NUMBERED(B)
  SICKLE_NUMBERED(C)
  SICKLE_NUMBERED(D)
  SICKLE_NUMBERED(E)
  SICKLE_NUMBERED(F)
  // The fourth of three elements is a vec's padding. A view has none, and repeats an element instead.
  SICKLE_HALF_OF(lo, lanes_in_order)
  SICKLE_HALF_OF(hi, N == 3 && is_view ? 0x22 : lanes_in_order >> 4 * ((N + 1) / 2))
  SICKLE_HALF_OF(even, 0xeca86420)
  SICKLE_HALF_OF(odd, N == 3 && is_view ? 0x11 : 0xfdb97531)
#undef SICKLE_HALF_OF
#undef SICKLE_NAMED
#undef SICKLE_NUMBERED
#undef SICKLE_BOTH_CONSTNESSES

  template <int... Lanes, when_lanes<Lanes...> = 0>
  constexpr auto swizzle() {
    return view<sizeof...(Lanes), make_lane_list<Lanes...>()>(self());
  }
  template <int... Lanes, when_lanes<Lanes...> = 0>
  constexpr auto swizzle() const {
    return view<sizeof...(Lanes), make_lane_list<Lanes...>()>(self());
  }

 private:
  static constexpr bool is_view = !std::is_same_v<Self, vec<T, N>>;

  constexpr Self& self() { return static_cast<Self&>(*this); }
  constexpr const Self& self() const { return static_cast<const Self&>(*this); }

  template <int Count, lane_list Positions, typename Source>
  static constexpr auto view(Source& source) {
    using element = std::remove_reference_t<decltype(source[0])>;
    if constexpr (is_view) {
      return swizzle_view<element, Count, repeats_of(pick_lanes(Self::repeats, Positions, Count), Count)>(
          {source.chosen_.elements, pick_lanes(source.chosen_.lanes, Positions, Count)});
    } else {
      return swizzle_view<element, Count, repeats_of(Positions, Count)>({&source[0], Positions});
    }
  }
};

template <typename Element, int N, lane_list Repeats>
using swizzle_target_t = std::conditional_t<!std::is_const_v<Element> && Repeats == lanes_in_order,
                                            const swizzle_view<Element, N, Repeats>&, void>;

/// N elements of a vec, read-only if Element is const. The type knows only which of them repeat. Which elements they
/// are is a value that the optimiser folds, so a program with many swizzles instantiates few classes and operators.
template <typename Element, int N, lane_list Repeats>
class swizzle_view : public vec_interface<swizzle_view<Element, N, Repeats>, std::remove_const_t<Element>, N,
                                          swizzle_target_t<Element, N, Repeats>> {
  using T = std::remove_const_t<Element>;
  static constexpr bool assignable = std::is_reference_v<swizzle_target_t<Element, N, Repeats>>;

 public:
  swizzle_view(const swizzle_view&) = delete;

  constexpr Element& operator[](int index) const { return chosen_.elements[lane_at(chosen_.lanes, index)]; }

  constexpr operator vec<T, N>() const { return vec<T, N>(*this); }

  /// Takes a copy, because the two sides may overlap.
  template <bool Assignable = assignable, std::enable_if_t<Assignable, int> = 0>
  constexpr const swizzle_view& operator=(vec<T, N> value) const {
    SICKLE_FOR_LANES (i, N) (*this)[i] = value[i];
    return *this;
  }
  template <typename U, std::enable_if_t<assignable && std::is_convertible_v<const U&, T>, int> = 0>
  constexpr const swizzle_view& operator=(const U& value) const {
    return *this = vec<T, N>(static_cast<T>(value));
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the elements are copied out first.
  constexpr const swizzle_view& operator=(
      const std::conditional_t<assignable, swizzle_view, unavailable>& other) const {
    return *this = vec<T, N>(other);
  }

  template <typename Pointer, bool Assignable = assignable, std::enable_if_t<Assignable, int> = 0>
  void load(std::size_t offset, Pointer source) const {
    vec<T, N> value;
    value.load(offset, source);
    *this = value;
  }

 private:
  template <typename, typename, int, typename>
  friend class vec_interface;

  static constexpr lane_list repeats = Repeats;

  explicit constexpr swizzle_view(chosen_lanes<Element> chosen) : chosen_(chosen) {}

  const chosen_lanes<Element> chosen_;
};

}  // namespace lanewise

}  // namespace detail

}  // namespace sycl
