// What the plugin's handles hold.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "common/streams/backend.hpp"

namespace sickle::plugin {

template <typename Handle, auto Destroy>
using owned = vendor_handle<Handle, vendor::api, Destroy>;

using owned_stream = owned<vendor::stream, &vendor::symbols::stream_destroy>;
using owned_event = owned<vendor::event, &vendor::symbols::event_destroy>;

owned_stream make_stream();

/// An event whose time on the host's clock is known.
struct clock_anchor {
  std::mutex mutex;
  owned_stream stream;
  owned_event event;
  uint64_t host_time = 0;
};

}  // namespace sickle::plugin

struct sickle_device_t {
  explicit sickle_device_t(int ordinal);

  /// Starts the device on first use. It then stays started, as it would under the vendor's own runtime.
  sickle::plugin::vendor::context context() {
    if (!is_started_.load(std::memory_order_acquire)) [[unlikely]]
      start();
    return context_;
  }

  const int ordinal;
  sickle::plugin::vendor::device_description description;
  sickle::plugin::clock_anchor anchor;

 private:
  void start();

  std::vector<sickle_code_target> targets_;
  std::vector<const sickle_code_target*> target_list_;
  std::mutex start_mutex_;
  std::atomic<bool> is_started_ = false;
  sickle::plugin::vendor::context context_{};
};

struct sickle_context_t {
  sickle_device first_device;
};

struct sickle_kernel_t {
  sickle::plugin::vendor::function function{};
  int static_local_memory_size = 0;
  std::atomic<bool> may_use_all_local_memory = false;
};

struct sickle_module_t {
  sickle_device device = nullptr;
  std::vector<std::byte> image;  ///< HIP may go on reading it.
  bool was_compiled = false;
  sickle::plugin::owned<sickle::plugin::vendor::module, &sickle::plugin::vendor::symbols::module_unload> loaded;
  std::mutex mutex;
  std::map<std::string, sickle_kernel_t> kernels;
};

struct sickle_lane_t {
  sickle_device device;
  sickle::plugin::owned_stream stream;
  bool is_borrowed = false;
};

struct sickle_mark_t {
  sickle_device device = nullptr;
  sickle::plugin::owned_event start;  ///< Null unless the mark is timed.
  sickle::plugin::owned_event end;
  std::optional<sickle::plugin::time_span>
      times;  ///< Kept, so that every query gives the same; under the anchor's mutex.
  bool is_borrowed = false;
};

namespace sickle::plugin {

/// Makes a device current, and then puts back whatever the program itself had made current.
class device_scope {
 public:
  explicit device_scope(sickle_device device) : has_entered_(vendor::enter(device->context(), previous_)) {}
  ~device_scope() {
    if (has_entered_) vendor::leave(previous_);
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;

 private:
  vendor::context previous_{};
  bool has_entered_;
};

/// Deletes a handle with its device current, or without where the driver has shut down.
template <typename Handle>
void destroy_on_device(Handle* handle) {
  std::unique_ptr<Handle> owner(handle);
  const device_scope scope(handle->device);
  owner.reset();
}

/// Calls `issue` with the lane's stream, between the mark's events.
template <typename Issue>
void queue(sickle_lane lane, sickle_mark mark, Issue issue) {
  const device_scope scope(lane->device);
  const vendor::stream stream = lane->stream.get();
  if (mark && mark->start) {
    mark->times.reset();
    vendor::check(vendor::api().event_record(mark->start.get(), stream), "record an event");
  }
  issue(stream);
  if (mark) vendor::check(vendor::api().event_record(mark->end.get(), stream), "record an event");
}

/// Must come before a launch is queued or recorded.
void make_room_for_local_memory(sickle_device device, const sickle_launch& launch);

void prefetch(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark);

}  // namespace sickle::plugin
