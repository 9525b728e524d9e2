// The relational functions. In a vec, the top bit of an element is its truth.
#pragma once

#include <limits>

#include <sycl/bit_cast.hpp>
#include <sycl/detail/lanewise_functions.hpp>

namespace sycl {

#define SICKLE_PREDICATE(count, name, parameters, test)                       \
  namespace detail::relational {                                              \
  template <typename T>                                                       \
  bool name parameters {                                                      \
    return test;                                                              \
  }                                                                           \
  }                                                                           \
  SICKLE_SCALAR_##count(bool, name, half, detail::relational::name)           \
      SICKLE_SCALAR_##count(bool, name, float, detail::relational::name)      \
          SICKLE_SCALAR_##count(bool, name, double, detail::relational::name) \
              SICKLE_LANEWISE(name, sycl::name, detail::mask_t<detail::alike_t<detail::reals, count, Arguments...>>)
#define SICKLE_CLASSIFIER(name, test) SICKLE_PREDICATE(1, name, (T x), test)
#define SICKLE_COMPARISON(name, test) SICKLE_PREDICATE(2, name, (T x, T y), test)
SICKLE_COMPARISON(isequal, x == y)
SICKLE_COMPARISON(isnotequal, x != y)
SICKLE_COMPARISON(isgreater, x > y)
SICKLE_COMPARISON(isgreaterequal, x >= y)
SICKLE_COMPARISON(isless, x < y)
SICKLE_COMPARISON(islessequal, x <= y)
SICKLE_COMPARISON(islessgreater, x<y || x> y)
SICKLE_COMPARISON(isordered, !__builtin_isunordered(widened_t<T>(x), widened_t<T>(y)))
SICKLE_COMPARISON(isunordered, __builtin_isunordered(widened_t<T>(x), widened_t<T>(y)))
SICKLE_CLASSIFIER(isfinite, __builtin_isfinite(widened_t<T>(x)))
SICKLE_CLASSIFIER(isinf, __builtin_isinf(widened_t<T>(x)))
SICKLE_CLASSIFIER(isnan, __builtin_isnan(widened_t<T>(x)))
SICKLE_CLASSIFIER(isnormal, __builtin_isfinite(widened_t<T>(x)) && (x < 0 ? -x : x) >= std::numeric_limits<T>::min())
SICKLE_CLASSIFIER(signbit, sycl::bit_cast<signed_of_size_t<sizeof(T)>>(x) < 0)
#undef SICKLE_COMPARISON
#undef SICKLE_CLASSIFIER
#undef SICKLE_PREDICATE

namespace detail::relational {

template <typename T>
bool is_set(T x) {
  if constexpr (std::is_same_v<T, bool>) {
    return x;
  } else {
    return signed_of_size_t<sizeof(T)>(x) < 0;
  }
}

template <typename T>
std::size_t count_set(const T& x) {
  if constexpr (is_container<T>) {
    std::size_t count = 0;
    SICKLE_FOR_LANES (i, lane_count<T>) count += relational::is_set(x[i]);
    return count;
  } else {
    return relational::is_set(x);
  }
}

template <typename T>
using verdict_t = std::enable_if_t<holds<T, integers | bools>, std::conditional_t<is_vec<T>, int, bool>>;

template <typename T>
T bitselect(T a, T b, T mask) {
  using bits = bits_t<T>;
  const auto from_b = sycl::bit_cast<bits>(mask);
  return sycl::bit_cast<T>(bits((sycl::bit_cast<bits>(a) & ~from_b) | (sycl::bit_cast<bits>(b) & from_b)));
}

template <typename T, typename Condition>
T select(T a, T b, Condition condition) {
  return relational::is_set(condition) ? b : a;
}

template <typename... Arguments>
struct selected {};
template <typename A, typename B, typename Mask>
struct selected<A, B, Mask>
    : std::conditional_t<std::is_same_v<mask_t<Mask>, mask_t<A>> && holds<Mask, is_vec<A> ? integers : bools>,
                         alike<numbers, 2, A, B>, selected<>> {};

}  // namespace detail::relational

template <typename GenInt>
detail::relational::verdict_t<GenInt> any(GenInt x) {
  return detail::relational::count_set(x) != 0;
}

template <typename GenInt>
detail::relational::verdict_t<GenInt> all(GenInt x) {
  return detail::relational::count_set(x) == detail::lane_count<GenInt>;
}

SICKLE_LANEWISE(bitselect, detail::relational::bitselect,
                detail::alike_t<detail::numbers | detail::scalars_too, 3, Arguments...>)

template <typename Scalar>
std::enable_if_t<!detail::is_container<Scalar> && detail::holds<Scalar, detail::numbers>, Scalar> select(Scalar a,
                                                                                                         Scalar b,
                                                                                                         bool c) {
  return c ? b : a;
}

SICKLE_LANEWISE(select, detail::relational::select, typename detail::relational::selected<Arguments...>::type)

}  // namespace sycl
