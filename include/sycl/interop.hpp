// The vendor's own handles behind SYCL objects: get_native, make_*, and the interop_handle of host tasks.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/context.hpp>
#include <sycl/event.hpp>

// The vendors' handle types, so that no vendor header is needed.
struct CUctx_st;
struct CUevent_st;
struct CUstream_st;
struct ihipEvent_t;
struct ihipStream_t;
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_platform_id;
struct _ze_command_list_handle_t;
struct _ze_context_handle_t;
struct _ze_device_handle_t;
struct _ze_driver_handle_t;
struct _ze_event_handle_t;

namespace sycl {
namespace detail {

template <typename Platform, typename Device, typename Context, typename Queue, typename Event, typename Memory>
struct native_types {
  static Platform native_of(const platform*);
  static Device native_of(const device*);
  static Context native_of(const context*);
  static Queue native_of(const queue*);
  static Event native_of(const event*);
  static Memory native_of(const void*);

  template <typename T>
  using input_type = decltype(native_of(static_cast<const T*>(nullptr)));
  template <typename T>
  using return_type = input_type<T>;
};

SICKLE_API std::uintptr_t native_handle(backend expected, const platform& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const device& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const context& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const queue& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const event& object);

SICKLE_API platform adopt_platform(backend which, std::uintptr_t native);
SICKLE_API device adopt_device(backend which, std::uintptr_t native);
SICKLE_API context adopt_context(backend which, std::uintptr_t native, const async_handler& handler);
SICKLE_API event adopt_event(backend which, std::uintptr_t native, const context& owner);

template <typename Native>
Native native_as(std::uintptr_t handle) {
  if constexpr (std::is_class_v<Native>) {
    return handle == 0 ? Native{} : Native{native_as<typename Native::value_type>(handle)};
  } else {
    return (Native)handle;
  }
}

}  // namespace detail

/// A plugin's author may specialize this to give its handles their types.
template <backend Backend>
struct backend_traits
    : detail::native_types<std::uintptr_t, std::uintptr_t, std::uintptr_t, std::uintptr_t, std::uintptr_t, void*> {};
template <>
struct backend_traits<backend::cuda>
    : detail::native_types<std::uintptr_t, int, CUctx_st*, CUstream_st*, CUevent_st*, unsigned long long> {};
template <>
struct backend_traits<backend::hip>
    : detail::native_types<std::uintptr_t, int, int, ihipStream_t*, ihipEvent_t*, void*> {};
template <>
struct backend_traits<backend::opencl>
    : detail::native_types<_cl_platform_id*, _cl_device_id*, _cl_context*, _cl_command_queue*, _cl_event*, void*> {
  template <typename T>
  using return_type = std::conditional_t<std::is_same_v<T, event>, std::vector<_cl_event*>, input_type<T>>;
};
template <>
struct backend_traits<backend::level_zero>
    : detail::native_types<_ze_driver_handle_t*, _ze_device_handle_t*, _ze_context_handle_t*,
                           _ze_command_list_handle_t*, _ze_event_handle_t*, void*> {};

template <backend Backend, typename T>
using backend_input_t = typename backend_traits<Backend>::template input_type<T>;
template <backend Backend, typename T>
using backend_return_t = typename backend_traits<Backend>::template return_type<T>;

template <backend Backend, typename T>
backend_return_t<Backend, T> get_native(const T& object) {
  return detail::native_as<backend_return_t<Backend, T>>(detail::native_handle(Backend, object));
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform>& native) {
  return detail::adopt_platform(Backend, (std::uintptr_t)native);
}
template <backend Backend>
device make_device(const backend_input_t<Backend, device>& native) {
  return detail::adopt_device(Backend, (std::uintptr_t)native);
}
template <backend Backend>
context make_context(const backend_input_t<Backend, context>& native, const async_handler& handler = {}) {
  return detail::adopt_context(Backend, (std::uintptr_t)native, handler);
}
template <backend Backend>
event make_event(const backend_input_t<Backend, event>& native, const context& owner) {
  return detail::adopt_event(Backend, (std::uintptr_t)native, owner);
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
