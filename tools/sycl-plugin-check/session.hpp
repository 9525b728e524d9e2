// Drives one device of a plugin through the C table, as the runtime would, and turns failures into exceptions.
#pragma once

#include <sycl/plugin.h>

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace sickle::check {

/// Throws if the file is no plugin. The table is not checked.
const sickle_plugin& open_plugin(const std::string& path);

/// Throws, with the plugin's own text, unless the status is SICKLE_OK.
void require_ok(const sickle_plugin& plugin, sickle_status status, const char* function);

/// Asks each plugin once, as the interface demands.
std::span<const sickle_device> devices_of(const sickle_plugin& plugin);
sickle_device_info describe(const sickle_plugin& plugin, sickle_device device);

/// Calls a function of the session's plugin, which must succeed.
#define SICKLE_CALL(session, function, ...) \
  ::sickle::check::require_ok((session).plugin, (session).plugin.function(__VA_ARGS__), #function)

struct geometry {
  uint64_t groups[3] = {1, 1, 1};
  uint32_t items[3] = {1, 1, 1};
  uint32_t sub_group_size = 0;  ///< 0 for the device's default.
  uint64_t local_memory_size = 0;
};

/// A context, and the owner of all that is made in it.
class session {
 public:
  session(const sickle_plugin& plugin, sickle_device device);
  session(const session&) = delete;
  session& operator=(const session&) = delete;

  /// Finishes the lanes and destroys everything. A session that has failed is abandoned instead, since it may hang.
  void close();

  sickle_lane lane();
  sickle_mark mark(uint32_t flags = 0);
  void* allocate(sickle_memory_kind kind, uint64_t size, uint64_t alignment = 8);
  sickle_module module(sickle_code_format format, const void* code, uint64_t size);
  sickle_kernel kernel(sickle_module module, const char* symbol, sickle_kernel_info* info = nullptr);

  template <typename Closure>
  sickle_launch describe_launch(sickle_kernel kernel, const geometry& shape, const Closure& closure) const {
    return {sizeof(sickle_launch),
            kernel,
            {shape.groups[0], shape.groups[1], shape.groups[2]},
            {shape.items[0], shape.items[1], shape.items[2]},
            shape.sub_group_size != 0 ? shape.sub_group_size : info.sub_group_sizes[0],
            shape.local_memory_size,
            &closure,
            sizeof(Closure),
            alignof(Closure),
            nullptr,
            0};
  }

  template <typename Closure>
  void launch(sickle_lane lane, sickle_kernel kernel, const geometry& shape, const Closure& closure,
              sickle_mark mark = nullptr) {
    const sickle_launch what = describe_launch(kernel, shape, closure);
    SICKLE_CALL(*this, launch, lane, &what, mark);
  }

  /// Memory that this session did not allocate counts as pageable.
  sickle_copy describe_copy(void* destination, const void* source, uint64_t size) const;
  void copy(sickle_lane lane, void* destination, const void* source, uint64_t size, sickle_mark mark = nullptr);
  void fill(sickle_lane lane, void* destination, uint64_t count, uint32_t element_size, uint32_t value,
            sickle_mark mark = nullptr);
  void finish(sickle_lane lane) { SICKLE_CALL(*this, lane_finish, lane); }
  bool is_done(sickle_mark mark);

  /// Copies to the host, behind the lane's commands, and waits.
  template <typename T>
  std::vector<T> read(sickle_lane lane, const T* source, std::size_t count) {
    std::vector<T> values(count);
    copy(lane, values.data(), source, count * sizeof(T));
    finish(lane);
    return values;
  }

  const sickle_plugin& plugin;
  const sickle_device device;
  const sickle_device_info info;
  sickle_context context = nullptr;

 private:
  struct allocation {
    std::byte* begin;
    uint64_t size;
    sickle_memory_kind kind;
  };

  sickle_memory_kind kind_of(const void* pointer) const;

  std::vector<sickle_lane> lanes_;
  std::vector<sickle_mark> marks_;
  std::vector<sickle_module> modules_;
  std::vector<allocation> allocations_;
};

}  // namespace sickle::check
