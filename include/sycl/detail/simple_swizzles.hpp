// The members xy(), zyx(), bgra() and so on, which exist only under SYCL_SIMPLE_SWIZZLES because they are 1,344.
#pragma once

namespace sycl::detail::lanewise {

template <typename Self, bool Available>
struct xyzw_swizzles {};
template <typename Self, bool Available>
struct rgba_swizzles {};

#ifdef SYCL_SIMPLE_SWIZZLES

#define SICKLE_SWIZZLE(name, ...)                                                             \
  constexpr auto name() { return static_cast<Self&>(*this).template swizzle<__VA_ARGS__>(); } \
  constexpr auto name() const { return static_cast<const Self&>(*this).template swizzle<__VA_ARGS__>(); }

// Each level declares the name that it is given and appends each letter to it. A macro cannot call itself.
#define SICKLE_FROM_THREE(a, b, c, d, name, ...) \
  SICKLE_SWIZZLE(name, __VA_ARGS__)              \
  SICKLE_SWIZZLE(name##a, __VA_ARGS__, 0)        \
  SICKLE_SWIZZLE(name##b, __VA_ARGS__, 1)        \
  SICKLE_SWIZZLE(name##c, __VA_ARGS__, 2)        \
  SICKLE_SWIZZLE(name##d, __VA_ARGS__, 3)
#define SICKLE_FROM_TWO(a, b, c, d, name, ...)           \
  SICKLE_SWIZZLE(name, __VA_ARGS__)                      \
  SICKLE_FROM_THREE(a, b, c, d, name##a, __VA_ARGS__, 0) \
  SICKLE_FROM_THREE(a, b, c, d, name##b, __VA_ARGS__, 1) \
  SICKLE_FROM_THREE(a, b, c, d, name##c, __VA_ARGS__, 2) \
  SICKLE_FROM_THREE(a, b, c, d, name##d, __VA_ARGS__, 3)
#define SICKLE_FROM_ONE(a, b, c, d, name, index) \
  SICKLE_FROM_TWO(a, b, c, d, name##a, index, 0) \
  SICKLE_FROM_TWO(a, b, c, d, name##b, index, 1) \
  SICKLE_FROM_TWO(a, b, c, d, name##c, index, 2) \
  SICKLE_FROM_TWO(a, b, c, d, name##d, index, 3)
#define SICKLE_SWIZZLES(a, b, c, d)          \
  template <typename Self>                   \
  struct a##b##c##d##_swizzles<Self, true> { \
    SICKLE_FROM_ONE(a, b, c, d, a, 0)        \
    SICKLE_FROM_ONE(a, b, c, d, b, 1)        \
    SICKLE_FROM_ONE(a, b, c, d, c, 2)        \
    SICKLE_FROM_ONE(a, b, c, d, d, 3)        \
  };

SICKLE_SWIZZLES(x, y, z, w)
SICKLE_SWIZZLES(r, g, b, a)

#undef SICKLE_SWIZZLES
#undef SICKLE_FROM_ONE
#undef SICKLE_FROM_TWO
#undef SICKLE_FROM_THREE
#undef SICKLE_SWIZZLE

#endif

}  // namespace sycl::detail::lanewise
