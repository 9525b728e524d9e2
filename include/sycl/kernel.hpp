// sycl::kernel: one kernel of an executable bundle, and what can be asked about it.
#pragma once

#include <sycl/context.hpp>
#include <sycl/kernel_id.hpp>

namespace sycl {

enum class bundle_state { input, object, executable };

template <bundle_state State>
class kernel_bundle;

namespace detail {
struct bundle_contents;
struct kernel_state;
}  // namespace detail

class SICKLE_API kernel : public detail::handle<kernel, std::shared_ptr<const detail::kernel_state>> {
 public:
  kernel() = delete;

  backend get_backend() const noexcept;
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <typename Param>
  typename Param::return_type get_info() const;
  template <typename Param>
  typename Param::return_type get_info(const device& target) const;
  template <typename Param, typename... Arguments>
  typename Param::return_type ext_oneapi_get_info(const queue& target, const Arguments&... arguments) const {
    return Param::query(*this, target, arguments...);
  }

 private:
  friend detail::state_access;
  kernel(detail::state_access, const std::shared_ptr<const detail::kernel_state>& state) : handle(state) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::kernel> : sycl::detail::handle_hash {};
