// The reference semantics that SYCL's runtime classes share: copies name one object, and compare and hash by it.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <sycl/backend.hpp>

namespace sycl {

class context;
class device;
class event;
class handler;
class kernel;
class platform;
class queue;

namespace detail {

class buffer_state;
class command;
class command_group;
class queue_handle;
struct context_state;
struct device_state;
struct platform_state;

/// Lets the library see inside its own classes.
struct state_access {
  template <typename Handle>
  static auto& of(const Handle& handle) {
    return handle.state_;
  }
  template <typename Handle, typename... Arguments>
  static Handle make(Arguments&&... arguments) {
    return Handle(state_access{}, std::forward<Arguments>(arguments)...);
  }
};

/// A vector of handles, from a vector of their states.
template <typename Handle, typename States>
std::vector<Handle> handles_of(const States& states) {
  std::vector<Handle> handles;
  handles.reserve(states.size());
  for (const auto& state : states) handles.push_back(state_access::make<Handle>(state));
  return handles;
}

template <typename Derived, typename Pointer>
class handle {
 public:
  /// A backend's descriptor has `return_type`, a constant `backend`, and a function `query` of the object.
  template <typename Param>
  typename Param::return_type get_backend_info() const {
    const auto& self = static_cast<const Derived&>(*this);
    check_backend(Param::backend, self.get_backend());
    return Param::query(self);
  }

  friend bool operator==(const Derived& lhs, const Derived& rhs) noexcept { return lhs.state_ == rhs.state_; }
  friend bool operator!=(const Derived& lhs, const Derived& rhs) noexcept { return !(lhs == rhs); }

 protected:
  friend state_access;
  explicit handle(Pointer state) noexcept : state_(std::move(state)) {}

  Pointer state_;
};

struct handle_hash {
  template <typename Handle>
  std::size_t operator()(const Handle& handle) const noexcept {
    const auto& state = state_access::of(handle);
    return std::hash<std::decay_t<decltype(state)>>{}(state);
  }
};

}  // namespace detail
}  // namespace sycl
