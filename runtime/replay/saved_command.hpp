// A plugin call kept for later, with its own copy of what it borrowed.
#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include <sycl/plugin.h>

namespace sycl::detail {

class plugin;

class saved_command {
 public:
  /// These reuse the closure's storage, so a steady loop allocates nothing.
  void assign(const sickle_launch& launch);
  void assign(const sickle_copy& copy) { call_ = copy; }
  void assign(const sickle_fill& fill) { call_ = fill; }

  /// Valid until the next change.
  sickle_batch_command view();
  sickle_status queue(const plugin& backend, sickle_lane native);

  /// Whether a batch may replace one with the other.
  bool is_alike(const saved_command& other) const;
  /// For two that are alike.
  bool has_arguments_of(const saved_command& other) const;

 private:
  std::variant<sickle_launch, sickle_copy, sickle_fill> call_;
  std::vector<std::byte> closure_;
};

}  // namespace sycl::detail
