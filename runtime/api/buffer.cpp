// sycl::buffer, and what accessors ask of it.
#include <sycl/host_accessor.hpp>

#include "runtime/api/unique_number.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/command_group.hpp"

namespace sycl::detail {
namespace {

std::shared_ptr<buffer_state> make_sub_buffer(const std::shared_ptr<buffer_state>& parent, const buffer_shape& whole,
                                              const std::size_t (&offset)[3], const buffer_shape& part) {
  if (&parent->root() != parent.get()) fail(errc::invalid, "a sub-buffer cannot be made from another sub-buffer");
  for (int axis = 0; axis < 3; ++axis) {
    if (part.extent[axis] > whole.extent[axis] || offset[axis] > whole.extent[axis] - part.extent[axis])
      fail(errc::invalid, "a sub-buffer's range and offset reach past the end of its parent");
    for (int faster = 0; faster < axis && part.extent[axis] > 1; ++faster)
      if (part.extent[faster] != whole.extent[faster])
        fail(errc::invalid, "a sub-buffer must be contiguous in its parent; a ranged accessor need not be");
  }
  const std::size_t first = offset[0] + whole.extent[0] * (offset[1] + whole.extent[1] * offset[2]);
  return std::make_shared<buffer_state>(parent, first * whole.element_size, byte_size_of(part));
}

}  // namespace

buffer_base::buffer_base(const buffer_shape& shape, const host_data& data, host_allocator* allocator,
                         const property_list& properties)
    : state_(std::make_shared<buffer_state>(shape, data, std::unique_ptr<host_allocator>{allocator}, properties)) {}

buffer_base::buffer_base(const buffer_base& parent, const buffer_shape& whole, const std::size_t (&offset)[3],
                         const buffer_shape& part)
    : state_(make_sub_buffer(parent.state_, whole, offset, part)) {}

buffer_base::buffer_base(const buffer_base&) noexcept = default;
buffer_base::buffer_base(buffer_base&&) noexcept = default;
buffer_base::~buffer_base() { command_group::keep_if_required(state_); }

buffer_base& buffer_base::operator=(const buffer_base& other) noexcept { return *this = buffer_base{other}; }

buffer_base& buffer_base::operator=(buffer_base&& other) noexcept {
  command_group::keep_if_required(state_);
  state_ = std::move(other.state_);
  return *this;
}

void buffer_base::set_write_back(bool enabled) { state_->set_write_back(enabled); }
bool buffer_base::is_sub_buffer() const { return &state_->root() != state_.get(); }
std::size_t buffer_base::byte_size() const noexcept { return state_->size; }
const property_list& buffer_base::properties() const { return state_->properties; }

void* buffer_base::initial_contents() { return state_->initial_contents(); }

void buffer_base::set_destination(final_destination* destination) {
  state_->set_destination(std::unique_ptr<final_destination>{destination});
}

access_request request_access(const buffer_base& buffer, std::uint64_t flags) {
  buffer_state& state = *state_access::of(buffer);
  return {&state.root(), state.offset, unique_number() * access_flag_limit | flags};
}

std::shared_ptr<void> access_from_host(const buffer_base& buffer, const access_request& request) {
  buffer_state& state = *state_access::of(buffer);
  return state.access_from_host(access_of(request, state.size));
}

}  // namespace sycl::detail
