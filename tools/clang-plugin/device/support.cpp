// Library functions that legal kernels reach and that no device has. The plugin carries this file as bitcode, and
// copies from it as it does from the user's program. It is compiled for the host, so its signatures match the callers'.
using size_t = decltype(sizeof 0);

extern "C" int printf(const char* format, ...);

#define REAL_FUNCTION(name)                 \
  template <typename... Rest>               \
  float name(float x, Rest... rest) {       \
    return __builtin_##name##f(x, rest...); \
  }                                         \
  template <typename... Rest>               \
  double name(double x, Rest... rest) {     \
    return __builtin_##name(x, rest...);    \
  }

namespace real {
REAL_FUNCTION(asinh)
REAL_FUNCTION(atan2)
REAL_FUNCTION(copysign)
REAL_FUNCTION(cos)
REAL_FUNCTION(cosh)
REAL_FUNCTION(exp)
REAL_FUNCTION(fabs)
REAL_FUNCTION(floor)
REAL_FUNCTION(fmax)
REAL_FUNCTION(fmod)
REAL_FUNCTION(hypot)
REAL_FUNCTION(ilogb)
REAL_FUNCTION(ldexp)
REAL_FUNCTION(lgamma)
REAL_FUNCTION(log)
REAL_FUNCTION(log1p)
REAL_FUNCTION(remainder)
REAL_FUNCTION(rint)
REAL_FUNCTION(round)
REAL_FUNCTION(sin)
REAL_FUNCTION(sinh)
REAL_FUNCTION(sqrt)
REAL_FUNCTION(tan)
REAL_FUNCTION(tanh)
REAL_FUNCTION(trunc)
}  // namespace real

template <typename T>
constexpr T infinity = __builtin_inff();

template <typename T>
bool is_scalable(T x) {
  return x != 0 && __builtin_isfinite(x);
}

template <typename T>
T split_exponent(T x, int* exponent) {
  *exponent = is_scalable(x) ? real::ilogb(x) + 1 : 0;
  return real::ldexp(x, -*exponent);
}

template <typename T>
T split_fraction(T x, T* whole) {
  *whole = real::trunc(x);
  return real::copysign(__builtin_isinf(x) ? T(0) : x - *whole, x);
}

template <typename T>
T remainder_and_quotient(T x, T y, int* quotient) {
  const T divisor = real::fabs(y);
  const T reduced = real::fmod(real::fabs(x), 128 * divisor);
  const T count = real::rint(reduced / divisor - real::remainder(reduced, divisor) / divisor);
  const int low_bits = __builtin_isnan(count) ? 0 : int(count) % 128;
  *quotient = (x < 0) == (y < 0) ? low_bits : -low_bits;
  return real::remainder(x, y);
}

template <typename T>
T log_gamma(T x, int* sign) {
  const T whole = real::floor(x);
  const bool is_negative = x == 0 ? __builtin_signbit(x) : x < 0 && x != whole && real::fmod(whole, T(2)) != 0;
  *sign = is_negative ? -1 : 1;
  return real::lgamma(x);
}

template <typename T>
struct complex {
  T re, im;

  bool is_infinite() const { return __builtin_isinf(re) || __builtin_isinf(im); }
  bool is_finite() const { return __builtin_isfinite(re) && __builtin_isfinite(im); }
  bool is_lost() const { return __builtin_isnan(re) && __builtin_isnan(im); }
  complex times_i() const { return {-im, re}; }
  complex over_i() const { return {im, -re}; }
  complex conjugate() const { return {re, -im}; }
  complex operator*(T factor) const { return {re * factor, im * factor}; }
  complex operator*(complex w) const { return {re * w.re - im * w.im, re * w.im + im * w.re}; }

  /// For an infinity, a finite number that points the same way. Otherwise the number with its NaNs as zeros.
  complex direction() const {
    const auto part = [&](T x) {
      return is_infinite() || __builtin_isnan(x) ? real::copysign(T(__builtin_isinf(x) ? 1 : 0), x) : x;
    };
    return {part(re), part(im)};
  }
};

