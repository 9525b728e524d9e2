// sycl::kernel, and the answers to its get_info.
#include <sycl/ext/oneapi/experimental/launch_queries.hpp>

#include "runtime/devices/details.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/bundle_contents.hpp"
#include "runtime/kernels/variables.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl {
namespace detail {
namespace {

std::string attributes_of(const sickle_image_kernel& kernel) {
  std::vector<std::string> attributes, arguments;
  const auto add = [&](const char* name) {
    if (!arguments.empty()) attributes.push_back(text("{}({})", name, joined(std::exchange(arguments, {}), ",")));
  };
  for (std::uint32_t axis = kernel.required_local_dimensions; axis-- != 0;)
    arguments.push_back(std::to_string(kernel.required_local_size[axis]));
  add("reqd_work_group_size");
  if (kernel.required_sub_group_size != 0) arguments.push_back(std::to_string(kernel.required_sub_group_size));
  add("reqd_sub_group_size");
#define SICKLE_ADD_ASPECT(name) \
  if ((kernel.required_aspects & bit_of(aspect::name)) != 0) arguments.emplace_back("aspect::" #name);
  SICKLE_ASPECTS(SICKLE_ADD_ASPECT)
#undef SICKLE_ADD_ASPECT
  add("device_has");
  return joined(attributes, " ");
}

const foreign_kernel* as_foreign(const kernel_state& kernel) { return kernel.bundle->foreign.find(*kernel.identity); }

const sickle_image_kernel& as_compiled(const kernel_state& kernel) {
  if (as_foreign(kernel) != nullptr) return description_of({});
  const std::vector<kernel_record*> records = records_of(*kernel.identity);
  if (records.empty()) fail(errc::invalid, "the library of {} has been unloaded", kernel.identity->name);
  return description_of(*records.front());
}

/// The most demanding of the kernel's forms.
loaded_kernel load_on(const kernel_state& kernel, const device& target, std::size_t group_size = 1) {
  const device_state& device = *state_access::of(target);
  const foreign_kernel* const foreign = as_foreign(kernel);
  if (foreign != nullptr ? foreign->built_for(device) == nullptr : !runs_on(kernel.identity, target))
    fail(errc::invalid, "get_info: {} does not run on {}", kernel.identity->name, device.label());
  if (foreign != nullptr) {
    loaded_kernel described{};
    described.sub_group_size = device.info.sub_group_sizes[0];
    described.private_memory_size = foreign->built_for(device)->private_memory_size;
    described.limits = limits_of(*foreign->built_for(device), device.info, 3);
    return described;
  }
  const context_state& owner = *state_access::of(kernel.bundle->owner);
  executor& runner = (owner.contains(device) ? owner.backend : backend_context::of({&device})).executor_for(device);
  const launch_request one_group{launch_kind::nd_range, 1, {group_size, 1, 1}, {group_size, 1, 1}, 0, {}};
  const loaded_kernel* tightest = nullptr;
  for (kernel_record* record : records_of(*kernel.identity)) {
    const loaded_kernel& loaded = runner.kernels().load(*record, one_group);
    if (tightest == nullptr || loaded.limits.max_group_size < tightest->limits.max_group_size) tightest = &loaded;
  }
  return *tightest;
}

/// The extents as the attribute lists them, then ones.
range<3> required_size(const launch_limits& limits) {
  range<3> size = limits.required_dimensions == 0 ? range<3>{0, 0, 0} : range<3>{1, 1, 1};
  for (int d = 0; d < limits.required_dimensions; ++d)
    size[d] = limits.required_local_size[limits.required_dimensions - 1 - d];
  return size;
}

template <typename Result>
[[noreturn]] Result undefined(const char* descriptor) {
  fail(errc::invalid, "{} is not defined for this kernel", descriptor);
}

}  // namespace
}  // namespace detail

std::size_t detail::resident_groups(const kernel& object, const queue& target, std::size_t group_size,
                                    std::size_t local_memory_size) {
  if (group_size == 0) fail(errc::invalid, "max_num_work_groups: a work-group needs at least one work-item");
  const device_state& device = *state_access::of(target.get_device());
  const loaded_kernel& kernel = load_on(*state_access::of(object), target.get_device(), group_size);
  if (group_size > kernel.limits.max_group_size || local_memory_size > device.info.local_memory_size) return 0;
  if (kernel.variables != nullptr) local_memory_size += kernel.variables->local_memory_size();
  if (local_memory_size + kernel.static_local_memory_size > device.info.local_memory_size) return 0;

  std::uint64_t count = device.info.compute_units;
  const auto* const table = details_table(device);
  if (table != nullptr && table->resident_groups != nullptr && kernel.native != nullptr)
    device.backend().check(table->resident_groups(device.handle, kernel.native, group_size, local_memory_size, &count),
                           "count a kernel's resident work-groups");
  return count;
}

backend kernel::get_backend() const noexcept { return state_->bundle->owner.get_backend(); }
context kernel::get_context() const { return state_->bundle->owner; }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  using detail::state_access;
  return state_access::make<kernel_bundle<bundle_state::executable>>(
      state_access::make<detail::bundle_base>(std::shared_ptr<detail::bundle_contents>{state_, state_->bundle}));
}

