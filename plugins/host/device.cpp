// The one host device, and its contexts, which hold nothing.
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "common/driver.hpp"
#include "host/device.hpp"
#include "host/machine.hpp"
#include "host/work_group.hpp"

struct sickle_context_t {};

namespace sickle::plugin {
namespace {

constexpr sickle_code_target host_function{sizeof(sickle_code_target), SICKLE_CODE_HOST_FUNCTION, "", ""};

/// The best that the processor runs, unless the environment asks for less.
sickle_code_target lowered_code() {
  static constexpr const char* levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
  const std::span supported(levels, this_machine().isa_level);
  const char *wanted = std::getenv("SYCL_HOST_ARCH"), *options = std::getenv("SYCL_HOST_OPTIONS");
  if (!wanted || *wanted == '\0') wanted = supported.back();
  const auto found = std::ranges::find_if(supported, [&](const char* level) { return strcasecmp(level, wanted) == 0; });
  if (found == supported.end())
    fail(SICKLE_INVALID_ARGUMENT, "SYCL_HOST_ARCH=\"", wanted, "\": this processor runs the levels from x86-64 up to ",
         supported.back());
  return {sizeof(sickle_code_target), SICKLE_CODE_X86_64, *found, options ? strdup(options) : ""};
}

uint64_t system_value(int key) { return std::max(sysconf(key), 0L); }

}  // namespace

std::span<const sickle_device> devices() {
  static sickle_device_t device;
  static constexpr sickle_device list[] = {&device};
  return list;
}

sickle_device_info device_info(sickle_device /*device*/) {
  const machine& host = this_machine();
  static const sickle_code_target lowered = lowered_code();
  static const sickle_code_target* const targets[] = {&lowered, &host_function};
  static constexpr uint32_t sub_group_sizes[] = {SICKLE_HOST_SUB_GROUP_SIZE, min_sub_group_size, 32};
  constexpr uint64_t max_group_count = uint64_t{1} << 62;
  return {
      .size = sizeof(sickle_device_info),
      .type = SICKLE_DEVICE_CPU,
      .platform_index = 0,
      .platform_name = "Sickle host",
      .platform_vendor = "Sickle",
      .platform_version = SICKLE_VERSION,
      .name = host.processor.c_str(),
      .vendor = host.vendor.c_str(),
      .version = targets[0]->architecture,
      .driver_version = SICKLE_VERSION,
      .unusable_reason = nullptr,
      .abilities = SICKLE_HAS_FP16 | SICKLE_HAS_FP64 | SICKLE_HAS_ATOMIC64 | SICKLE_HAS_TIMED_MARKS |
                   SICKLE_HAS_HOST_MEMORY | SICKLE_HAS_SHARED_MEMORY | SICKLE_HAS_HOST_ATOMICS |
                   SICKLE_HAS_SHARED_ATOMICS | SICKLE_HAS_SYSTEM_MEMORY,
      .targets = targets,
      .target_count = std::size(targets),
      .sub_group_size_count = std::size(sub_group_sizes),
      .sub_group_sizes = sub_group_sizes,
      .vendor_id = host.vendor_id,
      .compute_units = host.cores,
      .clock_mhz = host.clock_mhz,
      .cache_line_size = 64,
      .cache_size = std::max(system_value(_SC_LEVEL2_CACHE_SIZE), system_value(_SC_LEVEL3_CACHE_SIZE)),
      .global_memory_size = host.memory_size,
      .max_allocation_size = host.memory_size,
      .local_memory_size = local_memory_capacity,
      .max_closure_size = uint64_t{1} << 24,
      .max_group_size = max_group_size,
      .max_local_size = {max_group_size, max_group_size, max_group_size},
      .max_group_count = {max_group_count, max_group_count, max_group_count},
      .concurrent_lanes = host.cores,
      .lane_depth = 0,
      .pageable_upload_limit = UINT64_MAX,
      .max_global_size = 0,
  };
}

sickle_context context_create(std::span<const sickle_device> /*devices*/) { return new sickle_context_t; }

void context_destroy(sickle_context context) { delete context; }

}  // namespace sickle::plugin
