// sycl_ext_oneapi_cuda_tex_cache_read. The compiler decides by itself which loads go through the read-only cache.
#pragma once

namespace sycl::ext::oneapi::experimental::cuda {

template <typename T>
T ldg(const T* address) {
  return *address;
}

}  // namespace sycl::ext::oneapi::experimental::cuda
