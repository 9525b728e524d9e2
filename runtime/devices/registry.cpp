#include "runtime/devices/registry.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <span>

#include <sycl/device.hpp>

#include "runtime/devices/details.hpp"
#include "runtime/devices/filter.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/plugin_trace.hpp"
#include "runtime/kernels/lowering.hpp"
#include "runtime/memory/host_reserve.hpp"
#include "runtime/scheduler/fork.hpp"

namespace sycl::detail {
namespace {

std::atomic<bool> has_device_compiler{false};

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// So that the rest of the runtime need not doubt what a plugin reported.
void normalize(sickle_device_info& info) {
  for (const char** field : {&info.platform_name, &info.platform_vendor, &info.platform_version, &info.name,
                             &info.vendor, &info.version, &info.driver_version})
    if (*field == nullptr) *field = "";
  info.compute_units = std::max(info.compute_units, 1U);
  info.concurrent_lanes = std::max(info.concurrent_lanes, 1U);
  if (info.unusable_reason != nullptr) return;

  if (info.target_count == 0) info.unusable_reason = "it takes no kind of code";
  if (info.sub_group_size_count == 0 || info.sub_group_sizes[0] == 0) info.unusable_reason = "it has no sub-group size";
  const auto is_zero = [](std::uint64_t limit) { return limit == 0; };
  if (info.max_group_size == 0 || std::ranges::any_of(info.max_local_size, is_zero) ||
      std::ranges::any_of(info.max_group_count, is_zero))
    info.unusable_reason = "its limits allow no work-group";
}

/// Whether the device can get code for a kernel that was not compiled for it ahead of time.
bool builds_kernels(const sickle_device_info& info) {
  return std::ranges::any_of(std::span{info.targets, info.target_count}, [](const sickle_code_target* target) {
    return target->format == SICKLE_CODE_HOST_FUNCTION || target->format == SICKLE_CODE_PORTABLE_IR ||
           can_lower_to(target->format);
  });
}

}  // namespace

bool note_device_compiler() {
  has_device_compiler = true;
  return true;
}

info::device_type device_state::type() const {
  switch (info.type) {
    case SICKLE_DEVICE_CPU: return info::device_type::cpu;
    case SICKLE_DEVICE_GPU: return info::device_type::gpu;
    default: return info::device_type::accelerator;
  }
}

bool device_state::has(aspect feature) const {
  switch (feature) {
    case aspect::cpu: return type() == info::device_type::cpu;
    case aspect::gpu: return type() == info::device_type::gpu;
    case aspect::accelerator: return type() == info::device_type::accelerator;
    case aspect::host_debuggable: return takes(SICKLE_CODE_HOST_FUNCTION);
    case aspect::image:  // Any read or write may meet the format of halves.
    case aspect::fp16: return can(SICKLE_HAS_FP16);
    case aspect::fp64: return can(SICKLE_HAS_FP64);
    case aspect::atomic64: return can(SICKLE_HAS_ATOMIC64);
    case aspect::online_compiler:
    case aspect::online_linker: return builds_kernels(info);
    case aspect::queue_profiling: return can(SICKLE_HAS_TIMED_MARKS);
    case aspect::usm_device_allocations: return true;
    case aspect::usm_host_allocations: return can(SICKLE_HAS_HOST_MEMORY);
    case aspect::usm_atomic_host_allocations: return can(SICKLE_HAS_HOST_MEMORY | SICKLE_HAS_HOST_ATOMICS);
    case aspect::usm_shared_allocations: return can(SICKLE_HAS_SHARED_MEMORY);
    case aspect::usm_atomic_shared_allocations: return can(SICKLE_HAS_SHARED_MEMORY | SICKLE_HAS_SHARED_ATOMICS);
    case aspect::usm_system_allocations: return can(SICKLE_HAS_SYSTEM_MEMORY);
    default: return has_extension_aspect(*this, feature);
  }
}

bool device_state::takes(sickle_code_format format) const {
  return std::ranges::any_of(std::span{info.targets, info.target_count},
                             [&](const sickle_code_target* target) { return target->format == format; });
}

std::string device_state::label() const {
  return text("{}:{}:{}", backend().name(), has(aspect::cpu) ? "cpu" : has(aspect::gpu) ? "gpu" : "acc", number);
}

int device_state::rank() const {
  if (!has_device_compiler && !takes(SICKLE_CODE_HOST_FUNCTION)) return -1;
  if (has(aspect::gpu)) return backend().id() == sycl::backend::opencl ? 400 : 500;
  if (has(aspect::accelerator)) return 300;
  return backend().id() == sycl::backend::host ? 200 : 100;
}

const registry& registry::get() {
  refuse_if_forked();
  try {
    static const auto* const instance = new registry;
    return *instance;
  } catch (const std::bad_alloc&) {
    fail_for_host_memory();
  }
}

registry::registry() {
  watch_for_fork();
  const std::vector<plugin_file> files = find_plugins();
  std::vector<std::string> names(files.size());
  std::ranges::transform(files, names.begin(), &plugin_file::name);
  const device_filter filter{environment("SYCL_DEVICE_FILTER"), environment("ONEAPI_DEVICE_SELECTOR"), names};
  filter_description_ = filter.description();
  if (files.empty()) omissions_.push_back(text("there is no libsycl-plugin-*.so in {}", library_folder()));

  for (const plugin_file& file : files) {
    if (!filter.may_allow(file.name)) {
      omissions_.push_back(text("{}: the filter rules it out", file.name));
      continue;
    }
    try {
      add_devices(plugins_.emplace_back(file), filter);
    } catch (const exception& error) {
      log_warning(error.what());
      omissions_.emplace_back(error.what());
    }
  }
  for (const device_state& device : devices_) trace_discovery(text("found [{}] {}", device.label(), device.info.name));
  for (const std::string& omission : omissions_) trace_discovery("left out " + omission);
}

void registry::add_devices(const plugin& backend, const device_filter& filter) {
  const sickle_device* handles = nullptr;
  std::uint32_t count = 0;
  const sickle_status status = backend->devices(&handles, &count);
  if (status == SICKLE_UNAVAILABLE || (status == SICKLE_OK && count == 0)) {
    omissions_.push_back(text("{}: {}", backend.name(), status == SICKLE_OK ? "no devices" : backend.last_error()));
    return;
  }
  backend.check(status, "list its devices");

  std::map<std::uint32_t, platform_state*> platforms;
  for (unsigned number = 0; number < count; ++number) {
    device_state found{.handle = handles[number], .number = number};
    found.info.size = sizeof found.info;
    if (backend->device_info(found.handle, &found.info) != SICKLE_OK) {
      omissions_.push_back(text("{}:{}: {}", backend.name(), number, backend.last_error()));
      continue;
    }
    normalize(found.info);
    if (backend->mark_times == nullptr) found.info.abilities &= ~std::uint64_t{SICKLE_HAS_TIMED_MARKS};

    platform_state*& platform = platforms[found.info.platform_index];
    if (platform == nullptr) platform = &platforms_.emplace_back(&backend);
    found.platform = platform;

    const char* const obstacle =
        filter.allows(backend.name(), found.type(), number) ? found.info.unusable_reason : "the filter rules it out";
    if (obstacle != nullptr) {
      omissions_.push_back(text("[{}] {}: {}", found.label(), found.info.name, obstacle));
    } else {
      platform->devices.push_back(&devices_.emplace_back(found));
    }
  }
}

std::vector<const device_state*> registry::devices() const {
  std::vector<const device_state*> sorted;
  sorted.reserve(devices_.size());
  for (const device_state& device : devices_) sorted.push_back(&device);
  std::ranges::sort(sorted, {}, [](const device_state* device) {
    return std::tuple{-device->rank(), std::string_view{device->backend().name()}, device->number};
  });
  return sorted;
}

void registry::fail_to_find(const char* wanted) const {
  std::string message = text("found no {}", wanted);
  if (!filter_description_.empty()) message += text(" under {}", filter_description_);

  std::vector<std::string> usable, needing_compiler;
  for (const device_state* device : devices())
    (device->rank() < 0 ? needing_compiler : usable).push_back(device->label());
  if (!needing_compiler.empty())
    message += text(". This program has no code for {}: build it with sycl++", joined(needing_compiler, ", "));
  if (!usable.empty()) message += text(". Devices to choose from: {}", joined(usable, ", "));
  if (!omissions_.empty()) message += text(". Left out: {}", joined(omissions_, "; "));
  fail(errc::runtime, "{}.", message);
}

}  // namespace sycl::detail
