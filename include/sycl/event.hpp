// sycl::event: the progress of one command.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/info.hpp>

namespace sycl {

/// Counts its references inside the command, which is how the scheduler knows that the program can still wait for it.
class SICKLE_API event : public detail::handle<event, detail::command*> {
 public:
  event() noexcept;
  event(const event& other) noexcept;
  event(event&& other) noexcept : handle(std::exchange(other.state_, nullptr)) {}
  event& operator=(event other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~event();

  backend get_backend() const noexcept;
  std::vector<event> get_wait_list() const;
  void wait() const;
  void wait_and_throw() const;
  static void wait(const std::vector<event>& events);
  static void wait_and_throw(const std::vector<event>& events);

  template <typename Param>
  typename Param::return_type get_info() const;
  template <typename Param>
  typename Param::return_type get_profiling_info() const;

 private:
  friend detail::state_access;
  /// Takes over one reference.
  event(detail::state_access, detail::command* state) noexcept : handle(state) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::event> : sycl::detail::handle_hash {};
