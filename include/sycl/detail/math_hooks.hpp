// Math that libm lacks, or that a device does better itself.
// sycl-lower may replace any __sickle_math_* function with the target's own, and otherwise keeps the body given here.
// These are not templates, and call none, so that including them instantiates nothing.
#pragma once

#include <cstdint>

namespace sycl::detail {
extern "C" {

#define SICKLE_REAL float
#define SICKLE_HOOK(name) __sickle_math_##name##_f32
#define SICKLE_LIBM(name) __builtin_##name##f
#include <sycl/detail/math_hooks.inc>

#define SICKLE_REAL double
#define SICKLE_HOOK(name) __sickle_math_##name##_f64
#define SICKLE_LIBM(name) __builtin_##name
#include <sycl/detail/math_hooks.inc>

/// glibc's cbrt misses the limit of 2 ulp, so one Newton step follows it.
inline double __sickle_math_cbrt_f64(double x) {
  const double root = __builtin_cbrt(x);
  return x == 0 || !__builtin_isfinite(x) ? root : root + (x / (root * root) - root) / 3;
}

/// The product is exact in float. The sum is rounded to odd, so that rounding it again to half is correct.
inline _Float16 __sickle_math_fma_f16(_Float16 a, _Float16 b, _Float16 c) {
  const float product = float(a) * float(b);
  const float sum = product + float(c);
  const float added = sum - product;
  const float lost = (product - (sum - added)) + (float(c) - added);
  auto bits = __builtin_bit_cast(std::uint32_t, sum);
  if ((lost < 0 || lost > 0) && bits % 2 == 0) bits += (lost < 0) == (sum < 0) ? 1 : -1;
  return _Float16(__builtin_bit_cast(float, bits));
}

inline std::uint64_t __sickle_math_mul_hi_u64(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t a_low = std::uint32_t(a), a_high = a >> 32, b_low = std::uint32_t(b), b_high = b >> 32;
  const std::uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
  return a_high * b_high + (middle >> 32) + ((a_low * b_high + std::uint32_t(middle)) >> 32);
}

// The sycl::native functions, whose accuracy is the device's choice.
inline float __sickle_math_native_cos_f32(float x) { return __builtin_cosf(x); }
inline float __sickle_math_native_sin_f32(float x) { return __builtin_sinf(x); }
inline float __sickle_math_native_tan_f32(float x) { return __builtin_tanf(x); }
inline float __sickle_math_native_exp_f32(float x) { return __builtin_expf(x); }
inline float __sickle_math_native_exp2_f32(float x) { return __builtin_exp2f(x); }
inline float __sickle_math_native_exp10_f32(float x) { return __builtin_exp10f(x); }
inline float __sickle_math_native_log_f32(float x) { return __builtin_logf(x); }
inline float __sickle_math_native_log2_f32(float x) { return __builtin_log2f(x); }
inline float __sickle_math_native_log10_f32(float x) { return __builtin_log10f(x); }
inline float __sickle_math_native_sqrt_f32(float x) { return __builtin_sqrtf(x); }
inline float __sickle_math_native_rsqrt_f32(float x) { return __sickle_math_rsqrt_f32(x); }
inline float __sickle_math_native_recip_f32(float x) { return 1 / x; }
inline float __sickle_math_native_divide_f32(float x, float y) { return x / y; }
inline float __sickle_math_native_powr_f32(float x, float y) { return __builtin_exp2f(y * __builtin_log2f(x)); }

}  // extern "C"
}  // namespace sycl::detail
