#include "other_file.hpp"

#include <sycl/ext/oneapi/group_local_memory.hpp>

using sycl::ext::oneapi::experimental::device_global;

SYCL_EXTERNAL device_global<int> shared_by_files;

namespace {

// The host's parse never uses it, and so does not emit it.
[[maybe_unused]] device_global<int> seen_by_devices{1000};

int thousand() {
#ifdef __SYCL_DEVICE_ONLY__
  return seen_by_devices;
#else
  return 1000;
#endif
}

}  // namespace

SYCL_EXTERNAL int from_next_work_item(sycl::nd_item<1> item, int value) {
  auto& values = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[8]>(item.get_group());
  values[item.get_local_id(0)] = value;
  item.barrier();
  return values[(item.get_local_id(0) + 1) % 8] + shared_by_files + thousand();
}
