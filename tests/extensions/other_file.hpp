// Variables and functions that kernels reach in another file.
#pragma once

#include <sycl/attributes.hpp>
#include <sycl/ext/oneapi/device_global/device_global.hpp>
#include <sycl/nd_item.hpp>

SYCL_EXTERNAL extern sycl::ext::oneapi::experimental::device_global<int> shared_by_files;

/// Adds shared_by_files and a device_global of 1000 to the next work-item's value, which passes through local memory.
SYCL_EXTERNAL int from_next_work_item(sycl::nd_item<1> item, int value);
