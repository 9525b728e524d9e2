// Converts between float and binary16. Unless host code is built for F16C, the compiler calls a library routine for
// that, which takes up to 60 ns. So the host uses the instructions wherever the processor has them; the bits are the
// same.
#pragma once

#include <sycl/detail/builtins.hpp>

namespace sycl::detail {

using float_register = float __attribute__((vector_size(16)));
using half_register = unsigned short __attribute__((vector_size(16)));

inline _Float16 narrow_by_instruction(float value) noexcept {
  half_register result;
  __asm__("vcvtps2ph {$4, %1, %0|%0, %1, 4}" : "=x"(result) : "x"(float_register{value, 0, 0, 0}));
  return __builtin_bit_cast(_Float16, static_cast<unsigned short>(result[0]));
}

inline float widen_by_instruction(_Float16 value) noexcept {
  float_register result;
  __asm__("vcvtph2ps {%1, %0|%0, %1}" : "=x"(result) : "x"(half_register{__builtin_bit_cast(unsigned short, value)}));
  return result[0];
}

#ifdef __F16C__
#define SICKLE_CONVERTS_BY_INSTRUCTION false
#else
#define SICKLE_CONVERTS_BY_INSTRUCTION \
  (!__builtin_is_constant_evaluated() && !__sickle_on_device() && __builtin_cpu_supports("f16c"))
#endif

constexpr _Float16 to_binary16(float value) noexcept {
  return SICKLE_CONVERTS_BY_INSTRUCTION ? narrow_by_instruction(value) : static_cast<_Float16>(value);
}
template <typename Wider>
constexpr _Float16 to_binary16(Wider value) noexcept {
  return static_cast<_Float16>(value);
}
constexpr float from_binary16(_Float16 value) noexcept {
  return SICKLE_CONVERTS_BY_INSTRUCTION ? widen_by_instruction(value) : static_cast<float>(value);
}

#undef SICKLE_CONVERTS_BY_INSTRUCTION

}  // namespace sycl::detail
