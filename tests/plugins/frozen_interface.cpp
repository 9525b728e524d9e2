// Version 1 of <sycl/plugin.h>, as built plugins know it. Lines may be added here; changing one breaks those plugins.
#include <sycl/plugin.h>

#include <string_view>
#include <type_traits>

namespace {

#define MEMBER(name, offset, ...)                                        \
  static_assert(offsetof(frozen, name) == (offset), #name " has moved"); \
  static_assert(std::is_same_v<decltype(frozen::name), __VA_ARGS__>, #name " has another type")

template <typename... Values>
constexpr bool count_from_zero(Values... values) {
  int expected = 0;
  return ((values == expected++) && ...);
}
template <typename... Values>
constexpr bool are_bits_from_zero(Values... values) {
  int bit = 0;
  return ((values == 1 << bit++) && ...);
}

namespace code_target {
using frozen = sickle_code_target;
MEMBER(size, 0, size_t);
MEMBER(format, 8, sickle_code_format);
MEMBER(architecture, 16, const char*);
MEMBER(options, 24, const char*);
}  // namespace code_target

namespace device_info {
using frozen = sickle_device_info;
MEMBER(size, 0, size_t);
MEMBER(type, 8, uint32_t);
MEMBER(platform_index, 12, uint32_t);
MEMBER(platform_name, 16, const char*);
MEMBER(platform_vendor, 24, const char*);
MEMBER(platform_version, 32, const char*);
MEMBER(name, 40, const char*);
MEMBER(vendor, 48, const char*);
MEMBER(version, 56, const char*);
MEMBER(driver_version, 64, const char*);
MEMBER(unusable_reason, 72, const char*);
MEMBER(abilities, 80, uint64_t);
MEMBER(targets, 88, const sickle_code_target* const*);
MEMBER(target_count, 96, uint32_t);
MEMBER(sub_group_size_count, 100, uint32_t);
MEMBER(sub_group_sizes, 104, const uint32_t*);
MEMBER(vendor_id, 112, uint32_t);
MEMBER(compute_units, 116, uint32_t);
MEMBER(clock_mhz, 120, uint32_t);
MEMBER(cache_line_size, 124, uint32_t);
MEMBER(cache_size, 128, uint64_t);
MEMBER(global_memory_size, 136, uint64_t);
MEMBER(max_allocation_size, 144, uint64_t);
MEMBER(local_memory_size, 152, uint64_t);
MEMBER(max_closure_size, 160, uint64_t);
MEMBER(max_group_size, 168, uint64_t);
MEMBER(max_local_size, 176, uint64_t[3]);
MEMBER(max_group_count, 200, uint64_t[3]);
MEMBER(concurrent_lanes, 224, uint32_t);
MEMBER(lane_depth, 228, uint32_t);
MEMBER(pageable_upload_limit, 232, uint64_t);
MEMBER(max_global_size, 240, uint64_t);
}  // namespace device_info

namespace copy {
using frozen = sickle_copy;
MEMBER(size, 0, size_t);
MEMBER(destination, 8, void*);
MEMBER(source, 16, const void*);
MEMBER(destination_kind, 24, sickle_memory_kind);
MEMBER(source_kind, 28, sickle_memory_kind);
MEMBER(extent, 32, uint64_t[3]);
MEMBER(destination_pitch, 56, uint64_t[2]);
MEMBER(source_pitch, 72, uint64_t[2]);
}  // namespace copy

namespace fill {
using frozen = sickle_fill;
MEMBER(size, 0, size_t);
MEMBER(destination, 8, void*);
MEMBER(count, 16, uint64_t);
MEMBER(element_size, 24, uint32_t);
MEMBER(value, 28, uint32_t);
}  // namespace fill

namespace kernel_info {
using frozen = sickle_kernel_info;
MEMBER(size, 0, size_t);
MEMBER(max_group_size, 8, uint64_t);
MEMBER(static_local_memory_size, 16, uint64_t);
MEMBER(private_memory_size, 24, uint64_t);
}  // namespace kernel_info

namespace launch {
using frozen = sickle_launch;
MEMBER(size, 0, size_t);
MEMBER(kernel, 8, sickle_kernel);
MEMBER(group_count, 16, uint64_t[3]);
MEMBER(local_size, 40, uint32_t[3]);
MEMBER(sub_group_size, 52, uint32_t);
MEMBER(local_memory_size, 56, uint64_t);
MEMBER(closure, 64, const void*);
MEMBER(closure_size, 72, uint32_t);
MEMBER(closure_alignment, 76, uint32_t);
MEMBER(pointer_offsets, 80, const uint32_t*);
MEMBER(pointer_count, 88, uint32_t);
}  // namespace launch

namespace plugin {
using frozen = sickle_plugin;
MEMBER(size, 0, size_t);
MEMBER(version, 8, uint32_t);
MEMBER(name, 16, const char*);
MEMBER(last_error, 24, const char* (*)());
MEMBER(extension, 32, const void* (*)(const char*));
MEMBER(devices, 40, sickle_status (*)(const sickle_device**, uint32_t*));
MEMBER(device_info, 48, sickle_status (*)(sickle_device, sickle_device_info*));
MEMBER(context_create, 56, sickle_status (*)(const sickle_device*, uint32_t, sickle_context*));
MEMBER(context_destroy, 64, sickle_status (*)(sickle_context));
MEMBER(allocate, 72, sickle_status (*)(sickle_context, sickle_device, sickle_memory_kind, uint64_t, uint64_t, void**));
MEMBER(deallocate, 80, sickle_status (*)(sickle_context, sickle_device, sickle_memory_kind, void*));
MEMBER(module_load, 88,
       sickle_status (*)(sickle_context, sickle_device, sickle_code_format, const void*, uint64_t, sickle_module*));
MEMBER(module_binary, 96, sickle_status (*)(sickle_module, const void**, uint64_t*));
MEMBER(module_kernel, 104, sickle_status (*)(sickle_module, const char*, sickle_kernel*, sickle_kernel_info*));
MEMBER(module_destroy, 112, sickle_status (*)(sickle_module));
MEMBER(lane_create, 120, sickle_status (*)(sickle_context, sickle_device, sickle_lane*));
MEMBER(lane_destroy, 128, sickle_status (*)(sickle_lane));
MEMBER(lane_finish, 136, sickle_status (*)(sickle_lane));
MEMBER(launch, 144, sickle_status (*)(sickle_lane, const sickle_launch*, sickle_mark));
MEMBER(copy, 152, sickle_status (*)(sickle_lane, const sickle_copy*, sickle_mark));
MEMBER(fill, 160, sickle_status (*)(sickle_lane, const sickle_fill*, sickle_mark));
MEMBER(record, 168, sickle_status (*)(sickle_lane, sickle_mark));
MEMBER(await, 176, sickle_status (*)(sickle_lane, sickle_mark));
MEMBER(mark_create, 184, sickle_status (*)(sickle_context, sickle_device, uint32_t, sickle_mark*));
MEMBER(mark_destroy, 192, sickle_status (*)(sickle_mark));
MEMBER(mark_query, 200, sickle_status (*)(sickle_mark));
MEMBER(mark_wait, 208, sickle_status (*)(sickle_mark));
MEMBER(mark_times, 216, sickle_status (*)(sickle_mark, uint64_t*, uint64_t*));
}  // namespace plugin

namespace prefetch_extension {
using frozen = sickle_prefetch_extension;
MEMBER(size, 0, size_t);
MEMBER(prefetch, 8, sickle_status (*)(sickle_lane, const void*, uint64_t, sickle_mark));
}  // namespace prefetch_extension

namespace sub_device_extension {
using frozen = sickle_sub_device_extension;
MEMBER(size, 0, size_t);
MEMBER(create, 8, sickle_status (*)(sickle_device, uint32_t, sickle_device*));
}  // namespace sub_device_extension

namespace native_extension {
using frozen = sickle_native_extension;
MEMBER(size, 0, size_t);
MEMBER(device, 8, sickle_status (*)(sickle_device, uintptr_t*));
MEMBER(context, 16, sickle_status (*)(sickle_context, sickle_device, uintptr_t*));
MEMBER(lane, 24, sickle_status (*)(sickle_lane, uintptr_t*));
}  // namespace native_extension

namespace native_exchange_extension {
using frozen = sickle_native_exchange_extension;
MEMBER(size, 0, size_t);
MEMBER(platform, 8, sickle_status (*)(sickle_device, uintptr_t*));
MEMBER(mark, 16, sickle_status (*)(sickle_mark, uintptr_t*));
MEMBER(adopt_context, 24, sickle_status (*)(uintptr_t, sickle_context*, const sickle_device**, uint32_t*));
MEMBER(adopt_lane, 32, sickle_status (*)(sickle_context, sickle_device, uintptr_t, sickle_lane*));
MEMBER(adopt_mark, 40, sickle_status (*)(sickle_context, sickle_device, uintptr_t, sickle_mark*));
}  // namespace native_exchange_extension

namespace batch_command {
using frozen = sickle_batch_command;
MEMBER(size, 0, size_t);
MEMBER(launch, 8, const sickle_launch*);
MEMBER(copy, 16, const sickle_copy*);
MEMBER(fill, 24, const sickle_fill*);
}  // namespace batch_command

namespace batch_extension {
using frozen = sickle_batch_extension;
MEMBER(size, 0, size_t);
MEMBER(create, 8,
       sickle_status (*)(sickle_context, sickle_device, const sickle_batch_command* const*, uint32_t, sickle_batch*));
MEMBER(update, 16, sickle_status (*)(sickle_batch, uint32_t, const sickle_batch_command*));
MEMBER(run, 24, sickle_status (*)(sickle_lane, sickle_batch));
MEMBER(destroy, 32, sickle_status (*)(sickle_batch));
}  // namespace batch_extension

namespace staging_extension {
using frozen = sickle_staging_extension;
MEMBER(size, 0, size_t);
MEMBER(is_ordinary_memory, 8, sickle_status (*)(sickle_device, const void*, uint32_t*));
}  // namespace staging_extension

namespace placement_extension {
using frozen = sickle_placement_extension;
MEMBER(size, 0, size_t);
MEMBER(keep_on_host, 8, sickle_status (*)(sickle_device, const void*, uint64_t, uint32_t));
}  // namespace placement_extension

namespace device_details {
using frozen = sickle_device_details;
MEMBER(size, 0, size_t);
MEMBER(uuid, 8, uint8_t[16]);
MEMBER(pci_address, 24, char[16]);
MEMBER(device_id, 40, uint32_t);
MEMBER(memory_clock_mhz, 44, uint32_t);
MEMBER(memory_bus_width, 48, uint32_t);
MEMBER(tells_free_memory, 52, uint32_t);
MEMBER(slices, 56, uint32_t);
MEMBER(subslices_per_slice, 60, uint32_t);
MEMBER(eus_per_subslice, 64, uint32_t);
MEMBER(threads_per_eu, 68, uint32_t);
MEMBER(eu_simd_width, 72, uint32_t);
}  // namespace device_details

namespace device_details_extension {
using frozen = sickle_device_details_extension;
MEMBER(size, 0, size_t);
MEMBER(describe, 8, sickle_status (*)(sickle_device, sickle_device_details*));
MEMBER(free_memory, 16, sickle_status (*)(sickle_device, uint64_t*));
MEMBER(resident_groups, 24, sickle_status (*)(sickle_device, sickle_kernel, uint32_t, uint64_t, uint64_t*));
}  // namespace device_details_extension

namespace peer_extension {
using frozen = sickle_peer_extension;
MEMBER(size, 0, size_t);
MEMBER(abilities, 8, sickle_status (*)(sickle_device, sickle_device, uint32_t*));
MEMBER(set_access, 16, sickle_status (*)(sickle_device, sickle_device, uint32_t));
static_assert(are_bits_from_zero(SICKLE_PEER_ACCESS, SICKLE_PEER_ATOMICS));
}  // namespace peer_extension

namespace native_command_extension {
using frozen = sickle_native_command_extension;
MEMBER(size, 0, size_t);
MEMBER(run, 8, sickle_status (*)(sickle_lane, void (*)(void*), void*));
}  // namespace native_command_extension

namespace affinity_extension {
using frozen = sickle_affinity_extension;
MEMBER(size, 0, size_t);
MEMBER(divide, 8, sickle_status (*)(sickle_device, uint32_t, const sickle_device**, const uint32_t**, uint32_t*));
}  // namespace affinity_extension

namespace native_details_extension {
using frozen = sickle_native_details_extension;
MEMBER(size, 0, size_t);
MEMBER(last_error_code, 8, int64_t (*)());
MEMBER(extensions, 16, sickle_status (*)(sickle_device, const char**, const char**));
}  // namespace native_details_extension

namespace foreign_launch {
using frozen = sickle_foreign_launch;
MEMBER(size, 0, size_t);
MEMBER(kernel, 8, uintptr_t);
MEMBER(dimensions, 16, uint32_t);
MEMBER(argument_count, 20, uint32_t);
MEMBER(global_size, 24, uint64_t[3]);
MEMBER(local_size, 48, uint64_t[3]);
MEMBER(offset, 72, uint64_t[3]);
MEMBER(argument_kinds, 96, const sickle_argument_kind*);
MEMBER(argument_sizes, 104, const uint64_t*);
MEMBER(argument_values, 112, const void* const*);
}  // namespace foreign_launch

namespace foreign_kernel_info {
using frozen = sickle_foreign_kernel_info;
MEMBER(size, 0, size_t);
MEMBER(name, 8, const char*);
MEMBER(attributes, 16, const char*);
MEMBER(program, 24, uintptr_t);
MEMBER(argument_count, 32, uint32_t);
MEMBER(required_local_size, 36, uint32_t[3]);
MEMBER(max_group_size, 48, uint64_t);
MEMBER(private_memory_size, 56, uint64_t);
}  // namespace foreign_kernel_info

namespace foreign_code_extension {
using frozen = sickle_foreign_code_extension;
MEMBER(size, 0, size_t);
MEMBER(native_kernel, 8, sickle_status (*)(sickle_kernel, uintptr_t*, uintptr_t*));
MEMBER(describe, 16, sickle_status (*)(sickle_context, sickle_device, uintptr_t, sickle_foreign_kernel_info*));
MEMBER(launch, 24, sickle_status (*)(sickle_lane, const sickle_foreign_launch*, sickle_mark));
MEMBER(retain, 32, sickle_status (*)(sickle_code_kind, uintptr_t));
MEMBER(release, 40, sickle_status (*)(sickle_code_kind, uintptr_t));
MEMBER(advance, 48,
       sickle_status (*)(sickle_context, const sickle_device*, uint32_t, const uintptr_t*, uint32_t,
                         sickle_program_stage, uintptr_t*));
MEMBER(kernels, 56, sickle_status (*)(uintptr_t, uintptr_t*, uint32_t*));
}  // namespace foreign_code_extension

namespace foreign_memory_info {
using frozen = sickle_foreign_memory_info;
MEMBER(size, 0, size_t);
MEMBER(byte_size, 8, uint64_t);
MEMBER(image_dimensions, 16, uint32_t);
MEMBER(image_format, 20, uint32_t);
MEMBER(image_extent, 24, uint64_t[3]);
}  // namespace foreign_memory_info

namespace foreign_memory_extension {
using frozen = sickle_foreign_memory_extension;
MEMBER(size, 0, size_t);
MEMBER(describe, 8, sickle_status (*)(sickle_context, uintptr_t, sickle_foreign_memory_info*));
MEMBER(retain, 16, sickle_status (*)(uintptr_t));
MEMBER(release, 24, sickle_status (*)(uintptr_t));
MEMBER(read, 32, sickle_status (*)(sickle_context, uintptr_t, void*));
MEMBER(write, 40, sickle_status (*)(sickle_context, uintptr_t, const void*));
MEMBER(wrap, 48, sickle_status (*)(sickle_context, void*, uint64_t, uintptr_t*));
MEMBER(unwrap, 56, sickle_status (*)(sickle_context, uintptr_t));
}  // namespace foreign_memory_extension

static_assert(SICKLE_PLUGIN_VERSION == 1);
static_assert(count_from_zero(SICKLE_OK, SICKLE_NOT_READY, SICKLE_OUT_OF_MEMORY, SICKLE_INVALID_ARGUMENT,
                              SICKLE_UNSUPPORTED, SICKLE_INVALID_CODE, SICKLE_UNAVAILABLE, SICKLE_DEVICE_LOST,
                              SICKLE_FAILED));
static_assert(count_from_zero(SICKLE_DEVICE_CPU, SICKLE_DEVICE_GPU, SICKLE_DEVICE_ACCELERATOR));
static_assert(are_bits_from_zero(SICKLE_HAS_FP16, SICKLE_HAS_FP64, SICKLE_HAS_ATOMIC64, SICKLE_HAS_TIMED_MARKS,
                                 SICKLE_HAS_HOST_MEMORY, SICKLE_HAS_SHARED_MEMORY, SICKLE_HAS_HOST_ATOMICS,
                                 SICKLE_HAS_SHARED_ATOMICS, SICKLE_HAS_SYSTEM_MEMORY, SICKLE_HAS_DEDICATED_LOCAL_MEMORY,
                                 SICKLE_HAS_ERROR_CORRECTION, SICKLE_HAS_NO_SYSTEM_SCOPE));
static_assert(count_from_zero(SICKLE_CODE_PORTABLE_IR, SICKLE_CODE_HOST_FUNCTION, SICKLE_CODE_X86_64, SICKLE_CODE_PTX,
                              SICKLE_CODE_CUBIN, SICKLE_CODE_AMDGPU, SICKLE_CODE_SPIRV, SICKLE_CODE_NATIVE));
static_assert(count_from_zero(SICKLE_MEMORY_DEVICE, SICKLE_MEMORY_HOST, SICKLE_MEMORY_SHARED, SICKLE_MEMORY_PAGEABLE));
static_assert(are_bits_from_zero(SICKLE_MARK_TIMED));
static_assert(count_from_zero(SICKLE_ARGUMENT_UNSET, SICKLE_ARGUMENT_BYTES, SICKLE_ARGUMENT_POINTER,
                              SICKLE_ARGUMENT_LOCAL));
static_assert(count_from_zero(SICKLE_STAGE_SOURCE, SICKLE_STAGE_OBJECT, SICKLE_STAGE_EXECUTABLE));
static_assert(count_from_zero(SICKLE_FOREIGN_KERNEL, SICKLE_FOREIGN_PROGRAM));

static_assert(std::is_same_v<sickle_status, int32_t>);
static_assert(std::is_same_v<sickle_code_format, uint32_t>);
static_assert(std::is_same_v<sickle_memory_kind, uint32_t>);
static_assert(std::is_same_v<sickle_argument_kind, uint32_t>);
static_assert(std::is_same_v<sickle_program_stage, uint32_t>);
static_assert(std::is_same_v<sickle_code_kind, uint32_t>);
static_assert(std::is_same_v<decltype(&sickle_plugin_entry), const sickle_plugin* (*)(uint32_t)>);

static_assert(SICKLE_EXTENSION_PREFETCH == std::string_view("prefetch"));
static_assert(SICKLE_EXTENSION_SUB_DEVICES == std::string_view("sub_devices"));
static_assert(SICKLE_EXTENSION_NATIVE == std::string_view("native_handles"));
static_assert(SICKLE_EXTENSION_NATIVE_EXCHANGE == std::string_view("native_exchange"));
static_assert(SICKLE_EXTENSION_BATCHES == std::string_view("batches"));
static_assert(SICKLE_EXTENSION_STAGING == std::string_view("staging"));
static_assert(SICKLE_EXTENSION_PLACEMENT == std::string_view("placement"));
static_assert(SICKLE_EXTENSION_AFFINITY == std::string_view("affinity"));
static_assert(SICKLE_EXTENSION_NATIVE_DETAILS == std::string_view("native_details"));
static_assert(SICKLE_EXTENSION_FOREIGN_CODE == std::string_view("foreign_code"));
static_assert(SICKLE_EXTENSION_FOREIGN_MEMORY == std::string_view("foreign_memory"));
static_assert(SICKLE_EXTENSION_DEVICE_DETAILS == std::string_view("device_details"));
static_assert(SICKLE_EXTENSION_PEERS == std::string_view("peers"));
static_assert(SICKLE_EXTENSION_NATIVE_COMMANDS == std::string_view("native_commands"));

}  // namespace
