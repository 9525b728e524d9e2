// Finding and loading backend plugins, and turning their statuses into exceptions.
#pragma once

#include <string>
#include <vector>

#include <sycl/plugin.h>
#include <sycl/backend.hpp>
#include <sycl/exception.hpp>

namespace sycl::detail {

/// The functions that every table has, and that return a status.
// clang-format off
#define SICKLE_REQUIRED_CALLS(X) \
  X(devices) X(device_info) X(context_create) X(context_destroy) X(allocate) X(deallocate) \
  X(module_load) X(module_binary) X(module_kernel) X(module_destroy) X(lane_create) X(lane_destroy) \
  X(lane_finish) X(launch) X(copy) X(fill) X(record) X(await) \
  X(mark_create) X(mark_destroy) X(mark_query) X(mark_wait)
// clang-format on

/// The folder that holds libsycl.
const std::string& library_folder();

/// What SICKLE_DEVICE_LOST becomes.
struct device_lost_error : exception {
  using exception::exception;
};

struct plugin_file {
  std::string name;
  std::string path;
};

/// Those on SYCL_PLUGIN_PATH and beside libsycl, sorted by name. The first file of each name counts.
std::vector<plugin_file> find_plugins();

/// Stays loaded for the life of the process.
class plugin {
 public:
  /// Throws errc::runtime, with the reason, for a file that is not a usable plugin.
  explicit plugin(const plugin_file& file);

  const sickle_plugin* operator->() const { return &table_; }
  const std::string& name() const { return name_; }
  backend id() const { return ext::sickle::backend_named(name_.c_str()); }

  /// Null if the plugin does not have the whole table.
  template <typename Table>
  const Table* extension(const char* name) const {
    const auto* const table = static_cast<const Table*>(table_.extension(name));
    return table != nullptr && table->size >= sizeof(Table) ? table : nullptr;
  }

  /// `attempt` completes "cannot ...".
  void check(sickle_status status, const char* attempt) const {
    if (status != SICKLE_OK) [[unlikely]]
      raise(status, attempt);
  }
  [[noreturn]] void raise(sickle_status status, const std::string& attempt) const;
  exception error(sickle_status status, const std::string& attempt) const;
  std::string last_error() const;

 private:
  std::string name_;
  sickle_plugin table_{};
};

}  // namespace sycl::detail
