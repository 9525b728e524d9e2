// sycl_ext_oneapi_max_work_group_query and sycl_ext_oneapi_launch_queries: how many work-groups a launch may have, and
// how many of them run at once.
#pragma once

#include <sycl/queue.hpp>

namespace sycl {
namespace detail {
SICKLE_API std::size_t resident_groups(const kernel& object, const queue& target, std::size_t group_size,
                                       std::size_t local_memory_size);
}

namespace ext::oneapi::experimental::info {
namespace device {
template <int Dimensions>
SICKLE_DESCRIPTOR(max_work_groups, id<Dimensions>)
SICKLE_DESCRIPTOR(max_global_work_groups, std::size_t)
}  // namespace device

namespace kernel_queue_specific {

struct max_num_work_groups {
  using return_type = std::size_t;

  template <typename Size>
  static return_type query(const kernel& object, const queue& target, const Size& group_size,
                           std::size_t local_memory_size) {
    return sycl::detail::resident_groups(object, target, range(group_size).size(), local_memory_size);
  }
};

#define SICKLE_AS_FOR_DEVICE(name, standard)                                                     \
  struct name {                                                                                  \
    using return_type = sycl::info::kernel_device_specific::standard::return_type;               \
    template <typename... GroupSize>                                                             \
    static return_type query(const kernel& object, const queue& target, const GroupSize&...) {   \
      return object.get_info<sycl::info::kernel_device_specific::standard>(target.get_device()); \
    }                                                                                            \
  };
SICKLE_AS_FOR_DEVICE(max_work_group_size, work_group_size)
SICKLE_AS_FOR_DEVICE(max_sub_group_size, max_sub_group_size)
#undef SICKLE_AS_FOR_DEVICE

}  // namespace kernel_queue_specific
}  // namespace ext::oneapi::experimental::info
}  // namespace sycl
