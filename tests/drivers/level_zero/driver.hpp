// A Level Zero driver for tests. It runs kernels on an OpenCL CPU driver, takes every freedom of order that the
// specification leaves it, and refuses what the specification forbids. This is what its parts share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <level_zero/ze_ddi.h>

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

namespace test_driver {

// The device, shaped like one of Intel's GPUs.
inline constexpr uint32_t compute_group = 1;  ///< Group 0 only copies.
inline constexpr uint32_t max_group_size = 1024, max_group_count = INT32_MAX;
inline constexpr uint32_t local_memory_size = 64 << 10, max_arguments_size = 2048, max_fill_pattern = 16;
inline constexpr uint64_t max_allocation_size = (uint64_t{1} << 33) - 4096;

/// 32 bits at 19.2 MHz, which first wrap a moment after the start.
uint64_t ticks();

struct refusal {
  ze_result_t code;
  const char* broken_rule;  ///< Null where the caller did nothing forbidden.
};

inline void require(bool holds, const char* rule, ze_result_t code = ZE_RESULT_ERROR_INVALID_ARGUMENT) {
  if (!holds) throw refusal{code, rule};
}

inline void succeed_if(bool holds, ze_result_t code) { require(holds, nullptr, code); }

template <typename Struct>
void require_type(const Struct* given, ze_structure_type_t type) {
  require(given->stype == type, "a struct's stype names its type");
}

/// Whatever is made from another object, or used by an unfinished command, must not be destroyed.
struct object {
  explicit object(object* parent = nullptr);
  object(const object&) = delete;
  object& operator=(const object&) = delete;
  virtual ~object();

  /// The context, for what belongs to one.
  const object* root() const { return parent ? parent->root() : this; }

  object* const parent;
  int users = 0;
};

struct allocation : object {
  using object::object;
  size_t size = 0;
  ze_kernel_indirect_access_flags_t kind = 0;
};

/// One mutex guards it all. Never destroyed, as its threads never end.
struct shared_state {
  std::mutex mutex;
  std::unordered_set<const void*> live_objects;
  std::map<const void*, allocation*> allocations;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
};
shared_state& state();

/// The allocation that holds the address, or null. A range that starts in one must end in it.
allocation* allocation_at(const void* address, size_t size);

template <typename Object>
Object& live(Object* handle) {
  require(state().live_objects.contains(handle), "a handle is used only until it is destroyed");
  return *handle;
}

template <typename Object>
void destroy(Object* handle) {
  require(live(handle).users == 0, "an object outlives what is made from it, and the commands that use it",
          ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  delete handle;
}

/// Holds a handle that only one thread at a time may pass. It is taken before the mutex, which would hide a race.
class exclusive_use {
 public:
  explicit exclusive_use(const void* handle);
  exclusive_use(const exclusive_use&) = delete;
  exclusive_use& operator=(const exclusive_use&) = delete;
  ~exclusive_use();

 private:
  const void* handle_;
};

/// Prints a broken rule too, since a caller may drop the result.
ze_result_t report(const refusal& refused);

template <auto Function, bool IsExclusive>
struct entry_of;

template <typename First, typename... Rest, void (*Function)(First, Rest...), bool IsExclusive>
struct entry_of<Function, IsExclusive> {
  static ze_result_t call(First first, Rest... rest) {
    try {
      std::optional<exclusive_use> use;
      if constexpr (IsExclusive) use.emplace(first);
      const std::lock_guard lock(state().mutex);
      Function(first, rest...);
      return ZE_RESULT_SUCCESS;
    } catch (const refusal& refused) {
      return report(refused);
    }
  }
};

/// A function that throws its refusals, as an entry of a table.
template <auto Function>
inline constexpr auto entry = &entry_of<Function, false>::call;
/// The same, where threads must not pass the same first handle at once.
template <auto Function>
inline constexpr auto exclusive_entry = &entry_of<Function, true>::call;

struct kernel_argument {
  size_t size = 0;    ///< 0 until it is set.
  std::string bytes;  ///< Empty for local memory.
};

}  // namespace test_driver

struct _ze_context_handle_t : test_driver::object {};

struct _ze_kernel_handle_t : test_driver::object {
  using object::object;
  ~_ze_kernel_handle_t() override { clReleaseKernel(native); }

  cl_kernel native = nullptr;
  std::vector<test_driver::kernel_argument> arguments;
  std::array<size_t, 3> group_size{};
  ze_kernel_indirect_access_flags_t indirect_access = 0;
};

/// Defines the function through which the loader gets one of the driver's tables; the body fills in `table`.
#define TEST_DRIVER_TABLE(Name, type)                                                   \
  static void fill_table(type& table);                                                  \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t /*version*/, type* loaders) { \
    fill_table(*loaders);                                                               \
    return ZE_RESULT_SUCCESS;                                                           \
  }                                                                                     \
  static void fill_table(type& table)
