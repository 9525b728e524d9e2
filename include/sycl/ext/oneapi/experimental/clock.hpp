// sycl_ext_oneapi_clock: the cycle counter of the processor that runs the work-item.
#pragma once

#include <cstdint>

#include <sycl/aspect.hpp>

namespace sycl::ext::oneapi::experimental {

/// Which work-items see the same counter.
enum class clock_scope { sub_group, work_group, device };

template <clock_scope Scope = clock_scope::sub_group>
#ifdef __SYCL_SINGLE_SOURCE__
[[clang::annotate("sycl::device_has", aspect(int(aspect::ext_oneapi_clock_sub_group) + int(Scope)))]]
#endif
std::uint64_t clock() {
#ifdef __clang__
  return __builtin_readcyclecounter();
#else
  return __builtin_ia32_rdtsc();
#endif
}

}  // namespace sycl::ext::oneapi::experimental
