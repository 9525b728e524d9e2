// The vendor's own handles behind SYCL objects: get_native, make_*, and the interop_handle of host tasks.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/context.hpp>
#include <sycl/event.hpp>
#include <sycl/kernel_bundle.hpp>

// The vendors' handle types, so that no vendor header is needed.
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUstream_st;
struct ihipEvent_t;
struct ihipStream_t;
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_mem;
struct _cl_platform_id;
struct _cl_program;
struct _cl_sampler;
struct _ze_command_list_handle_t;
struct _ze_context_handle_t;
struct _ze_device_handle_t;
struct _ze_driver_handle_t;
struct _ze_event_handle_t;
struct _ze_kernel_handle_t;
struct _ze_module_handle_t;

namespace sycl {
namespace detail {

template <typename Platform, typename Device, typename Context, typename Queue, typename Event, typename Memory,
          typename Kernel = std::uintptr_t, typename Program = std::uintptr_t>
struct native_types {
  static Platform native_of(const platform*);
  static Device native_of(const device*);
  static Context native_of(const context*);
  static Queue native_of(const queue*);
  static Event native_of(const event*);
  static Kernel native_of(const kernel*);
  static Program native_of(const bundle_base*);
  static Memory native_of(const void*);

  template <typename T>
  using input_type = decltype(native_of(static_cast<const T*>(nullptr)));
  template <typename T>
  using return_type = std::conditional_t<std::is_base_of_v<bundle_base, T>, std::vector<Program>, input_type<T>>;
};

SICKLE_API std::uintptr_t native_handle(backend expected, const platform& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const device& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const context& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const queue& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const event& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const kernel& object);
SICKLE_API std::vector<std::uintptr_t> native_handle(backend expected, const bundle_base& object);
SICKLE_API std::uintptr_t native_handle(backend expected, const buffer_base& object);

template <typename Derived, int Dimensions, typename AllocatorT>
class image_base;
template <typename Derived, int Dimensions, typename AllocatorT>
std::uintptr_t native_handle(backend expected, const image_base<Derived, Dimensions, AllocatorT>& object) {
  return native_handle(expected, state_access::of(object));
}

SICKLE_API platform adopt_platform(backend which, std::uintptr_t native);
SICKLE_API device adopt_device(backend which, std::uintptr_t native);
SICKLE_API context adopt_context(backend which, std::uintptr_t native, const async_handler& handler);
SICKLE_API event adopt_event(backend which, std::uintptr_t native, const context& owner);
SICKLE_API event adopt_events(backend which, const std::vector<std::uintptr_t>& natives, const context& owner);
SICKLE_API kernel adopt_kernel(backend which, std::uintptr_t native, const context& owner);
SICKLE_API bundle_base adopt_program(backend which, std::uintptr_t native, const context& owner, bundle_state state);

template <typename Native>
std::vector<std::uintptr_t> as_numbers(const std::vector<Native>& natives) {
  std::vector<std::uintptr_t> numbers;
  numbers.reserve(natives.size());
  for (const Native& each : natives) numbers.push_back((std::uintptr_t)each);
  return numbers;
}

template <typename Native>
Native native_as(std::uintptr_t handle) {
  if constexpr (std::is_class_v<Native>) {
    return handle == 0 ? Native{} : Native{native_as<typename Native::value_type>(handle)};
  } else {
    return (Native)handle;
  }
}

template <typename Natives, typename Handle>
Natives native_as(const std::vector<Handle>& handles) {
  Natives natives;
  natives.reserve(handles.size());
  for (const Handle handle : handles) natives.push_back(native_as<typename Natives::value_type>(handle));
  return natives;
}

}  // namespace detail

/// A plugin's author may specialize this to give its handles their types.
template <backend Backend>
struct backend_traits
    : detail::native_types<std::uintptr_t, std::uintptr_t, std::uintptr_t, std::uintptr_t, std::uintptr_t, void*> {};
template <>
struct backend_traits<backend::cuda>
    : detail::native_types<std::uintptr_t, int, CUctx_st*, CUstream_st*, CUevent_st*, unsigned long long, CUfunc_st*> {
};
template <>
struct backend_traits<backend::hip>
    : detail::native_types<std::uintptr_t, int, int, ihipStream_t*, ihipEvent_t*, void*> {};
template <>
struct backend_traits<backend::opencl>
    : detail::native_types<_cl_platform_id*, _cl_device_id*, _cl_context*, _cl_command_queue*, std::vector<_cl_event*>,
                           _cl_mem*, _cl_kernel*, _cl_program*> {
  template <typename T>
  using return_type =
      std::conditional_t<std::is_same_v<input_type<T>, _cl_mem*>, std::vector<_cl_mem*>, native_types::return_type<T>>;
};
template <>
struct backend_traits<backend::level_zero>
    : detail::native_types<_ze_driver_handle_t*, _ze_device_handle_t*, _ze_context_handle_t*,
                           _ze_command_list_handle_t*, _ze_event_handle_t*, void*, _ze_kernel_handle_t*,
                           _ze_module_handle_t*> {};

/// Any backend may turn up as a plugin when the program runs.
template <backend Backend>
struct is_backend_active : std::true_type {};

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
  if constexpr (Backend == backend::opencl) {
    return detail::adopt_events(Backend, detail::as_numbers(native), owner);
  } else {
    return detail::adopt_event(Backend, (std::uintptr_t)native, owner);
  }
}
template <backend Backend, std::enable_if_t<Backend == backend::opencl, int> = 0>
event make_event(_cl_event* native, const context& owner) {
  return detail::adopt_event(Backend, (std::uintptr_t)native, owner);
}
template <backend Backend>
kernel make_kernel(const backend_input_t<Backend, kernel>& native, const context& owner) {
  return detail::adopt_kernel(Backend, (std::uintptr_t)native, owner);
}
template <backend Backend, bundle_state State>
kernel_bundle<State> make_kernel_bundle(const backend_input_t<Backend, kernel_bundle<State>>& native,
                                        const context& owner) {
  return detail::state_access::make<kernel_bundle<State>>(
      detail::adopt_program(Backend, (std::uintptr_t)native, owner, State));
}

class SICKLE_API interop_handle {
 public:
  interop_handle() = delete;

  backend get_backend() const noexcept;

  template <backend Backend, typename DataT, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder>
  backend_return_t<Backend, buffer<DataT, Dimensions>> get_native_mem(
      const accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>& source) const {
    const auto& window = detail::state_access::of(source);
    return detail::native_as<backend_return_t<Backend, buffer<DataT, Dimensions>>>(
        native_memory(Backend, window.array_start(), window.array_bytes()));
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

  std::uintptr_t native_memory(backend expected, const void* address, std::size_t bytes) const;
  std::uintptr_t native_queue(backend expected) const;
  std::uintptr_t native_device(backend expected) const;
  std::uintptr_t native_context(backend expected) const;

  const detail::command* state_;
};

}  // namespace sycl
