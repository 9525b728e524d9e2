#include "runtime/memory/buffer_state.hpp"

#include <cstring>

#include <sycl/buffer.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/scheduler/shutdown.hpp"

namespace sycl::detail {

std::size_t byte_size_of(const buffer_shape& shape) {
  std::size_t size = shape.element_size;
  for (const std::size_t extent : shape.extent)
    if (__builtin_mul_overflow(size, extent, &size))
      fail(errc::memory_allocation, "a range of {} x {} x {} elements of {} bytes is more than any memory holds",
           shape.extent[2], shape.extent[1], shape.extent[0], shape.element_size);
  return size;
}

buffer_access access_of(const access_request& request, std::size_t bytes) {
  return {request.byte_offset, request.byte_offset + bytes, memory_id::host, (request.identity & access_writes) != 0,
          (request.identity & access_discards) != 0};
}

buffer_state::buffer_state(const buffer_shape& shape, const host_data& data, std::unique_ptr<host_allocator> allocator,
                           const property_list& properties)
    : size(byte_size_of(shape)),
      properties(properties),
      storage_(std::make_shared<buffer_storage>(size, shape.element_alignment, data, std::move(allocator))),
      origin_(data.usable_in_place ? const_cast<void*>(data.address) : nullptr),
      mutex_(origin_ != nullptr && size != 0 && properties.has_property<property::buffer::use_mutex>()
                 ? properties.get_property<property::buffer::use_mutex>().get_mutex_ptr()
                 : nullptr) {
  if (mutex_ != nullptr) storage_->host_address();  // Settles that the program's data is the host's copy.
  storage_->set_owed(writes_to_origin());
}

buffer_state::buffer_state(const std::shared_ptr<buffer_state>& parent, std::size_t offset, std::size_t size)
    : offset(offset), size(size), properties(parent->properties), parent_(parent), storage_(parent->storage_) {}

buffer_state::~buffer_state() {
  if (is_raised(alert::forked)) {
    abandon();
    return;
  }
  const observed_call call{call_kind::destroy_buffer, parent_ ? nullptr : storage_.get(),
                           storage_->borrows_from_program() ? size : 0};
  const bool owes_data =
      (writes_to_origin() || writes_to_destination()) && (storage_->was_written() || mutex_ != nullptr) && size != 0;
  if (owes_data || (!parent_ && storage_->borrows_from_program())) {
    finish_ending_host_task();
    if ((is_raised(alert::exiting) || own_host_task() != nullptr) && !can_wait_in_destructor(storage_->users())) {
      if (owes_data) log_error("a buffer was not written back at exit: its commands wait for a live host accessor");
      abandon();
      return;
    }
  }
  try {
    if (owes_data) write_back();
  } catch (...) {
    report_lost_write_back(describe(std::current_exception()));
  }
  if (parent_) return;

  command_list<command_ref> users = storage_->close();
  if (storage_->borrows_from_program()) {
    for (const command_ref& user : users) wait_for(*user);
  } else if (!users.empty()) {
    run_after(std::move(users), [storage = std::move(storage_)] {});
  }
}

/// Keeps the storage for good.
void buffer_state::abandon() {
  storage_->set_owed(false);
  [[clang::no_destroy]] static std::atomic<void*> latest;
  struct kept {
    std::shared_ptr<buffer_storage> storage;
    void* earlier;
  };
  auto* const entry = new kept{storage_, nullptr};
  entry->earlier = latest.exchange(entry);
}

/// A destructor cannot throw, and the program may use its stale data before it next asks for errors. So both hear.
void buffer_state::report_lost_write_back(const std::string& reason) const {
  const std::string message = text("a buffer's contents were not written back: {}", reason);
  log_error(message);
  if (const queue_ref queue = storage_->last_queue())
    queue->report(std::make_exception_ptr(exception{make_error_code(errc::runtime), message}));
}

void buffer_state::write_back() {
  const command_ref holder = storage_->acquire_on_host({offset, offset + size, memory_id::host, false, false});
  const std::unique_ptr<command, void (*)(command*)> hold{holder.get(), [](command* held) { finish(*held); }};
  const char* const contents = storage_->host_address() + offset;
  if (writes_to_destination()) {
    std::unique_lock<std::mutex> lock;
    if (root().mutex_ != nullptr) lock = std::unique_lock{*root().mutex_};
    destination_->write(contents);
  } else if (contents != origin_) {
    std::memcpy(origin_, contents, size);
  }
}

void buffer_state::set_write_back(bool enabled) {
  write_back_ = enabled;
  update_storage();
}

void buffer_state::set_destination(std::unique_ptr<final_destination> destination) {
  destination_ = std::move(destination);
  is_redirected_ = true;
  update_storage();
}

void buffer_state::update_storage() {
  if (writes_to_origin() || writes_to_destination()) storage_->set_owed(true);
  // Data that is not written back is expected to stay as it is, so the host then works on a copy.
  if (!parent_)
    storage_->use_origin_in_place(writes_to_origin() || properties.has_property<property::buffer::use_host_ptr>());
}

std::shared_ptr<void> buffer_state::access_from_host(const buffer_access& access) {
  struct open_access {
    std::shared_ptr<buffer_state> buffer;
    command_ref holder;
    ~open_access() {
      if (holder && !is_raised(alert::forked)) finish(*holder);
    }
  };
  const auto opened = std::make_shared<open_access>();
  opened->buffer = shared_from_this();
  opened->holder = storage_->acquire_on_host(access);
  refuse_doubted_data(*opened->holder);
  return {opened, storage_->host_address() + offset};
}

}  // namespace sycl::detail
