// Code for work-groups that the device takes, but that a kernel's own code has too many registers for.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include <sycl/detail/kernel_record.hpp>
#include <sycl/detail/launch.hpp>

namespace sycl::detail {

class executor;
struct loaded_kernel;

class wide_groups {
 public:
  explicit wide_groups(executor& device) : device_(device) {}

  /// The kernel, compiled for the nd_range's local size. Null if no such code can be had.
  const loaded_kernel* fit(const loaded_kernel& generic, const kernel_record& record, const launch_request& request);

 private:
  using group_size = std::array<std::size_t, 3>;

  const loaded_kernel* build(const loaded_kernel& generic, const kernel_record& record, const group_size& size);

  executor& device_;
  std::mutex mutex_;
  std::map<std::pair<const loaded_kernel*, group_size>, const loaded_kernel*> built_;
};

}  // namespace sycl::detail
