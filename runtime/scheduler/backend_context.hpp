// A plugin's context. Every sycl::context of the same devices shares one, so data and order cross between them for
// free.
#pragma once

#include <unordered_set>

#include <sycl/property_list.hpp>

#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {

/// Never destroyed.
class backend_context {
 public:
  /// A sub-device stands for the device that it is a part of.
  static backend_context& of(std::vector<const device_state*> devices);
  /// One over the program's native context, which no other shares.
  static backend_context& adopt(sickle_context native, const std::vector<const device_state*>& devices);
  static std::vector<backend_context*> all();

  std::vector<const device_state*> devices() const;
  executor& executor_for(const device_state& device);

  void add(queue_state& queue);
  void remove(queue_state& queue);

  /// The latest unfinished commands of its queues and lanes: any of them may use any USM allocation.
  command_list<command_ref> unfinished_work();
  /// `visit` must neither make nor destroy a queue.
  void for_each_queue(const std::function<void(queue_state&)>& visit);
  /// Waits for all that is on its lanes. Returns how many commands they have ever taken.
  std::uint64_t finish_lanes();

 private:
  backend_context(sickle_context native, const std::vector<const device_state*>& devices);
  std::vector<lane*> all_lanes();

  std::deque<executor> executors_;
  std::mutex sub_devices_mutex_;
  std::deque<executor> sub_device_executors_;
  std::mutex queues_mutex_;
  std::unordered_set<queue_state*> queues_;
};

/// What a sycl::context names.
struct context_state {
  std::vector<const device_state*> devices;
  backend_context& backend;
  async_handler handler;
  property_list properties;

  executor& first_executor() const { return backend.executor_for(*devices.front()); }

  /// Sub-devices of its devices count.
  bool contains(const device_state& device) const {
    return std::ranges::find(devices, &device) != devices.end() ||
           (device.parent != nullptr && contains(*device.parent));
  }
};

}  // namespace sycl::detail
