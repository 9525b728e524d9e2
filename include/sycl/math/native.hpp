// The functions on float that may trade accuracy for speed.
#pragma once

#include <sycl/math/real.hpp>

#define SICKLE_ON_FLOAT(count, name, function)        \
  SICKLE_SCALAR_##count(float, name, float, function) \
      SICKLE_LANEWISE(name, function, detail::alike_t<detail::floats, count, Arguments...>)

// half_precision has an error bound that a device's native functions need not meet, so it uses the full ones.
#define SICKLE_FAST(count, name, full)                                    \
  namespace native {                                                      \
  SICKLE_ON_FLOAT(count, name, detail::__sickle_math_native_##name##_f32) \
  }                                                                       \
  namespace half_precision {                                              \
  SICKLE_ON_FLOAT(count, name, full)                                      \
  }

namespace sycl {

namespace detail::real {

inline float divide(float x, float y) { return x / y; }
inline float recip(float x) { return 1 / x; }

}  // namespace detail::real

SICKLE_FAST(1, cos, sycl::cos)
SICKLE_FAST(2, divide, detail::real::divide)
SICKLE_FAST(1, exp, sycl::exp)
SICKLE_FAST(1, exp2, sycl::exp2)
SICKLE_FAST(1, exp10, sycl::exp10)
SICKLE_FAST(1, log, sycl::log)
SICKLE_FAST(1, log2, sycl::log2)
SICKLE_FAST(1, log10, sycl::log10)
SICKLE_FAST(2, powr, sycl::powr)
SICKLE_FAST(1, recip, detail::real::recip)
SICKLE_FAST(1, rsqrt, sycl::rsqrt)
SICKLE_FAST(1, sin, sycl::sin)
SICKLE_FAST(1, sqrt, sycl::sqrt)
SICKLE_FAST(1, tan, sycl::tan)

}  // namespace sycl

#undef SICKLE_FAST
#undef SICKLE_ON_FLOAT
