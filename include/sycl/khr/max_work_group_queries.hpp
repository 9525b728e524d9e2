// sycl_khr_max_work_group_queries: how many work-groups an nd_range may have.
#pragma once

#include <sycl/info.hpp>
#include <sycl/version.hpp>

namespace sycl::khr::info::device {

template <int Dimensions = 3>
SICKLE_DESCRIPTOR(max_work_group_range, range<Dimensions>)
SICKLE_DESCRIPTOR(max_work_group_range_size, std::size_t)

}  // namespace sycl::khr::info::device
