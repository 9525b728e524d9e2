// The descriptors that get_info takes, and the enumerations in their answers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/kernel_id.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

namespace sycl::info {

enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property { no_partition, partition_equally, partition_by_counts, partition_by_affinity_domain };
enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class local_mem_type { none, local, global };
enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float
};
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };
enum class event_command_status { submitted, running, complete };

#define SICKLE_DESCRIPTOR(name, type) \
  struct SICKLE_API name {            \
    using return_type = type;         \
  };

namespace platform {
SICKLE_DESCRIPTOR(name, std::string)
SICKLE_DESCRIPTOR(vendor, std::string)
SICKLE_DESCRIPTOR(version, std::string)
SICKLE_DESCRIPTOR(profile, std::string)
SICKLE_DESCRIPTOR(extensions, std::vector<std::string>)
}  // namespace platform

namespace device {
#define SICKLE_DEVICE_INFO(name, type, answer) SICKLE_DESCRIPTOR(name, type)
#include <sycl/detail/device_info.inc>
#undef SICKLE_DEVICE_INFO
template <int Dimensions = 3>
SICKLE_DESCRIPTOR(max_work_item_sizes, range<Dimensions>)
}  // namespace device

namespace context {
SICKLE_DESCRIPTOR(platform, sycl::platform)
SICKLE_DESCRIPTOR(devices, std::vector<sycl::device>)
SICKLE_DESCRIPTOR(atomic_memory_order_capabilities, std::vector<memory_order>)
SICKLE_DESCRIPTOR(atomic_fence_order_capabilities, std::vector<memory_order>)
SICKLE_DESCRIPTOR(atomic_memory_scope_capabilities, std::vector<memory_scope>)
SICKLE_DESCRIPTOR(atomic_fence_scope_capabilities, std::vector<memory_scope>)
}  // namespace context

namespace queue {
SICKLE_DESCRIPTOR(context, sycl::context)
SICKLE_DESCRIPTOR(device, sycl::device)
}  // namespace queue

namespace kernel {
SICKLE_DESCRIPTOR(num_args, std::uint32_t)
SICKLE_DESCRIPTOR(attributes, std::string)
}  // namespace kernel

namespace kernel_device_specific {
SICKLE_DESCRIPTOR(global_work_size, range<3>)
SICKLE_DESCRIPTOR(work_group_size, std::size_t)
SICKLE_DESCRIPTOR(compile_work_group_size, range<3>)
SICKLE_DESCRIPTOR(preferred_work_group_size_multiple, std::size_t)
SICKLE_DESCRIPTOR(private_mem_size, std::size_t)
SICKLE_DESCRIPTOR(max_num_sub_groups, std::uint32_t)
SICKLE_DESCRIPTOR(compile_num_sub_groups, std::uint32_t)
SICKLE_DESCRIPTOR(max_sub_group_size, std::uint32_t)
SICKLE_DESCRIPTOR(compile_sub_group_size, std::uint32_t)
}  // namespace kernel_device_specific

namespace event {
SICKLE_DESCRIPTOR(command_execution_status, event_command_status)
}

namespace event_profiling {
SICKLE_DESCRIPTOR(command_submit, std::uint64_t)
SICKLE_DESCRIPTOR(command_start, std::uint64_t)
SICKLE_DESCRIPTOR(command_end, std::uint64_t)
}  // namespace event_profiling

}  // namespace sycl::info