template <typename Param>
typename Param::return_type kernel::get_info() const {
  const detail::foreign_kernel* const foreign = detail::as_foreign(*state_);
  if constexpr (std::is_same_v<Param, info::kernel::attributes>) {
    return foreign != nullptr ? foreign->attributes : detail::attributes_of(detail::as_compiled(*state_));
  } else {
    const std::uint32_t count = foreign != nullptr ? foreign->builds.front().info.argument_count : UINT32_MAX;
    return count != UINT32_MAX ? count : detail::undefined<std::uint32_t>("num_args");
  }
}
template std::string kernel::get_info<info::kernel::attributes>() const;
template std::uint32_t kernel::get_info<info::kernel::num_args>() const;

// As X(name, answer), from `kernel` as a device has loaded it and `described` as it was compiled.
#define SICKLE_KERNEL_INFO(X)                                                                                       \
  X(global_work_size, undefined<range<3>>("global_work_size"))                                                      \
  X(work_group_size, kernel.limits.max_group_size)                                                                  \
  X(compile_work_group_size, required_size(kernel.limits))                                                          \
  X(preferred_work_group_size_multiple, std::min<std::size_t>(kernel.sub_group_size, kernel.limits.max_group_size)) \
  X(private_mem_size, kernel.private_memory_size)                                                                   \
  X(max_num_sub_groups, (kernel.limits.max_group_size + kernel.sub_group_size - 1) / kernel.sub_group_size)         \
  X(compile_num_sub_groups, 0)                                                                                      \
  X(max_sub_group_size, kernel.sub_group_size)                                                                      \
  X(compile_sub_group_size, described.required_sub_group_size)

namespace detail {
namespace {

#define SICKLE_ANSWER(name, value)                                                                                \
  info::kernel_device_specific::name::return_type answer(info::kernel_device_specific::name,                      \
                                                         [[maybe_unused]] const loaded_kernel& kernel,            \
                                                         [[maybe_unused]] const sickle_image_kernel& described) { \
    return value;                                                                                                 \
  }
SICKLE_KERNEL_INFO(SICKLE_ANSWER)

}  // namespace
}  // namespace detail

template <typename Param>
typename Param::return_type kernel::get_info(const device& target) const {
  return detail::answer(Param{}, detail::load_on(*state_, target), detail::as_compiled(*state_));
}

#define SICKLE_INSTANTIATE(name, value)                                                                          \
  template info::kernel_device_specific::name::return_type kernel::get_info<info::kernel_device_specific::name>( \
      const device&) const;
SICKLE_KERNEL_INFO(SICKLE_INSTANTIATE)

}  // namespace sycl
