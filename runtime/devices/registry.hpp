// The platforms and devices of this process. They are found once, and never destroyed.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include <sycl/info.hpp>

#include "runtime/devices/plugin.hpp"

namespace sycl::detail {

/// Buffers start on this boundary, which suits every SYCL vector type.
inline constexpr std::size_t buffer_alignment = 128;

constexpr std::uint64_t bit_of(aspect feature) { return std::uint64_t{1} << static_cast<int>(feature); }

struct platform_state {
  const plugin* backend = nullptr;
  std::vector<const device_state*> devices;  ///< Those that the filter allows.

  mutable std::once_flag default_context_made;
  mutable std::shared_ptr<context_state> default_context;
};

struct device_state {
  const platform_state* platform = nullptr;
  sickle_device handle = nullptr;
  sickle_device_info info{};
  unsigned number = 0;  ///< Within the backend.
  const device_state* parent = nullptr;
  info::partition_property partitioned_by = info::partition_property::no_partition;
  info::partition_affinity_domain affinity_domain = info::partition_affinity_domain::not_applicable;

  const plugin& backend() const { return *platform->backend; }
  const device_state& root() const { return parent != nullptr ? parent->root() : *this; }
  info::device_type type() const;
  bool can(std::uint64_t abilities) const { return (info.abilities & abilities) == abilities; }
  bool has(aspect feature) const;
  bool takes(sickle_code_format format) const;
  /// As in "cuda:gpu:0".
  std::string label() const;
  /// Higher is better. Negative if the device cannot run this program's kernels.
  int rank() const;
};

class registry {
 public:
  /// Throws, on every call, if the filter is bad.
  static const registry& get();

  /// The usable devices that the filter allows, best first.
  std::vector<const device_state*> devices() const;
  const std::deque<plugin>& plugins() const { return plugins_; }
  /// Why each missing backend or device is missing.
  const std::vector<std::string>& omissions() const { return omissions_; }
  /// The error for a selector that accepts none of devices().
  [[noreturn]] void fail_to_find(const char* wanted) const;

 private:
  registry();
  void add_devices(const plugin& backend, const class device_filter& filter);

  std::deque<plugin> plugins_;
  std::deque<platform_state> platforms_;
  std::deque<device_state> devices_;
  std::vector<std::string> omissions_;
  std::string filter_description_;
};

}  // namespace sycl::detail
