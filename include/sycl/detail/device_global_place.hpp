// What a copy needs to know of a device_global.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl {
namespace ext::oneapi::experimental {
template <typename T, typename Properties>
class device_global;
}

namespace detail {

struct device_global_place {
  void* object;  ///< The host's. It starts with a pointer that is libsycl's.
  std::size_t object_size;
  std::size_t value_offset;
  std::size_t value_size;
};

template <typename T>
using global_element = std::remove_cv_t<std::remove_all_extents_t<T>>;

}  // namespace detail
}  // namespace sycl

#define SICKLE_DEVICE_GLOBAL ext::oneapi::experimental::device_global<T, Properties>
