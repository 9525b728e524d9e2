// sycl::context: devices of one platform that share USM allocations and an asynchronous handler.
#pragma once

#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

namespace sycl {

class SICKLE_API context : public detail::handle<context, std::shared_ptr<detail::context_state>>,
                           public detail::property_queries<context> {
 public:
  explicit context(const property_list& properties = {});
  explicit context(const async_handler& handler, const property_list& properties = {});
  explicit context(const device& member, const property_list& properties = {});
  explicit context(const device& member, const async_handler& handler, const property_list& properties = {});
  explicit context(const platform& members, const property_list& properties = {});
  explicit context(const platform& members, const async_handler& handler, const property_list& properties = {});
  explicit context(const std::vector<device>& members, const property_list& properties = {});
  explicit context(const std::vector<device>& members, const async_handler& handler,
                   const property_list& properties = {});

  backend get_backend() const noexcept;
  platform get_platform() const;
  std::vector<device> get_devices() const;

  template <typename Param>
  typename Param::return_type get_info() const;

 private:
  friend detail::state_access;
  friend property_queries;
  context(detail::state_access, const std::shared_ptr<detail::context_state>& state) : handle(state) {}
  const property_list& properties() const;
};

}  // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::handle_hash {};
