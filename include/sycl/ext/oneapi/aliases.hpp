// DPC++'s names for what SYCL 2020 has taken in since, and for pointers into USM.
#pragma once

#include <sycl/functional.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::ext {
namespace oneapi {
using sycl::bit_and;
using sycl::bit_or;
using sycl::bit_xor;
using sycl::maximum;
using sycl::minimum;
using sycl::multiplies;
using sycl::plus;
using sycl::sub_group;
}  // namespace oneapi

namespace intel {
#define SICKLE_USM_POINTER(name)                                                   \
  template <typename T, access::decorated IsDecorated = access::decorated::legacy> \
  using name = global_ptr<T, IsDecorated>;                                         \
  template <typename T>                                                            \
  using raw_##name = raw_global_ptr<T>;                                            \
  template <typename T>                                                            \
  using decorated_##name = decorated_global_ptr<T>;
SICKLE_USM_POINTER(device_ptr)
SICKLE_USM_POINTER(host_ptr)
#undef SICKLE_USM_POINTER
}  // namespace intel

}  // namespace sycl::ext
