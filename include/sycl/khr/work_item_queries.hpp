// sycl_khr_work_item_queries: the running work-item, from anywhere in an nd_range kernel.
#pragma once

#include <sycl/nd_item.hpp>
#include <sycl/version.hpp>

namespace sycl::khr {

/// It does not know of an nd_range's deprecated offset.
template <int Dimensions>
nd_item<Dimensions> this_nd_item() {
  return detail::internal::make<nd_item<Dimensions>>(id<Dimensions>());
}

template <int Dimensions>
group<Dimensions> this_group() {
  return this_nd_item<Dimensions>().get_group();
}

inline sycl::sub_group this_sub_group() {
  return detail::internal::make<sycl::sub_group>(detail::__sickle_sub_group_id());
}

}  // namespace sycl::khr
