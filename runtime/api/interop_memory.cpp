// Native memory objects: buffers and images that are made from them, and those that host tasks borrow.
#include <sycl/interop_memory.hpp>
#include <sycl/queue.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/command_group.hpp"

namespace sycl {
namespace detail {
namespace {

const sickle_foreign_memory_extension* table_of(const plugin& backend) {
  return backend.extension<sickle_foreign_memory_extension>(SICKLE_EXTENSION_FOREIGN_MEMORY);
}

}  // namespace

/// Holds a reference to the program's memory object.
class foreign_memory {
 public:
  foreign_memory(const executor& device, std::uintptr_t native) : device_(device), native_(native) { retained(); }
  foreign_memory(const foreign_memory&) = delete;
  foreign_memory& operator=(const foreign_memory&) = delete;
  ~foreign_memory() { table_.release(native_); }

  backend owner() const { return device_.backend().id(); }
  std::uintptr_t retained() const {
    device_.backend().check(table_.retain(native_), "share a native memory object");
    return native_;
  }
  void read(void* destination) const {
    device_.backend().check(table_.read(device_.context(), native_, destination), "read a native memory object");
  }
  void write(const void* source) const {
    device_.backend().check(table_.write(device_.context(), native_, source), "write a native memory object");
  }

  bool is_writable = false;

 private:
  const executor& device_;
  const std::uintptr_t native_;
  const sickle_foreign_memory_extension& table_ = *table_of(device_.backend());
};

namespace {

class foreign_destination final : public final_destination {
 public:
  explicit foreign_destination(std::shared_ptr<const foreign_memory> object) : object_(std::move(object)) {}
  void write(const void* contents) override { object_->write(contents); }

 private:
  std::shared_ptr<const foreign_memory> object_;
};

}  // namespace

foreign_shape shape_of_foreign(backend which, std::uintptr_t native, const context& owner, int dimensions) {
  check_backend(which, owner.get_backend());
  const executor& device = state_access::of(owner)->first_executor();
  const auto* const table = table_of(device.backend());
  if (table == nullptr)
    fail(errc::feature_not_supported, "the {} backend has no memory objects: use its pointers in kernels directly",
         device.backend().name());
  sickle_foreign_memory_info info{};
  info.size = sizeof info;
  device.backend().check(table->describe(device.context(), native, &info), "adopt a native memory object");
  const auto noun = [](int count) { return count == 0 ? "a buffer" : text("a {}-dimensional image", count); };
  if (static_cast<int>(info.image_dimensions) != dimensions)
    fail(errc::invalid, "the native memory object is {}, not {}", noun(static_cast<int>(info.image_dimensions)),
         noun(dimensions));
  return {info.byte_size,
          static_cast<image_format>(info.image_format),
          {info.image_extent[0], info.image_extent[1], info.image_extent[2]}};
}

void mirror_foreign(const buffer_base& copy, std::uintptr_t native, const context& owner, const event& available,
                    bool writes_back) {
  buffer_state& state = *state_access::of(copy);
  const auto object = std::make_shared<foreign_memory>(state_access::of(owner)->first_executor(), native);
  object->is_writable = writes_back;
  state.foreign = object;
  queue{owner, owner.get_devices().front()}.submit([&](handler& group) {
    group.depends_on(available);
    void* const contents =
        require(group, request_access(copy, access_writes | access_discards | access_on_host), state.size);
    group.host_task([object, contents] { object->read(contents); });
  });
  if (writes_back) state.set_destination(std::make_unique<foreign_destination>(object));
}

std::uintptr_t native_handle(backend expected, const buffer_base& object) {
  buffer_state& state = state_access::of(object)->root();
  if (!state.foreign) {
    if (expected == backend::opencl) return 0;
    fail(errc::feature_not_supported,
         "a buffer has an address only in a host task: use interop_handle::get_native_mem");
  }
  check_backend(expected, state.foreign->owner());
  if (state.foreign->is_writable)
    state.foreign->write(state.access_from_host({0, state.size, memory_id::host, false, false}).get());
  return state.foreign->retained();
}

}  // namespace detail

std::uintptr_t interop_handle::native_memory(backend expected, const void* address, std::size_t bytes) const {
  const detail::executor& device = *state_->device;
  detail::check_backend(expected, device.backend().id());
  const auto* const table = detail::table_of(device.backend());
  if (table == nullptr || bytes == 0) return reinterpret_cast<std::uintptr_t>(address);

  static std::mutex mutex;  // The task may have handed this to several threads.
  const std::scoped_lock lock{mutex};
  auto& lent = std::get<detail::host_task_action>(state_->action).lent;
  // Two objects over the same memory might each keep a copy of it.
  for (const detail::lent_memory& each : lent)
    if (each.address == address && each.bytes == bytes) return reinterpret_cast<std::uintptr_t>(each.object.get());

  std::uintptr_t native = 0;
  device.backend().check(table->wrap(device.context(), const_cast<void*>(address), bytes, &native),
                         "give a native memory object");
  const auto unwrap = [&device, table, native](void* /*object*/) {
    if (table->unwrap(device.context(), native) != SICKLE_OK)
      detail::log_error(
          detail::text("a host task's writes to a buffer may be lost: {}", device.backend().last_error()));
  };
  lent.push_back({address, bytes, {reinterpret_cast<void*>(native), unwrap}});
  return native;
}

}  // namespace sycl
