// What libsycl tells the library that SYCL_OBSERVER names. That is sycl-inspect's, and is built with libsycl: this is
// no stable interface. Any thread may call, and what is passed is borrowed for the call.
#pragma once

#include <span>
#include <string_view>

#include <sycl/plugin.h>

#include "runtime/kernels/geometry.hpp"

namespace sycl::detail {

/// Counts from 1, in order of submission. 0 is no command.
using command_number = std::uint64_t;

/// A buffer and its sub-buffers are one `buffer`, an address that is reused after call_kind::destroy_buffer.
struct observed_access {
  const void* buffer;
  std::size_t begin;
  std::size_t end;
  bool writes;
  std::uint64_t accessor;  ///< access_request::identity
};

enum class command_kind : std::uint8_t {
  nothing,
  kernel,
  copy,
  fill,
  prefetch,
  host_task,
  native,      ///< A backend's own kernel or command.
  transfer,    ///< A copy of its one access's bytes, which the open call of this thread needs.
  host_access  ///< A host accessor or a write-back. The open call of this thread waits for it.
};

/// How a command stands to the others of its queue.
enum class queue_order : std::uint8_t {
  none,
  in_order,
  holds_back,  ///< Later ones wait for it.
  barrier      ///< And it waits for earlier ones.
};

struct observed_command {
  command_kind kind = command_kind::nothing;
  const void* queue = nullptr;
  queue_order order = queue_order::none;
  std::span<const observed_access> accesses;
  std::span<const sickle_copy> copies;
  const sickle_fill* fill = nullptr;
  const void* kernel = nullptr;
  const launch_geometry* geometry = nullptr;
  std::string_view closure;
  std::size_t local_memory_size = 0;
  std::size_t group_variable_size = 0;  ///< The part of that which lies before the local accessors.
};

/// A kernel that is ready for one device.
struct observed_kernel {
  const void* kernel;
  std::string_view name;
  std::string_view symbol;
  std::string_view portable_ir;  ///< Empty without sycl++.
  const sickle_device_info& device;
};

/// Each with what its `subject` is.
enum class call_kind : std::uint8_t {
  submit,
  wait_for_queue,    ///< The queue. Also a query that found it idle.
  wait_for_command,  ///< The command's number. Also a query that found it complete.
  access_buffer,     ///< The buffer.
  make_buffer,       ///< The same.
  destroy_buffer,    ///< The same, or null for a sub-buffer. With a size, the call waits for the buffer's commands.
  allocate,          ///< The address, once there is one.
  free,              ///< The address, which may be wrong.
  load_kernel,
  make_queue  ///< The queue.
};

class observed_call;

class observer {
 public:
  /// May replace functions of a plugin that has just been loaded.
  virtual void adapt(sickle_plugin& table) = 0;

  virtual void entered(observed_call& call) = 0;
  virtual void left(const observed_call& call) = 0;
  virtual void loaded(const observed_kernel& kernel) = 0;
  /// These two concern the next command that this thread's open call submits.
  virtual void depends_on(command_number earlier) = 0;
  virtual void reserved_local_memory(std::size_t offset, std::size_t size) = 0;
  /// libsycl is about to refuse a copy or a fill that runs past the end of a USM allocation.
  virtual void overran(const void* address, std::size_t size) = 0;

  virtual command_number submitted(const observed_command& command) = 0;
  /// Asked of a command that has just been submitted, if its device can time it.
  virtual bool wants_times(const observed_command& command, const sickle_device_info& device) = 0;
  /// This thread is about to run the command, or else to offer it to a lane, which may happen again.
  virtual void starting(command_number number, std::span<const sickle_copy> copies, bool on_host) = 0;
  /// This thread has run it, and nothing that waits for it has gone on yet.
  virtual void ran_on_host(command_number number, std::span<const sickle_copy> copies) = 0;
  /// For a command that was timed. The times are nanoseconds of CLOCK_MONOTONIC.
  virtual void ran_on_lane(command_number number, const void* lane, const sickle_device_info& device,
                           std::uint64_t start, std::uint64_t end) = 0;

 protected:
  ~observer() = default;
};

/// The library's one entry, `sickle_observer_entry`. It may answer null.
using observer_entry_function = observer* (*)();

/// Null unless SYCL_OBSERVER is set. Settled before any constructor of the program.
extern observer* active_observer;

/// The stretch of time that a thread spends in one call of libsycl. Calls nest.
class observed_call {
 public:
  explicit observed_call(call_kind kind, const void* subject = nullptr, std::size_t size = 0) {
    if (active_observer == nullptr) [[likely]]
      return;
    this->kind = kind;
    this->subject = subject;
    this->size = size;
    active_observer->entered(*this);
  }
  observed_call(const observed_call&) = delete;
  observed_call& operator=(const observed_call&) = delete;
  ~observed_call() {
    if (active_observer != nullptr) [[unlikely]]
      active_observer->left(*this);
  }

  // With no observer, none of these is set.
  call_kind kind;
  const void* subject;
  std::size_t size;
  sickle_memory_kind memory;  ///< Of call_kind::allocate, with its subject.
};

}  // namespace sycl::detail
