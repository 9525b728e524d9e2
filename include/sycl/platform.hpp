// sycl::platform: the devices of one driver.
#pragma once

#include <sycl/device.hpp>

namespace sycl {

class SICKLE_API platform : public detail::handle<platform, const detail::platform_state*> {
 public:
  platform();
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit platform(const Selector& selector) : platform(device{selector}.get_platform()) {}

  backend get_backend() const noexcept;
  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const;
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  template <typename Param>
  typename Param::return_type get_info() const;

  static std::vector<platform> get_platforms();

 private:
  friend detail::state_access;
  platform(detail::state_access, const detail::platform_state* state) : handle(state) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::platform> : sycl::detail::handle_hash {};
