// The part of sycl::buffer that does not depend on its element type.
#pragma once

#include <sycl/detail/launch.hpp>
#include <sycl/property_list.hpp>

namespace sycl::detail {

/// A user's allocator, bound to one buffer's size.
class SICKLE_API host_allocator {
 public:
  virtual ~host_allocator() = default;
  virtual void* allocate() = 0;
  virtual void deallocate(void* memory) = 0;
};

/// Where set_final_data sends a buffer's contents.
class SICKLE_API final_destination {
 public:
  virtual ~final_destination() = default;
  virtual void write(const void* contents) = 0;
};

/// The program's memory that a buffer starts from.
struct host_data {
  const void* address = nullptr;
  bool usable_in_place = false;  ///< It may be written, or the buffer never is.
  std::shared_ptr<const void> owner;
};

struct buffer_shape {
  std::size_t extent[3];
  std::size_t element_size;
  std::size_t element_alignment;
};

template <typename T, typename Index>
buffer_shape shape_of(const Index& extent, std::size_t unused = 1) {
  buffer_shape shape{{}, sizeof(T), alignof(T)};
  to_axes(shape.extent, extent, unused);
  return shape;
}

class SICKLE_API buffer_base : public property_queries<buffer_base> {
 public:
  void set_write_back(bool enabled = true);
  bool is_sub_buffer() const;
  std::size_t byte_size() const noexcept;
  std::size_t get_size() const { return byte_size(); }

 protected:
  friend state_access;
  friend property_queries;

  /// Owns `allocator`, which is null for the default one.
  buffer_base(const buffer_shape& shape, const host_data& data, host_allocator* allocator,
              const property_list& properties);
  buffer_base(const buffer_base& parent, const buffer_shape& whole, const std::size_t (&offset)[3],
              const buffer_shape& part);
  buffer_base(const buffer_base&) noexcept;
  buffer_base(buffer_base&&) noexcept;
  buffer_base& operator=(const buffer_base& other) noexcept;
  buffer_base& operator=(buffer_base&& other) noexcept;
  ~buffer_base();

  /// The new buffer's own host memory, for its constructor to fill.
  void* initial_contents();
  /// Owns `destination`, which may be null.
  void set_destination(final_destination* destination);
  const property_list& properties() const;

  std::shared_ptr<buffer_state> state_;
};

}  // namespace sycl::detail
