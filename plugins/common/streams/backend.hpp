// Where CUDA and HIP differ. The rest of this folder is their common plugin, compiled once for each.
//
// A plugin's vendor.hpp gives the handle types, a few constants, and the struct `symbols`, in which the functions that
// both drivers have in the same shape go by the same name. Its vendor.cpp defines the functions declared here.
#pragma once

#include <string>
#include <vector>

#include "common/driver.hpp"
#include "vendor.hpp"

namespace sickle::plugin::vendor {

/// Loads the vendor's library on first use.
inline const symbols& api() {
  static const symbols table;
  return table;
}

/// HIP numbers its results as CUDA does.
enum result_code : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  shut_down = 4,
  invalid_image = 200,
  no_binary_for_gpu = 209,
  uncorrectable_ecc = 214,
  invalid_ptx = 218,
  unsupported_ptx = 222,
  invalid_source = 300,
  unresolved_symbol = 302,
  image_init_failed = 303,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  out_of_resources = 701,
  timed_out = 702,
  context_destroyed = 709,
  assertion_failed = 710,
  first_kernel_fault = 714,
  last_kernel_fault = 719,
  not_supported = 801,
};

sickle_status status_of(int code);
std::string explain(result code);

/// `action` completes "cannot ...".
template <typename... Action>
void check(result code, const Action&... action) {
  if (int{code} != success) [[unlikely]]
    fail(status_of(code), "cannot ", action..., ": ", explain(code));
}

struct device_description {
  std::string name, version, driver_version, architecture;
  std::vector<sickle_code_format> formats;  ///< Best first.
  uint32_t sub_group_size = 0;
  uint64_t max_pitch = 0;
  bool can_prefetch = false;
  sickle_device_info info{};  ///< All but the pointers, and what is the same for both vendors.
};

/// Starts the driver, but no device.
int count_devices();
device_description describe(int ordinal);

/// Starts the device.
context open_context(int ordinal);
/// Makes the context this thread's. Unless it was already, returns true, and `leave(previous)` must follow.
bool enter(context wanted, context& previous);
void leave(context previous);

result allocate(sickle_memory_kind kind, uint64_t size, void** pointer);

/// False for memory that the driver allocated or registered.
bool is_ordinary_memory(const void* pointer);
/// A table that only this vendor has, or null.
const void* own_extension(std::string_view name) noexcept;

/// Turns the code, which ends in an extra null byte, into what the driver loads. Returns whether it had to compile.
bool prepare_image(sickle_code_format format, std::vector<std::byte>& code);
/// Lets launches of the function take up to `size` bytes of local memory.
result allow_local_memory(function kernel, int size);

result launch(function kernel, const sickle_launch& launch, stream on);
result copy_row(void* destination, const void* source, uint64_t size, stream on);
/// No pitch is above max_pitch.
result copy_rows(const sickle_copy& copy, stream on);
/// Queues a call of `task`, on a thread of the driver.
result call_on_host(void (*task)(void*), void* argument, stream on);

}  // namespace sickle::plugin::vendor
