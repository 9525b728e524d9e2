// The part of math_hooks.hpp that is included once for float and once for double.

inline SICKLE_REAL SICKLE_HOOK(rsqrt)(SICKLE_REAL x) { return 1 / SICKLE_LIBM(sqrt)(x); }

inline SICKLE_REAL SICKLE_HOOK(exp10)(SICKLE_REAL x) { return SICKLE_LIBM(exp10)(x); }

inline SICKLE_REAL SICKLE_HOOK(sincos)(SICKLE_REAL x, SICKLE_REAL* cosine) {
  *cosine = SICKLE_LIBM(cos)(x);
  return SICKLE_LIBM(sin)(x);
}

// Both fold their argument into a quarter turn, exactly, before multiplying it by pi.
inline SICKLE_REAL SICKLE_HOOK(sinpi)(SICKLE_REAL x) {
  const SICKLE_REAL turn = x - 2 * SICKLE_LIBM(rint)(x / 2);
  const SICKLE_REAL size = SICKLE_LIBM(fabs)(turn);
  const SICKLE_REAL folded = size < 1 - size ? size : 1 - size;
  return SICKLE_LIBM(copysign)(SICKLE_LIBM(sin)(SICKLE_REAL(3.14159265358979323846) * folded), folded == 0 ? x : turn);
}

inline SICKLE_REAL SICKLE_HOOK(cospi)(SICKLE_REAL x) {
  const SICKLE_REAL size = SICKLE_LIBM(fabs)(x - 2 * SICKLE_LIBM(rint)(x / 2));
  return SICKLE_LIBM(sin)(SICKLE_REAL(3.14159265358979323846) * (SICKLE_REAL(0.5) - size));
}

inline SICKLE_REAL SICKLE_HOOK(tanpi)(SICKLE_REAL x) { return SICKLE_HOOK(sinpi)(x) / SICKLE_HOOK(cospi)(x); }

inline SICKLE_REAL SICKLE_HOOK(pown)(SICKLE_REAL x, int n) {
  if (sizeof x > sizeof n || (n >= -(1 << 24) && n <= 1 << 24)) return SICKLE_LIBM(pow)(x, SICKLE_REAL(n));
  // A float cannot hold this exponent, but it can hold both of these parts.
  return SICKLE_LIBM(pow)(x, SICKLE_REAL(n - n % 256)) * SICKLE_LIBM(pow)(x, SICKLE_REAL(n % 256));
}

inline SICKLE_REAL SICKLE_HOOK(powr)(SICKLE_REAL x, SICKLE_REAL y) {
  const bool indeterminate = y == 0 ? x == 0 || __builtin_isinf(x) : x == 1 && __builtin_isinf(y);
  if (x < 0 || indeterminate || __builtin_isunordered(x, y)) return SICKLE_LIBM(nan)("");
  return SICKLE_LIBM(pow)(SICKLE_LIBM(fabs)(x), y);
}

inline SICKLE_REAL SICKLE_HOOK(rootn)(SICKLE_REAL x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return SICKLE_LIBM(nan)("");
  const SICKLE_REAL size = SICKLE_LIBM(fabs)(x);
  const SICKLE_REAL exponent = 1 / SICKLE_REAL(n);
  SICKLE_REAL root = SICKLE_LIBM(pow)(size, exponent);
  if (root != 0 && __builtin_isfinite(root)) {
    // pow magnifies the rounding error of 1 / n by log(x).
    const SICKLE_REAL error = SICKLE_LIBM(fma)(-exponent, SICKLE_REAL(n), 1) * exponent;
    root += root * (error * SICKLE_LIBM(log)(size));
  }
  return n % 2 == 0 ? root : SICKLE_LIBM(copysign)(root, x);
}

#undef SICKLE_LIBM
#undef SICKLE_HOOK
#undef SICKLE_REAL
