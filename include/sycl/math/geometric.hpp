// The geometric functions, on a scalar or up to four elements. Those on half compute in float.
#pragma once

#include <limits>

#include <sycl/math/native.hpp>
#include <sycl/math/real.hpp>

namespace sycl {

namespace detail::geometric {

template <unsigned Kinds, typename... Arguments>
using point_t = std::enable_if_t<((lane_count<Arguments> <= 4) && ...),
                                 alike_t<Kinds | scalars_too, sizeof...(Arguments), Arguments...>>;

/// Any kind of point as an marray of the type to compute in.
template <typename Point>
auto widen(const Point& point) {
  marray<widened_t<element_t<Point>>, lane_count<Point>> wide;
  if constexpr (is_container<Point>) {
    SICKLE_FOR_LANES (i, wide.size()) wide[i] = point[i];
  } else {
    wide[0] = point;
  }
  return wide;
}

template <typename Point, typename Wide>
Point narrow(const Wide& wide) {
  if constexpr (is_container<Point>) {
    Point point{};
    SICKLE_FOR_LANES (i, Wide::size()) point[i] = wide[i];
    return point;
  } else {
    return wide[0];
  }
}

template <typename T, std::size_t N>
T dot(const marray<T, N>& p, const marray<T, N>& q) {
  T sum = p[0] * q[0];
  SICKLE_FOR_LANES (i, N - 1) sum += p[i + 1] * q[i + 1];
  return sum;
}

/// A power of two by which to multiply a point whose sum of squares overflowed or lost digits to underflow, or else
/// one.
template <typename T>
T rescaling(T squares) {
  using limits = std::numeric_limits<T>;
  // Scaling down goes no further than four squares need, so that small elements keep their digits.
  constexpr T down = std::is_same_v<T, float> ? T(0x1p-65) : T(0x1p-513);
  constexpr T up = std::is_same_v<T, float> ? T(0x1p100) : T(0x1p600);
  return squares > limits::max() ? down : squares < limits::min() / limits::epsilon() ? up : 1;
}

template <typename T, std::size_t N>
T length(const marray<T, N>& p) {
  const T squares = geometric::dot(p, p);
  const T scale = geometric::rescaling(squares);
  if (scale == 1) return sycl::sqrt(squares);
  return sycl::sqrt(geometric::dot(p * scale, p * scale)) / scale;
}

/// Zero stays zero, and infinite elements share the unit length.
template <typename T, std::size_t N>
marray<T, N> normalize(marray<T, N> p) {
  T squares = geometric::dot(p, p);
  if (const T scale = geometric::rescaling(squares); scale != 1) {
    p *= scale;
    if (__builtin_isinf(geometric::dot(p, p))) {
      SICKLE_FOR_LANES (i, N) p[i] = sycl::copysign(T(__builtin_isinf(p[i]) ? 1 : 0), p[i]);
    }
    squares = geometric::dot(p, p);
    if (squares == 0) return p;
  }
  return p * sycl::rsqrt(squares);
}

}  // namespace detail::geometric

template <typename Point1, typename Point2, typename Result = detail::geometric::point_t<detail::reals, Point1, Point2>>
std::enable_if_t<(detail::lane_count<Result> >= 3), Result> cross(Point1 p0, Point2 p1) {
  const auto a = detail::geometric::widen(p0);
  const auto b = detail::geometric::widen(p1);
  Result result{};
  SICKLE_FOR_LANES (i, 3) {
    // Not fused, so that cross(p, p) is zero.
#ifdef __clang__
#pragma clang fp contract(off)
#endif
    const auto forward = a[(i + 1) % 3] * b[(i + 2) % 3];
    const auto backward = a[(i + 2) % 3] * b[(i + 1) % 3];
    result[i] = forward - backward;
  }
  return result;
}

template <typename Point1, typename Point2>
detail::element_t<detail::geometric::point_t<detail::reals, Point1, Point2>> dot(Point1 p0, Point2 p1) {
  return detail::geometric::dot(detail::geometric::widen(p0), detail::geometric::widen(p1));
}

template <typename Point>
detail::element_t<detail::geometric::point_t<detail::reals, Point>> length(Point p) {
  return detail::geometric::length(detail::geometric::widen(p));
}

template <typename Point1, typename Point2>
detail::element_t<detail::geometric::point_t<detail::reals, Point1, Point2>> distance(Point1 p0, Point2 p1) {
  return detail::geometric::length(detail::geometric::widen(p0) - detail::geometric::widen(p1));
}

template <typename Point, typename Result = detail::geometric::point_t<detail::reals, Point>>
Result normalize(Point p) {
  return detail::geometric::narrow<Result>(detail::geometric::normalize(detail::geometric::widen(p)));
}

template <typename Point, typename Plain = detail::geometric::point_t<detail::floats, Point>>
float fast_length(Point p) {
  return native::sqrt(sycl::dot<Plain, Plain>(p, p));
}

template <typename Point1, typename Point2, typename = detail::geometric::point_t<detail::floats, Point1, Point2>>
float fast_distance(Point1 p0, Point2 p1) {
  return sycl::fast_length(p0 - p1);
}

template <typename Point, typename Result = detail::geometric::point_t<detail::floats, Point>>
Result fast_normalize(Point p) {
  const float squares = sycl::dot<Result, Result>(p, p);
  return p * (squares < std::numeric_limits<float>::min() ? 1 : native::rsqrt(squares));
}

}  // namespace sycl
