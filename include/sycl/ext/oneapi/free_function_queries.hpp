// sycl_ext_oneapi_free_function_queries: DPC++'s two sets of names for sycl_khr_work_item_queries.
#pragma once

#include <sycl/khr/work_item_queries.hpp>

namespace sycl::ext::oneapi {
namespace this_work_item {

template <int Dimensions>
nd_item<Dimensions> get_nd_item() {
  return khr::this_nd_item<Dimensions>();
}
template <int Dimensions>
group<Dimensions> get_work_group() {
  return khr::this_group<Dimensions>();
}
inline sycl::sub_group get_sub_group() { return khr::this_sub_group(); }

}  // namespace this_work_item

namespace experimental {
using khr::this_group;
using khr::this_nd_item;
using khr::this_sub_group;
}  // namespace experimental

}  // namespace sycl::ext::oneapi
