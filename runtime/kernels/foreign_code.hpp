// Kernels and programs that the program made with a backend's own interface.
#pragma once

#include <span>

#include <sycl/plugin.h>
#include <sycl/kernel.hpp>

#include "runtime/kernels/geometry.hpp"

namespace sycl::detail {

class plugin;

/// Throws errc::feature_not_supported if the backend has none.
const sickle_foreign_code_extension& foreign_code_table(const plugin& backend);

/// A reference for the program to release, where the vendor counts them.
std::uintptr_t retained(const plugin& backend, sickle_code_kind kind, std::uintptr_t native);

/// Holds such a reference.
using foreign_handle = std::shared_ptr<void>;
foreign_handle share(const plugin& backend, sickle_code_kind kind, std::uintptr_t native);
inline std::uintptr_t number_of(const foreign_handle& handle) { return reinterpret_cast<std::uintptr_t>(handle.get()); }

/// A required work-group size is taken to have the launch's dimensions, if it can.
launch_limits limits_of(const sickle_foreign_kernel_info& kernel, const sickle_device_info& device, int dimensions);

struct foreign_kernel {
  struct on_device {
    const device_state* device;
    sickle_foreign_kernel_info info;  ///< Without its strings.
  };

  foreign_handle native;
  const kernel_identity& identity;
  std::string attributes;
  std::vector<on_device> builds;  ///< At least one.

  /// Null if the kernel was not built for the device.
  const sickle_foreign_kernel_info* built_for(const device_state& device) const;
};

/// The foreign part of a kernel bundle.
struct foreign_code {
  std::vector<foreign_handle> programs;  ///< Distinct, and in order of their handles.
  std::vector<std::shared_ptr<const foreign_kernel>> kernels;

  void add(const foreign_code& other);
  void add_program(foreign_handle program);
  /// Adds its program too.
  void add_kernel(const context& owner, const std::vector<device>& devices, foreign_handle native);
  /// Brings the programs to the state. An executable is one program, whose kernels are added.
  void advance(const context& owner, const std::vector<device>& devices, bundle_state state);

  /// Null for a kernel that is written in SYCL.
  const foreign_kernel* find(const kernel_identity& identity) const;
};

}  // namespace sycl::detail
