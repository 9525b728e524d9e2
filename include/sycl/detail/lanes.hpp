// What vec, its swizzles and marray have in common. All three are "containers" of "lanes" here, so that operators and
// built-in functions are written once. A scalar counts as one lane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/half.hpp>

// Loops over lanes are unrolled whatever their bodies cost, or a GPU would keep the container in memory.
// g++ compiles only for the host, and warns about the request when it does not optimise.
#ifdef __clang__
#define SICKLE_UNROLL_LANES _Pragma("unroll 16")
#else
#define SICKLE_UNROLL_LANES
#endif
#define SICKLE_FOR_LANES(index, count) SICKLE_UNROLL_LANES for (int index = 0; index < int(count); ++index)

namespace sycl {

template <typename DataT, int NumElements>
class vec;
template <typename DataT, std::size_t NumElements>
class marray;

namespace detail {

template <std::size_t Bytes>
using signed_of_size_t = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

/// The unsigned integer as wide as T.
template <typename T>
using bits_t = std::make_unsigned_t<signed_of_size_t<sizeof(T)>>;

/// Sets of element types, with which operators and functions say what they take.
enum kinds : unsigned {
  floats = 1 << 0,
  other_reals = 1 << 1,
  integers_32 = 1 << 2,
  other_integers = 1 << 3,
  bools = 1 << 4,
  bytes = 1 << 5,
  user_types = 1 << 6,
  /// Not an element type: it lets a function take scalars as well as containers.
  scalars_too = 1 << 7,
  reals = floats | other_reals,
  integers = integers_32 | other_integers,
  numbers = reals | integers
};

template <typename T>
constexpr unsigned kind_of() {
  if (std::is_same_v<T, float>) return floats;
  if (std::is_same_v<T, double> || std::is_same_v<T, half> || std::is_same_v<T, ext::oneapi::bfloat16>)
    return other_reals;
  if (std::is_same_v<T, bool>) return bools;
  if (std::is_same_v<T, std::byte>) return bytes;
  if constexpr (std::is_integral_v<T>) return sizeof(T) == 4 ? integers_32 : other_integers;
  return user_types;
}

template <typename T>
struct shape {
  static constexpr bool is_container = false, is_vec = false;
  static constexpr std::size_t size = 1;
  using element = T;
  using mask = bool;
  template <typename U>
  using with = U;
};

template <typename T, int N>
struct shape<vec<T, N>> {
  static constexpr bool is_container = true, is_vec = true;
  static constexpr std::size_t size = N;
  using element = T;
  using mask = vec<signed_of_size_t<sizeof(T)>, N>;
  template <typename U>
  using with = vec<U, N>;
};

template <typename T, std::size_t N>
struct shape<marray<T, N>> {
  static constexpr bool is_container = true, is_vec = false;
  static constexpr std::size_t size = N;
  using element = T;
  using mask = marray<bool, N>;
  template <typename U>
  using with = marray<U, N>;
};

template <typename T, typename = void>
struct plain {
  using type = T;
};
template <typename T>
struct plain<T, std::void_t<typename T::sickle_plain_type>> {
  using type = typename T::sickle_plain_type;
};

/// The vec that a swizzle stands for, the container that a user's class derives from, or else T.
template <typename T>
using plain_t = typename plain<T>::type;
template <typename T>
using element_t = typename shape<plain_t<T>>::element;
/// What comparing two Ts gives.
template <typename T>
using mask_t = typename shape<plain_t<T>>::mask;
/// T's shape with elements of type U.
template <typename T, typename U>
using rebind_t = typename shape<plain_t<T>>::template with<U>;

template <typename T>
inline constexpr bool is_container = shape<plain_t<T>>::is_container;
template <typename T>
inline constexpr bool is_vec = shape<plain_t<T>>::is_vec;
template <typename T>
inline constexpr std::size_t lane_count = shape<plain_t<T>>::size;
template <typename T, unsigned Kinds>
inline constexpr bool holds = (kind_of<element_t<T>>() & Kinds) != 0;

/// `value` as a lane of a Container. In a vec of numbers, truth has every bit set.
template <typename Container, typename T>
constexpr element_t<Container> to_lane(const T& value) {
  using element = element_t<Container>;
  if constexpr (std::is_same_v<T, bool> && is_vec<Container> && !std::is_same_v<element, bool>) {
    return value ? -1 : 0;
  } else {
    return static_cast<element>(value);
  }
}

/// Whether a Container's constructor takes all the lanes of a Part, rather than converting it to one element.
template <typename Container, typename Part>
inline constexpr bool is_spliced = is_container<Part> && is_vec<Part> == is_vec<Container> &&
                                   std::is_same_v<element_t<Part>, typename shape<Container>::element>;

/// Whether the Parts fill a Container exactly.
template <typename Container, typename... Parts>
inline constexpr bool fills =
    ((is_spliced<Container, Parts> || std::is_convertible_v<const Parts&, element_t<Container>>) && ...) &&
    ((is_spliced<Container, Parts> ? lane_count<Parts> : 1) + ... + 0) == lane_count<Container>;

/// Copies `part` to `next`, and returns where the following part goes.
template <typename Container, typename T, typename Part>
constexpr T* splice(T* next, const Part& part) {
  if constexpr (is_spliced<Container, Part>) {
    SICKLE_FOR_LANES (i, lane_count<Part>) next[i] = part[i];
    return next + lane_count<Part>;
  } else {
    *next = static_cast<T>(part);
    return next + 1;
  }
}

/// Stands in a signature that cannot be a template, to switch the function off.
struct unavailable {
  unavailable() = delete;
  unavailable(const unavailable&) = delete;
};

}  // namespace detail

}  // namespace sycl

/// Declares the aliases of a container for every element type and size.
#define SICKLE_CONTAINER_ALIASES(prefix, container)              \
  SICKLE_SIZED_ALIASES(prefix##char, container, std::int8_t)     \
  SICKLE_SIZED_ALIASES(prefix##uchar, container, std::uint8_t)   \
  SICKLE_SIZED_ALIASES(prefix##short, container, std::int16_t)   \
  SICKLE_SIZED_ALIASES(prefix##ushort, container, std::uint16_t) \
  SICKLE_SIZED_ALIASES(prefix##int, container, std::int32_t)     \
  SICKLE_SIZED_ALIASES(prefix##uint, container, std::uint32_t)   \
  SICKLE_SIZED_ALIASES(prefix##long, container, std::int64_t)    \
  SICKLE_SIZED_ALIASES(prefix##ulong, container, std::uint64_t)  \
  SICKLE_SIZED_ALIASES(prefix##half, container, half)            \
  SICKLE_SIZED_ALIASES(prefix##float, container, float)          \
  SICKLE_SIZED_ALIASES(prefix##double, container, double)
#define SICKLE_SIZED_ALIASES(name, container, T) \
  using name##2 = container<T, 2>;               \
  using name##3 = container<T, 3>;               \
  using name##4 = container<T, 4>;               \
  using name##8 = container<T, 8>;               \
  using name##16 = container<T, 16>;
