// The kernels of the program and of the libraries that it has loaded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sycl/detail/kernel_record.hpp>
#include <sycl/kernel_id.hpp>

namespace sycl::detail {

/// What a kernel_id names. Never destroyed.
struct kernel_identity {
  std::size_t number;  ///< In order of arrival.
  std::string name;
  std::optional<backend> foreign_to{};  ///< For a kernel that the program made with this backend's own interface.
};

/// A new identity, which has no records.
const kernel_identity& add_foreign_kernel(const std::string& name, backend owner);

/// Those that are loaded now, in order of arrival.
std::vector<const kernel_identity*> all_kernels();

/// A function object has a record for each way in which the program launches it. None once its library is unloaded.
std::vector<kernel_record*> records_of(const kernel_identity& kernel);

/// Null for a kernel of the library's own.
const kernel_identity* identity_of(const kernel_record& record);

/// Whether the kernel takes a kernel_handler, and its file reads the specialization constant (any, if that is null).
bool may_read(const kernel_identity& kernel, const void* id);

}  // namespace sycl::detail
