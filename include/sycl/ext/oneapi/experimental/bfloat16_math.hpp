// sycl_ext_oneapi_bfloat16_math_functions, on bfloat16 and on a vec or marray of it. They compute in float.
#pragma once

#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/math/real.hpp>
#include <sycl/math/relational.hpp>

namespace sycl::ext::oneapi::experimental {

#define SICKLE_BFLOAT16_FUNCTION(name, Result)                                                                   \
  template <typename T, typename... Rest,                                                                        \
            std::enable_if_t<std::is_same_v<sycl::detail::element_t<T>, bfloat16> &&                             \
                                 (std::is_same_v<sycl::detail::plain_t<Rest>, sycl::detail::plain_t<T>> && ...), \
                             int> = 0>                                                                           \
  Result name(const T& x, const Rest&... rest) {                                                                 \
    if constexpr (sycl::detail::is_container<T>) {                                                               \
      Result result{};                                                                                           \
      SICKLE_FOR_LANES (i, sycl::detail::lane_count<T>)                                                          \
        result[i] = sycl::detail::to_lane<Result>(sycl::name(float(x[i]), float(rest[i])...));                   \
      return result;                                                                                             \
    } else {                                                                                                     \
      return sycl::name(float(x), float(rest)...);                                                               \
    }                                                                                                            \
  }
#define SICKLE_BFLOAT16_MATH(name) SICKLE_BFLOAT16_FUNCTION(name, sycl::detail::plain_t<T>)
SICKLE_BFLOAT16_FUNCTION(isnan, sycl::detail::mask_t<T>)
SICKLE_BFLOAT16_MATH(ceil)
SICKLE_BFLOAT16_MATH(cos)
SICKLE_BFLOAT16_MATH(exp)
SICKLE_BFLOAT16_MATH(exp10)
SICKLE_BFLOAT16_MATH(exp2)
SICKLE_BFLOAT16_MATH(fabs)
SICKLE_BFLOAT16_MATH(floor)
SICKLE_BFLOAT16_MATH(fma)
SICKLE_BFLOAT16_MATH(fmax)
SICKLE_BFLOAT16_MATH(fmin)
SICKLE_BFLOAT16_MATH(log)
SICKLE_BFLOAT16_MATH(log10)
SICKLE_BFLOAT16_MATH(log2)
SICKLE_BFLOAT16_MATH(rint)
SICKLE_BFLOAT16_MATH(rsqrt)
SICKLE_BFLOAT16_MATH(sin)
SICKLE_BFLOAT16_MATH(sqrt)
SICKLE_BFLOAT16_MATH(tanh)
SICKLE_BFLOAT16_MATH(trunc)
#undef SICKLE_BFLOAT16_MATH
#undef SICKLE_BFLOAT16_FUNCTION

}  // namespace sycl::ext::oneapi::experimental
