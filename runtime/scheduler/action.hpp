// What a command does once its predecessors allow.
#pragma once

#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include <boost/container/small_vector.hpp>

#include <sycl/plugin.h>

#include "runtime/kernels/geometry.hpp"

namespace sycl {
class interop_handle;
}

namespace sycl::detail {

struct closure_type;
struct loaded_kernel;

/// A kernel's or host task's function object.
class closure {
 public:
  closure() = default;
  closure(const closure&) = delete;
  closure& operator=(const closure&) = delete;
  ~closure() { reset(); }

  void emplace(const closure_type& type, void* maker);
  /// These two are for a recorded closure, which must outlast this one. Neither runs a constructor or destructor.
  void borrow(const closure& owner);
  void copy_bytes_of(const closure& owner);
  void reset();

  bool is_borrowed() const { return owns_ != ownership::object; }
  void* data() const { return data_; }
  const closure_type& type() const { return *type_; }
  /// Even after reset.
  bool was_made() const { return type_ != nullptr; }
  /// An address in the program or library that it came from, which must still be loaded.
  const void* origin() const;
  /// Whether a launched copy of its bytes may still lean on the original.
  bool has_destructor() const;

 private:
  const closure_type* type_ = nullptr;
  void* data_ = nullptr;
  enum class ownership : std::uint8_t { object, bytes, nothing } owns_ = ownership::object;
};

/// Only passes its dependencies on.
struct no_action {};

struct launch_action {
  const loaded_kernel* kernel;
  launch_geometry geometry;
  std::size_t local_memory_size;
};

struct copy_action {
  boost::container::small_vector<sickle_copy, 1> regions;
  /// Set if the region's source is in the bounce buffer. A lane fills that from here first.
  const void* bounced_source = nullptr;
};

struct fill_action {
  sickle_fill fill;
};

struct prefetch_action {
  const void* address;
  std::size_t size;
};

/// Calls the plugin itself, once. The mark may be null.
struct foreign_action {
  std::function<void(sickle_lane, sickle_mark)> queue;
};

/// A backend's memory object over a buffer, which lasts until the host task that asked for it ends.
struct lent_memory {
  const void* address;
  std::size_t bytes;
  std::shared_ptr<void> object;
};

struct host_task_action {
  void (*run)(void* closure, interop_handle handle);
  mutable std::vector<lent_memory> lent{};
  bool awaits_native_work = false;  ///< It stands in for a native_action.
};

/// The program's function queues the vendor's own work on the lane.
struct native_action {
  void (*run)(void* closure, interop_handle handle);
};

/// The runtime's own work on the host.
struct housekeeping_action {
  std::function<void()> run;
};

using command_action = std::variant<no_action, launch_action, copy_action, fill_action, prefetch_action, foreign_action,
                                    native_action, host_task_action, housekeeping_action>;

}  // namespace sycl::detail
