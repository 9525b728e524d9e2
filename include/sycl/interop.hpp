// The vendor's own handles behind SYCL objects: get_native, and the interop_handle of host tasks.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/backend.hpp>

// The vendors' handle types, so that no vendor header is needed.
struct CUctx_st;
struct CUstream_st;
struct ihipCtx_t;
struct ihipStream_t;
struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _ze_device_handle_t;
struct _ze_context_handle_t;
struct _ze_command_list_handle_t;

namespace sycl {
namespace detail {

template <typename Device, typename Context, typename Queue, typename Memory>
struct native_types {
  template <typename T>
  using return_type =
      std::conditional_t<std::is_same_v<T, device>, Device,
                         std::conditional_t<std::is_same_v<T, context>, Context,
                                            std::conditional_t<std::is_same_v<T, queue>, Queue, Memory>>>;
};

SICKLE_API std::uintptr_t native_handle(backend expected, const device& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const context& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const queue& object);

template <typename Native>
Native native_as(std::uintptr_t handle) {
  if constexpr (std::is_pointer_v<Native>) {
    return reinterpret_cast<Native>(handle);
  } else {
    return static_cast<Native>(handle);
  }
}

}  // namespace detail

/// A plugin's author may specialize this to give its handles their types.
template <backend Backend>
struct backend_traits : detail::native_types<std::uintptr_t, std::uintptr_t, std::uintptr_t, void*> {};
template <>
struct backend_traits<backend::cuda> : detail::native_types<int, CUctx_st*, CUstream_st*, unsigned long long> {};
template <>
struct backend_traits<backend::hip> : detail::native_types<int, ihipCtx_t*, ihipStream_t*, void*> {};
template <>
struct backend_traits<backend::opencl> : detail::native_types<_cl_device_id*, _cl_context*, _cl_command_queue*, void*> {
};
template <>
struct backend_traits<backend::level_zero>
    : detail::native_types<_ze_device_handle_t*, _ze_context_handle_t*, _ze_command_list_handle_t*, void*> {};

template <backend Backend, typename T>
using backend_return_t = typename backend_traits<Backend>::template return_type<T>;

/// The handle is borrowed from the SYCL object.
template <backend Backend, typename T>
backend_return_t<Backend, T> get_native(const T& object) {
  return detail::native_as<backend_return_t<Backend, T>>(detail::native_handle(Backend, object));
}

class SICKLE_API interop_handle {
 public:
  interop_handle() = delete;

  backend get_backend() const noexcept;

  template <backend Backend, typename DataT, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder>
  backend_return_t<Backend, buffer<DataT, Dimensions>> get_native_mem(
      const accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>& source) const {
    return detail::native_as<backend_return_t<Backend, buffer<DataT, Dimensions>>>(
        native_memory(Backend, detail::state_access::of(source).array_start()));
  }
  template <backend Backend>
  backend_return_t<Backend, queue> get_native_queue() const {
    return detail::native_as<backend_return_t<Backend, queue>>(native_queue(Backend));
  }
  template <backend Backend>
  backend_return_t<Backend, device> get_native_device() const {
    return detail::native_as<backend_return_t<Backend, device>>(native_device(Backend));
  }
  template <backend Backend>
  backend_return_t<Backend, context> get_native_context() const {
    return detail::native_as<backend_return_t<Backend, context>>(native_context(Backend));
  }

 private:
  friend detail::state_access;
  interop_handle(detail::state_access, const detail::command* task) : state_(task) {}

  std::uintptr_t native_memory(backend expected, const void* address) const;
  std::uintptr_t native_queue(backend expected) const;
  std::uintptr_t native_device(backend expected) const;
  std::uintptr_t native_context(backend expected) const;

  const detail::command* state_;
};

}  // namespace sycl
