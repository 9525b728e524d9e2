// What a sycl::buffer names: a window on some storage, and the rules for its destruction.
#pragma once

#include <mutex>

#include <sycl/detail/buffer_window.hpp>

#include "runtime/memory/buffer_storage.hpp"

namespace sycl::detail {

class foreign_memory;

/// Throws errc::memory_allocation if that overflows.
std::size_t byte_size_of(const buffer_shape& shape);
/// On the host, until the caller says otherwise.
buffer_access access_of(const access_request& request, std::size_t bytes);

class buffer_state : public std::enable_shared_from_this<buffer_state> {
 public:
  buffer_state(const buffer_shape& shape, const host_data& data, std::unique_ptr<host_allocator> allocator,
               const property_list& properties);
  /// A sub-buffer.
  buffer_state(const std::shared_ptr<buffer_state>& parent, std::size_t offset, std::size_t size);
  buffer_state(const buffer_state&) = delete;
  buffer_state& operator=(const buffer_state&) = delete;
  ~buffer_state();

  buffer_state& root() { return parent_ ? *parent_ : *this; }
  buffer_storage& storage() const { return *storage_; }
  /// What guards the program's data, if it has lent some with the use_mutex property.
  std::mutex* mutex() const { return mutex_; }

  void set_write_back(bool enabled);
  void set_destination(std::unique_ptr<final_destination> destination);
  /// A new buffer's host memory, for its maker to fill.
  void* initial_contents() { return access_from_host({0, size, memory_id::host, true, true}).get(); }
  /// Waits for the access. The result points to the window's first byte, and holds the access and the buffer.
  std::shared_ptr<void> access_from_host(const buffer_access& access);

  const std::size_t offset = 0;
  const std::size_t size;
  const property_list properties;
  std::shared_ptr<const foreign_memory> foreign;  ///< What make_buffer was given.

 private:
  bool writes_to_origin() const { return origin_ != nullptr && write_back_ && !is_redirected_; }
  bool writes_to_destination() const { return destination_ && write_back_; }
  void update_storage();
  void write_back();
  void report_lost_write_back(const std::string& reason) const;
  void abandon();

  const std::shared_ptr<buffer_state> parent_;
  std::shared_ptr<buffer_storage> storage_;
  void* const origin_ = nullptr;  ///< The program's data, if it may be written.
  std::mutex* const mutex_ = nullptr;
  std::unique_ptr<final_destination> destination_;
  bool is_redirected_ = false;
  bool write_back_ = true;
};

}  // namespace sycl::detail
