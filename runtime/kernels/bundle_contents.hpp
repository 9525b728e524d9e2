// What a kernel_bundle and a kernel name.
#pragma once

#include <algorithm>
#include <variant>

#include <sycl/kernel_bundle.hpp>

#include "runtime/kernels/foreign_code.hpp"
#include "runtime/kernels/kernel_registry.hpp"
#include "runtime/kernels/specialization.hpp"

namespace sycl::detail {

struct kernel_state {
  bundle_contents* bundle;
  const kernel_identity* identity;
};

struct bundle_contents {
  bundle_state state;
  context owner;
  std::vector<device> devices;
  std::vector<const kernel_identity*> kernels;  ///< By number. Each runs on one of the devices at least.
  specialization_values values;
  foreign_code foreign{};  ///< Its kernels are among `kernels`.

  /// These two have an element for each kernel.
  std::variant<std::vector<device_image<bundle_state::input>>, std::vector<device_image<bundle_state::object>>,
               std::vector<device_image<bundle_state::executable>>>
      images{};
  std::vector<kernel_state> kernel_states{};

  /// Past the end if the kernel is not there.
  std::size_t index_of(const kernel_identity& kernel) const {
    const auto found = std::ranges::lower_bound(kernels, kernel.number, {}, &kernel_identity::number);
    return found != kernels.end() && *found == &kernel ? found - kernels.begin() : kernels.size();
  }
  bool holds(const kernel_identity& kernel) const { return index_of(kernel) != kernels.size(); }
  bool is_for(const device& target) const { return std::ranges::find(devices, target) != devices.end(); }
};

/// Completes a draft whose kernels are in any order, and need not run on its devices.
bundle_base make_bundle(bundle_contents draft);
/// The devices without repeats, or all those of the context for null. Throws for one that the context does not hold.
std::vector<device> devices_in(const context& owner, const std::vector<device>* devices);

}  // namespace sycl::detail
