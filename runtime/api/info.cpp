// The answers to get_info for platforms, devices and contexts.
#include <iterator>
#include <span>
#include <sstream>

#include <sycl/context.hpp>
#include <sycl/image_accessor.hpp>
#include <sycl/khr/max_work_group_queries.hpp>

#include "runtime/devices/sub_devices.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl {
namespace detail {
namespace {

std::vector<std::size_t> sorted_sub_group_sizes(const sickle_device_info& info) {
  std::vector<std::size_t> sizes{info.sub_group_sizes, info.sub_group_sizes + info.sub_group_size_count};
  std::ranges::sort(sizes);
  return sizes;
}

std::uint32_t max_sub_groups(const sickle_device_info& info) {
  const std::size_t smallest = sorted_sub_group_sizes(info).front();
  return (info.max_group_size + smallest - 1) / smallest;
}

/// Work-items are what gets vectorized, on every device, so a kernel gains nothing from vectors of its own.
std::uint32_t vector_width(const sickle_device_info& info, std::uint64_t ability) {
  return (info.abilities & ability) == ability ? 1 : 0;
}

std::vector<info::fp_config> floating_point_features(bool is_supported) {
  using enum info::fp_config;
  if (!is_supported) return {};
  return {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
}

/// Images are ordinary memory. Only the size of a closure limits their number.
std::uint32_t max_images(const device_state& state) {
  const std::uint64_t fitting = state.info.max_closure_size / sizeof(sampled_image_accessor<float4, 3>);
  return state.has(aspect::image) ? std::min<std::uint64_t>(fitting, 1024) : 0;
}
std::size_t image_extent(const device_state& state) { return state.has(aspect::image) ? max_image_extent : 0; }

std::vector<memory_order> memory_orders() {
  using enum memory_order;
  return {relaxed, acquire, release, acq_rel, seq_cst};
}

/// Those that all the devices have.
std::vector<memory_scope> memory_scopes(const std::vector<const device_state*>& devices) {
  std::vector scopes{memory_scope::work_item, memory_scope::sub_group, memory_scope::work_group, memory_scope::device};
  if (std::ranges::none_of(devices, [](const device_state* each) { return each->can(SICKLE_HAS_NO_SYSTEM_SCOPE); }))
    scopes.push_back(memory_scope::system);
  return scopes;
}

std::vector<aspect> aspects_of(const device_state& state) {
#define SICKLE_ASPECT(name) aspect::name,
  std::vector aspects{SICKLE_ASPECTS(SICKLE_ASPECT)};
#undef SICKLE_ASPECT
  std::erase_if(aspects, [&](aspect feature) { return !state.has(feature); });
  return aspects;
}

template <typename Answer>
Answer only_on_opencl(const device_state& state, const char* descriptor, Answer answer) {
  if (state.backend().id() != backend::opencl) fail(errc::invalid, "{} is for OpenCL devices only", descriptor);
  return answer;
}

std::vector<std::string> extensions_of(const device_state& state, bool of_platform) {
  const auto* const details =
      state.backend().extension<sickle_native_details_extension>(SICKLE_EXTENSION_NATIVE_DETAILS);
  if (details == nullptr) return {};
  const char *platform = nullptr, *device = nullptr;
  state.backend().check(details->extensions(state.root().handle, &platform, &device), "list extensions");
  std::istringstream words{of_platform ? platform : device};
  return {std::istream_iterator<std::string>{words}, {}};
}

device parent_of(const device_state& state) {
  if (state.parent == nullptr) fail(errc::invalid, "parent_device: {} is not a sub-device", state.label());
  return state_access::make<device>(state.parent);
}

std::vector<info::partition_property> ways_to_partition(const device_state& state) {
  if (max_sub_devices(state) == 0) return {};
  using enum info::partition_property;
  if (affinity_domains(state).empty()) return {partition_equally, partition_by_counts};
  return {partition_equally, partition_by_counts, partition_by_affinity_domain};
}

#define SICKLE_DEVICE_INFO(name, type, value)                     \
  type answer(info::device::name, const device_state& state) {    \
    [[maybe_unused]] const sickle_device_info& info = state.info; \
    return value;                                                 \
  }
#include <sycl/detail/device_info.inc>
#undef SICKLE_DEVICE_INFO

template <int Dimensions>
range<Dimensions> answer(info::device::max_work_item_sizes<Dimensions>, const device_state& state) {
  range<Dimensions> sizes;
  for (int d = 0; d < Dimensions; ++d) sizes[d] = state.info.max_local_size[Dimensions - 1 - d];
  return sizes;
}

/// The limit holds for work-groups of one work-item.
std::uint64_t max_groups(const sickle_device_info& info, int axis) {
  return std::min(info.max_group_count[axis], info.max_global_size != 0 ? info.max_global_size : UINT64_MAX);
}

template <int Dimensions>
range<Dimensions> answer(khr::info::device::max_work_group_range<Dimensions>, const device_state& state) {
  range<Dimensions> counts;
  for (int d = 0; d < Dimensions; ++d) counts[d] = max_groups(state.info, Dimensions - 1 - d);
  return counts;
}

std::size_t answer(khr::info::device::max_work_group_range_size, const device_state& state) {
  std::size_t total = 1;
  for (int axis = 0; axis < 3; ++axis)
    if (__builtin_mul_overflow(total, max_groups(state.info, axis), &total)) return SIZE_MAX;
  return total;
}

// The other classes' descriptors, as X(class, name, answer).
#define SICKLE_OTHER_INFO(X)                                                          \
  X(platform, name, state.devices.front()->info.platform_name)                        \
  X(platform, vendor, state.devices.front()->info.platform_vendor)                    \
  X(platform, version, state.devices.front()->info.platform_version)                  \
  X(platform, profile, "FULL_PROFILE")                                                \
  X(platform, extensions, extensions_of(*state.devices.front(), true))                \
  X(context, platform, state_access::make<platform>(state.devices.front()->platform)) \
  X(context, devices, handles_of<device>(state.devices))                              \
  X(context, atomic_memory_order_capabilities, memory_orders())                       \
  X(context, atomic_fence_order_capabilities, memory_orders())                        \
  X(context, atomic_memory_scope_capabilities, memory_scopes(state.devices))          \
  X(context, atomic_fence_scope_capabilities, memory_scopes(state.devices))

#define SICKLE_ANSWER(owner, name, value)                                                                 \
  info::owner::name::return_type answer(info::owner::name, [[maybe_unused]] const owner##_state& state) { \
    return value;                                                                                         \
  }
SICKLE_OTHER_INFO(SICKLE_ANSWER)

}  // namespace
}  // namespace detail

template <typename Param>
typename Param::return_type device::get_info() const {
  return detail::answer(Param{}, *state_);
}
template <typename Param>
typename Param::return_type platform::get_info() const {
  return detail::answer(Param{}, *state_);
}
template <typename Param>
typename Param::return_type context::get_info() const {
  return detail::answer(Param{}, *state_);
}

#define SICKLE_INSTANTIATE(owner, name, value) \
  template info::owner::name::return_type owner::get_info<info::owner::name>() const;
#define SICKLE_DEVICE_INFO(name, type, value) SICKLE_INSTANTIATE(device, name, )
#include <sycl/detail/device_info.inc>
SICKLE_INSTANTIATE(device, max_work_item_sizes<1>, )
SICKLE_INSTANTIATE(device, max_work_item_sizes<2>, )
SICKLE_INSTANTIATE(device, max_work_item_sizes<3>, )
SICKLE_OTHER_INFO(SICKLE_INSTANTIATE)
template range<1> device::get_info<khr::info::device::max_work_group_range<1>>() const;
template range<2> device::get_info<khr::info::device::max_work_group_range<2>>() const;
template range<3> device::get_info<khr::info::device::max_work_group_range<3>>() const;
template std::size_t device::get_info<khr::info::device::max_work_group_range_size>() const;

}  // namespace sycl
