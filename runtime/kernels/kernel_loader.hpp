// Finds or builds the code of a kernel for one device, and loads it once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <sycl/plugin.h>
#include <sycl/detail/kernel_record.hpp>

#include "runtime/kernels/geometry.hpp"
#include "runtime/kernels/wide_groups.hpp"

namespace sycl::detail {

class kernel_variables;
class executor;
class kernel_loader;
class kernel_variants;
struct device_state;

/// What the compiler said of the kernel, which is nothing unless that was sycl++.
const sickle_image_kernel& description_of(const kernel_record& record);

/// Whether the device has all that the kernel needs, and there is a way to get code for it.
bool is_compatible(const kernel_record& record, const device_state& device);

/// Never destroyed. It copies what it needs of its image, whose library may be unloaded.
struct loaded_kernel {
  const kernel_loader* loader;
  const loaded_kernel* next_of_record;  ///< The same kernel on another device.

  sickle_kernel native;
  std::string name;
  std::vector<std::uint32_t> pointer_offsets;
  std::uint32_t sub_group_size;
  std::uint64_t static_local_memory_size;
  std::uint64_t private_memory_size;
  kernel_variables* variables;  ///< Null if it has none.
  launch_limits limits;
  kernel_variants* variants = nullptr;                ///< Null if it can have none.
  std::uint64_t least_specialized_work = UINT64_MAX;  ///< In work-items.
  const loaded_kernel* generic = nullptr;             ///< Of a variant, the kernel that it stands in for.
};

class kernel_loader {
 public:
  explicit kernel_loader(executor& device) : device_(device), wide_groups_(device) {}

  /// Throws errc::kernel_not_supported or errc::build.
  const loaded_kernel& load(kernel_record& record) {
    const loaded_kernel* const known = find(record);
    return known != nullptr ? *known : load_new(record);
  }

  /// The same, in a form that takes the launch's work-groups if any does.
  const loaded_kernel& load(kernel_record& record, const launch_request& request) {
    const loaded_kernel& kernel = load(record);
    const auto& local = request.local;
    if (request.kind != launch_kind::nd_range || local[0] * local[1] * local[2] <= kernel.limits.max_group_size)
        [[likely]]
      return kernel;
    const loaded_kernel* const fitted = wide_groups_.fit(kernel, record, request);
    return fitted != nullptr ? *fitted : kernel;
  }

  /// Other code for `generic`, from a module that may be null. Null if that does not hold the kernel.
  const loaded_kernel* stand_in_for(const loaded_kernel& generic, sickle_module module,
                                    const std::string& symbol) const;

  /// A copy of the image's, joined with that of its libraries, which outlives them.
  std::shared_ptr<const std::string> keep_portable_ir(const sickle_image& image);

 private:
  struct loaded_module {
    sickle_module native;
    sickle_code_format format;
    const sickle_code_target* variant_target = nullptr;
    std::shared_ptr<const std::string> portable_ir{};
  };

  const loaded_kernel* find(kernel_record& record) const {
    const auto* kernel = static_cast<const loaded_kernel*>(__atomic_load_n(&record.runtime_state, __ATOMIC_ACQUIRE));
    while (kernel != nullptr && kernel->loader != this) kernel = kernel->next_of_record;
    return kernel;
  }
  const loaded_kernel& load_new(kernel_record& record);
  loaded_module module_for(const kernel_record& record);

  executor& device_;
  wide_groups wide_groups_;
  std::mutex mutex_;
  /// By digest, so that a library which is loaded again finds its module.
  std::map<std::string, loaded_module> modules_;
};

}  // namespace sycl::detail