template <typename T>
complex<T> multiply(complex<T> z, complex<T> w) {
  const complex<T> product = z * w;
  if (product.is_lost() && (z.is_infinite() || w.is_infinite())) return z.direction() * w.direction() * infinity<T>;
  return product;
}

template <typename T>
complex<T> divide(complex<T> z, complex<T> w) {
  // Scaling by a power of two is exact, and keeps the divisor's norm in range.
  const T largest = real::fmax(real::fabs(w.re), real::fabs(w.im));
  const int shift = is_scalable(largest) ? -real::ilogb(largest) : 0;
  const complex<T> scaled{real::ldexp(w.re, shift), real::ldexp(w.im, shift)};
  const T norm = scaled.re * scaled.re + scaled.im * scaled.im;
  const complex<T> top = z * scaled.conjugate();
  const complex<T> quotient{real::ldexp(top.re / norm, shift), real::ldexp(top.im / norm, shift)};
  if (!quotient.is_lost()) return quotient;
  if (norm == 0) return z * real::copysign(infinity<T>, w.re);
  if (z.is_infinite() && w.is_finite()) return z.direction() * w.conjugate() * infinity<T>;
  if (w.is_infinite() && z.is_finite()) return z * w.direction().conjugate() * T(0);
  return quotient;
}

