// What the plugin's handles hold.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "api.hpp"
#include "common/driver.hpp"
#include "common/spirv.hpp"

namespace sickle::plugin {

/// Where a device's memory comes from, and how the driver learns which of it a kernel may touch.
enum class memory_model {
  system,  ///< The device is the host's processor, and reaches all of the process's memory.
  usm,     ///< Intel's extension. A kernel declares indirect access to every kind.
  svm,     ///< SVM buffers. A kernel lists every one of its context.
};

/// How far a device's profiling clock is behind the host's.
struct clock_offset {
  owned_queue queue;
  uint64_t measured_at = 0;
  uint64_t nanoseconds = 0;
};

}  // namespace sickle::plugin

struct sickle_device_t {
  sickle_device_t(cl_platform_id platform, cl_device_id id);

  const cl_platform_id platform;
  const cl_device_id id;
  const sickle::plugin::usm_symbols usm;
  sickle::plugin::memory_model memory{};
  cl_device_svm_capabilities svm = 0;
  bool runs_host_functions = false;
  bool reaches_mapped_buffers = false;  ///< They then serve as host and shared memory, of which only kernels know.
  bool gives_faster_binaries = false;
  sickle_code_target target{sizeof(sickle_code_target), SICKLE_CODE_SPIRV, "", ""};
  sickle_device_info info{};
  const std::string extensions, platform_extensions;  ///< With a space on both sides of each.

 private:
  template <typename T>
  T value(cl_device_info name) const;
  std::string text(cl_device_info name) const;
  bool has_extension(const std::string& name) const;
  bool is_pocl() const { return platform_name_ == "Portable Computing Language"; }
  void lack(const std::string& what);

  void describe_identity();
  void describe_limits();
  void describe_memory();
  void describe_ptx();
  void describe_spirv();

  const sickle_code_target* target_list_ = &target;
  std::string platform_name_, platform_vendor_, platform_version_, name_, vendor_, version_, driver_version_;
  std::string architecture_, options_, lacks_;
  std::vector<uint32_t> sub_group_sizes_;
};

struct sickle_context_t {
  explicit sickle_context_t(std::span<const sickle_device> devices, sickle::plugin::owned_context adopted = {})
      : devices(devices.begin(), devices.end()), native_(std::move(adopted)) {}
  sickle_context_t(const sickle_context_t&) = delete;
  sickle_context_t& operator=(const sickle_context_t&) = delete;
  ~sickle_context_t();

  /// Made on first use, as making it starts the devices.
  cl_context native();

  /// What the driver gave. It starts before the pointer that was handed out, if that is aligned more strictly.
  struct block {
    void* start;
    sickle::plugin::owned_buffer mapped;  ///< Null unless the block is this buffer's mapping.
  };

  const std::vector<sickle_device> devices;

  std::shared_mutex blocks_mutex;
  std::map<const void*, block> blocks;  ///< By the pointer that was handed out.
  uint64_t blocks_version = 1;
  void* placeholder_block = nullptr;  ///< A kernel's list of SVM buffers can be replaced, but not by an empty one.

  std::mutex transfer_mutex;
  std::map<sickle_device, std::unique_ptr<sickle_module_t>> transfer_modules;

  std::mutex clocks_mutex;
  std::map<sickle_device, sickle::plugin::clock_offset> clocks;

 private:
  std::mutex start_mutex_;
  sickle::plugin::owned_context native_;
};

struct sickle_kernel_t {
  sickle::plugin::owned_kernel native;
  sickle_kernel_info info;
  sickle::plugin::local_arguments local_arguments;
  uint64_t listed_blocks_version = 0;
  std::mutex mutex{};  ///< From the first argument until the launch is queued.
};

struct sickle_module_t {
  sickle_device device = nullptr;
  sickle::plugin::owned_program program;
  bool was_compiled = false;
  std::mutex mutex;
  std::vector<std::byte> binary;
  std::map<std::string, sickle_kernel_t> kernels;
};

struct sickle_lane_t {
  sickle_context context = nullptr;
  sickle_device device = nullptr;

  std::mutex mutex;
  sickle::plugin::owned_queue queue;
  sickle::plugin::owned_queue former_queue;  ///< Releasing it may wait for its commands.
  sickle::plugin::owned_event last;          ///< Null, or the event of the queue's last command.
  bool is_profiling = false;
  bool is_given_out = false;    ///< The program may queue commands of its own.
  bool expects_record = false;  ///< The last command was followed by one, so the next may well be.
};

struct sickle_mark_t {
  sickle_context context = nullptr;
  sickle_device device = nullptr;
  bool is_timed = false;
  sickle_lane lane = nullptr;         ///< Of the latest recording.
  sickle::plugin::owned_event start;  ///< Of a timed mark: the first of the OpenCL commands that its command took.
  sickle::plugin::owned_event end;
  std::optional<sickle::plugin::time_span> times;  ///< Kept, so that every query gives the same; under clocks_mutex.
};

namespace sickle::plugin {

// memory.cpp
/// Tells the driver that the kernel may touch any memory of its context, as far as that can be said once.
void allow_indirect_access(cl_kernel kernel, sickle_device device);
/// The rest of it, before each launch. The lock keeps the list true until the launch is queued.
std::shared_lock<std::shared_mutex> list_blocks(sickle_kernel_t& kernel, sickle_context context);
void unmap(cl_command_queue queue, cl_mem buffer, void* mapping);
bool is_in_mapped_buffer(sickle_context context, const void* address);

// module.cpp
std::unique_ptr<sickle_module_t> build_module(sickle_device device, owned_program program);

// transfer_kernels.cpp
/// A launch that copies or fills memory which the device can reach, where OpenCL has no command for it.
struct transfer {
  transfer(sickle_lane lane, const sickle_copy& copy);
  transfer(sickle_lane lane, const sickle_fill& fill);
  transfer(const transfer&) = delete;
  transfer& operator=(const transfer&) = delete;
  ~transfer() = default;

  sickle_launch launch{};

 private:
  void prepare(sickle_lane lane, const std::string& symbol);

  /// As the kernels declare it. The width counts elements, and pitches count bytes.
  struct {
    uint64_t to, from, width, rows, slices, to_pitch[2], from_pitch[2];
  } job_{};
};

// lane.cpp
owned_queue make_queue(sickle_context context, sickle_device device, bool is_profiling);
cl_command_queue give_out_queue(sickle_lane lane);
void prefetch(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark);
void launch_foreign(sickle_lane lane, const sickle_foreign_launch* launch, sickle_mark mark);

// foreign_code.cpp
extern const sickle_foreign_code_extension foreign_code_table;
void set_arguments(const sickle_foreign_launch& launch, sickle_device device);

// foreign_memory.cpp
extern const sickle_foreign_memory_extension foreign_memory_table;

// mark.cpp
void wait_for(cl_event event);

}  // namespace sickle::plugin
