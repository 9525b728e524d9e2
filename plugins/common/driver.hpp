// What each of our plugins defines; table.cpp makes the C table of it.
// These are the functions of <sycl/plugin.h>, except that they return their results and throw their failures.
// A plugin also defines the structs behind the handles: sickle_device_t, sickle_lane_t and so on.
#pragma once

#include <sycl/plugin.h>

#include <cstddef>
#include <span>
#include <string_view>

#include "common/error.hpp"

namespace sickle::plugin {

// plugin.cpp
extern const char* const name;
const void* extension(std::string_view name) noexcept;

// device.cpp
std::span<const sickle_device> devices();
sickle_device_info device_info(sickle_device device);
sickle_context context_create(std::span<const sickle_device> devices);
void context_destroy(sickle_context context);

// memory.cpp
void* allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
               uint64_t alignment);
void deallocate(sickle_context context, sickle_device device, sickle_memory_kind kind, void* pointer);

// module.cpp
sickle_module module_load(sickle_context context, sickle_device device, sickle_code_format format,
                          std::span<const std::byte> code);
std::span<const std::byte> module_binary(sickle_module module);
sickle_kernel module_kernel(sickle_module module, const char* symbol, sickle_kernel_info& info);
void module_destroy(sickle_module module);

// lane.cpp
sickle_lane lane_create(sickle_context context, sickle_device device);
void lane_destroy(sickle_lane lane);
void lane_finish(sickle_lane lane);
void launch(sickle_lane lane, const sickle_launch& launch, sickle_mark mark);
/// Rows and slices that follow one another on both sides arrive merged, so a contiguous copy is one row.
void copy(sickle_lane lane, const sickle_copy& copy, sickle_mark mark);
void fill(sickle_lane lane, const sickle_fill& fill, sickle_mark mark);
void record(sickle_lane lane, sickle_mark mark);
void await(sickle_lane lane, sickle_mark mark);

// mark.cpp
struct time_span {
  uint64_t start;
  uint64_t end;
};
sickle_mark mark_create(sickle_context context, sickle_device device, uint32_t flags);
void mark_destroy(sickle_mark mark);
bool mark_is_done(sickle_mark mark);
void mark_wait(sickle_mark mark);
time_span mark_times(sickle_mark mark);

}  // namespace sickle::plugin