namespace of_complex {

template <typename T>
complex<T> exp(complex<T> z) {
  const T size = real::exp(z.re);
  return {size * real::cos(z.im), z.im == 0 ? z.im : size * real::sin(z.im)};
}

template <typename T>
complex<T> log(complex<T> z) {
  const T size = real::hypot(z.re, z.im);
  const bool is_near_one = size > T(0.75) && size < T(1.25);
  return {is_near_one ? real::log1p((z.re - 1) * (z.re + 1) + z.im * z.im) / 2 : real::log(size),
          real::atan2(z.im, z.re)};
}

template <typename T>
complex<T> sqrt(complex<T> z) {
  if (__builtin_isinf(z.im)) return {infinity<T>, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const T larger = real::sqrt(real::fabs(z.re) / 2 + real::hypot(z.re / 2, z.im / 2));
  const T smaller = real::fabs(z.im) / (2 * larger);
  return z.re >= 0 ? complex<T>{larger, real::copysign(smaller, z.im)}
                   : complex<T>{smaller, real::copysign(larger, z.im)};
}

template <typename T>
complex<T> sinh(complex<T> z) {
  return {real::sinh(z.re) * real::cos(z.im), real::cosh(z.re) * real::sin(z.im)};
}

template <typename T>
complex<T> cosh(complex<T> z) {
  return {real::cosh(z.re) * real::cos(z.im), real::sinh(z.re) * real::sin(z.im)};
}

template <typename T>
complex<T> tanh(complex<T> z) {
  const T a = real::tanh(z.re), b = real::tan(z.im), c = real::cosh(z.re);
  const T norm = 1 + a * a * b * b;
  return {a * (1 + b * b) / norm, b / c / c / norm};
}

template <typename T>
complex<T> asin(complex<T> z) {
  const complex<T> below = sqrt<T>({1 - z.re, -z.im}), above = sqrt<T>({1 + z.re, z.im});
  return {real::atan2(z.re, (below * above).re), real::asinh((below.conjugate() * above).im)};
}

template <typename T>
complex<T> acos(complex<T> z) {
  const complex<T> below = sqrt<T>({1 - z.re, -z.im}), above = sqrt<T>({1 + z.re, z.im});
  return {2 * real::atan2(below.re, above.re), real::asinh((above.conjugate() * below).im)};
}

template <typename T>
complex<T> acosh(complex<T> z) {
  const complex<T> angle = acos(z);
  return {real::fabs(angle.im), real::copysign(angle.re, z.im)};
}

template <typename T>
complex<T> atanh(complex<T> z) {
  const T x = real::fabs(z.re), y2 = z.im * z.im;
  return {real::copysign(real::log1p(4 * x / ((1 - x) * (1 - x) + y2)) / 4, z.re),
          real::atan2(2 * z.im, (1 - x) * (1 + x) - y2) / 2};
}

template <typename T>
complex<T> pow(complex<T> z, complex<T> w) {
  if (w.re == 0 && w.im == 0) return {1, 0};
  if (z.re == 0 && z.im == 0 && w.re > 0) return {0, 0};
  return exp(w * log(z));
}

template <typename T>
complex<T> proj(complex<T> z) {
  return z.is_infinite() ? complex<T>{infinity<T>, real::copysign(T(0), z.im)} : z;
}

}  // namespace of_complex

// A struct of two reals is passed as a _Complex is. The labels keep clang from comparing these with its built-ins.
#define PROVIDE(result, name, parameters, ...)  \
  result provided_##name parameters asm(#name); \
  result provided_##name parameters { return __VA_ARGS__; }

#define PROVIDE_COMPLEX(T, name, ...) PROVIDE(complex<T>, name, (complex<T> z), of_complex::__VA_ARGS__)

#define PROVIDE_FOR(T, f, mode)                                                                       \
  PROVIDE(T, frexp##f, (T x, int* exponent), split_exponent(x, exponent))                             \
  PROVIDE(T, modf##f, (T x, T * whole), split_fraction(x, whole))                                     \
  PROVIDE(T, remquo##f, (T x, T y, int* quotient), remainder_and_quotient(x, y, quotient))            \
  PROVIDE(T, lgamma##f##_r, (T x, int* sign), log_gamma(x, sign))                                     \
  PROVIDE(T, scalbln##f, (T x, long n), real::ldexp(x, n < -9999 ? -9999 : n > 9999 ? 9999 : int(n))) \
  PROVIDE(void, sincos##f, (T x, T * s, T * c), *s = real::sin(x), void(*c = real::cos(x)))           \
  PROVIDE(T, nan##f, (const char*), __builtin_nan##f(""))                                             \
  PROVIDE(int, isnan##f, (T x), __builtin_isnan(x))                                                   \
  PROVIDE(int, isinf##f, (T x), __builtin_isinf_sign(x))                                              \
  PROVIDE(int, finite##f, (T x), __builtin_isfinite(x))                                               \
  PROVIDE(long, lrint##f, (T x), long(real::rint(x)))                                                 \
  PROVIDE(long, llrint##f, (T x), long(real::rint(x)))                                                \
  PROVIDE(long, lround##f, (T x), long(real::round(x)))                                               \
  PROVIDE(long, llround##f, (T x), long(real::round(x)))                                              \
  PROVIDE(complex<T>, __mul##mode##3, (T a, T b, T c, T d), multiply<T>({a, b}, {c, d}))              \
  PROVIDE(complex<T>, __div##mode##3, (T a, T b, T c, T d), divide<T>({a, b}, {c, d}))                \
  PROVIDE(complex<T>, cpow##f, (complex<T> z, complex<T> w), of_complex::pow(z, w))                   \
  PROVIDE(T, cabs##f, (complex<T> z), real::hypot(z.re, z.im))                                        \
  PROVIDE(T, carg##f, (complex<T> z), real::atan2(z.im, z.re))                                        \
  PROVIDE_COMPLEX(T, cexp##f, exp(z))                                                                 \
  PROVIDE_COMPLEX(T, clog##f, log(z))                                                                 \
  PROVIDE_COMPLEX(T, csqrt##f, sqrt(z))                                                               \
  PROVIDE_COMPLEX(T, cproj##f, proj(z))                                                               \
  PROVIDE_COMPLEX(T, csinh##f, sinh(z))                                                               \
  PROVIDE_COMPLEX(T, ccosh##f, cosh(z))                                                               \
  PROVIDE_COMPLEX(T, ctanh##f, tanh(z))                                                               \
  PROVIDE_COMPLEX(T, csin##f, sinh(z.times_i()).over_i())                                             \
  PROVIDE_COMPLEX(T, ccos##f, cosh(z.times_i()))                                                      \
  PROVIDE_COMPLEX(T, ctan##f, tanh(z.times_i()).over_i())                                             \
  PROVIDE_COMPLEX(T, casin##f, asin(z))                                                               \
  PROVIDE_COMPLEX(T, cacos##f, acos(z))                                                               \
  PROVIDE_COMPLEX(T, catan##f, atanh(z.times_i()).over_i())                                           \
  PROVIDE_COMPLEX(T, casinh##f, asin(z.times_i()).over_i())                                           \
  PROVIDE_COMPLEX(T, cacosh##f, acosh(z))                                                             \
  PROVIDE_COMPLEX(T, catanh##f, atanh(z))

PROVIDE_FOR(float, f, sc)
PROVIDE_FOR(double, , dc)

namespace {

int compare_bytes(const unsigned char* a, const unsigned char* b, size_t size, bool stops_at_zero) {
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i] || (stops_at_zero && a[i] == 0)) return a[i] - b[i];
  return 0;
}

/// `size` if it is not there.
size_t find_byte(const unsigned char* bytes, unsigned char wanted, size_t size) {
  size_t i = 0;
  while (i < size && bytes[i] != wanted) ++i;
  return i;
}

using bytes = const unsigned char*;
constexpr size_t unbounded = ~size_t{0};

bytes find_pointer(bytes start, unsigned char wanted, size_t size) {
  const size_t index = find_byte(start, wanted, size);
  return index < size ? start + index : nullptr;
}

/// Pads with zeros up to `size`.
unsigned char* copy_text(unsigned char* to, bytes from, size_t size) {
  const size_t length = find_byte(from, 0, size);
  for (size_t i = 0; i < size; ++i) to[i] = i < length ? from[i] : 0;
  return to;
}

size_t size_of_text(bytes text) { return find_byte(text, 0, unbounded) + 1; }

}  // namespace

template <typename T>
struct division {
  T quotient, remainder;
};

PROVIDE(int, abs, (int x), x < 0 ? -x : x)
PROVIDE(long, labs, (long x), x < 0 ? -x : x)
PROVIDE(long, llabs, (long x), x < 0 ? -x : x)
PROVIDE(division<int>, div, (int x, int y), {x / y, x % y})
PROVIDE(division<long>, ldiv, (long x, long y), {x / y, x % y})
PROVIDE(division<long>, lldiv, (long x, long y), {x / y, x % y})
PROVIDE(int, memcmp, (bytes a, bytes b, size_t size), compare_bytes(a, b, size, false))
PROVIDE(int, strncmp, (bytes a, bytes b, size_t size), compare_bytes(a, b, size, true))
PROVIDE(int, strcmp, (bytes a, bytes b), compare_bytes(a, b, unbounded, true))
PROVIDE(size_t, strlen, (bytes text), find_byte(text, 0, unbounded))
PROVIDE(size_t, strnlen, (bytes text, size_t size), find_byte(text, 0, size))
PROVIDE(bytes, memchr, (bytes start, int wanted, size_t size), find_pointer(start, wanted, size))
PROVIDE(bytes, strchr, (bytes text, int wanted), find_pointer(text, wanted, size_of_text(text)))
PROVIDE(bytes, strcpy, (unsigned char* to, bytes from), copy_text(to, from, size_of_text(from)))
PROVIDE(bytes, strncpy, (unsigned char* to, bytes from, size_t size), copy_text(to, from, size))
PROVIDE(int, ffs, (int x), __builtin_ffs(x))
PROVIDE(int, ffsl, (long x), __builtin_ffsl(x))
PROVIDE(int, ffsll, (long x), __builtin_ffsl(x))
PROVIDE(int, puts, (const char* text), printf("%s\n", text))
PROVIDE(int, putchar, (int letter), printf("%c", letter), letter)

// -fno-builtin leaves these as calls, and _FORTIFY_SOURCE turns them into the checked forms.
#define PROVIDE_MEMORY(name, From)                                                           \
  PROVIDE(void*, name, (void* to, From from, size_t size), __builtin_##name(to, from, size)) \
  PROVIDE(void*, __##name##_chk, (void* to, From from, size_t size, size_t), __builtin_##name(to, from, size))
PROVIDE_MEMORY(memcpy, const void*)
PROVIDE_MEMORY(memmove, const void*)
PROVIDE_MEMORY(memset, int)
