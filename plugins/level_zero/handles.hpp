// What the plugin's handles hold.
#pragma once

#include <deque>
#include <map>

#include "common/driver.hpp"
#include "common/spirv.hpp"
#include "event_pool.hpp"

namespace sickle::plugin {

/// One moment on both clocks.
struct clock_anchor {
  uint64_t host_time = 0;
  uint64_t device_ticks = 0;
};

}  // namespace sickle::plugin

struct sickle_device_t {
  sickle_device_t(ze_driver_handle_t driver, uint32_t driver_index, ze_device_handle_t handle);

  /// A recent one.
  sickle::plugin::clock_anchor anchor();

  const ze_driver_handle_t driver;
  const ze_device_handle_t handle;
  uint32_t queue_group = 0;  ///< One that computes and copies.
  double tick_nanoseconds = 0;
  uint64_t tick_mask = 0;  ///< Timestamps wrap around.
  sickle_device_info info{};

 private:
  void describe_driver();
  void describe_hardware();
  void describe_memory();
  void describe_kernels();
  void choose_queue_group();

  sickle_code_target target_{sizeof(sickle_code_target), SICKLE_CODE_SPIRV, "", ""};
  const sickle_code_target* target_list_ = &target_;
  std::string name_, version_, driver_version_, options_, obstacle_;
  std::vector<uint32_t> sub_group_sizes_;
  ze_api_version_t api_version_ = ZE_API_VERSION_1_0;

  std::mutex anchor_mutex_;
  sickle::plugin::clock_anchor anchor_;
};

struct sickle_context_t {
  sickle_device first_device;
  sickle::plugin::owned_context native;
  sickle::plugin::event_pool events;
  sickle::plugin::event_pool timed_events;
};

struct sickle_kernel_t {
  sickle::plugin::owned_kernel native;
  sickle::plugin::local_arguments local_arguments;
  ze_module_handle_t module;
  std::array<uint32_t, 3> group_size{};
  std::mutex mutex{};  ///< From the first argument until the launch is appended.
};

struct sickle_module_t {
  sickle_device device = nullptr;
  sickle::plugin::owned_module native;
  bool was_compiled = false;
  std::mutex mutex;
  std::vector<std::byte> binary;
  std::map<std::string, sickle_kernel_t> kernels;  ///< After the module, so destroyed before it.
};

struct sickle_lane_t {
  /// A command of the list. It waits for the link before it too.
  struct link {
    sickle::plugin::shared_event signalled;
    sickle::plugin::shared_event awaited;  ///< Null, or another lane's.
  };

  sickle_context context = nullptr;
  sickle_device device = nullptr;

  std::mutex mutex;
  std::deque<link> chain;  ///< Oldest first: the commands whose events the device may still use.
  uint64_t appended = 0;
  bool is_given_out = false;  ///< The program may append commands of its own, which no event of ours follows.
  bool is_borrowed = false;
  sickle::plugin::owned_list list;
};

struct sickle_mark_t {
  sickle_device device = nullptr;
  bool is_timed = false;
  sickle::plugin::shared_event start;  ///< Of a timed mark: the first of the commands that its command took.
  sickle::plugin::shared_event end;
  sickle::plugin::clock_anchor anchor;  ///< From before `start` was appended.
};

namespace sickle::plugin {

// module.cpp
void describe_foreign(sickle_context context, sickle_device device, uintptr_t kernel, sickle_foreign_kernel_info* info);
uint64_t max_group_size(sickle_device device, const ze_kernel_properties_t& kernel);
ze_kernel_properties_t properties_of(ze_kernel_handle_t kernel);
void allow_indirect_access(ze_kernel_handle_t kernel);

// lane.cpp
void launch_foreign(sickle_lane lane, const sickle_foreign_launch* launch, sickle_mark mark);
ze_command_list_handle_t give_out_list(sickle_lane lane);
void prefetch(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark);

}  // namespace sickle::plugin
