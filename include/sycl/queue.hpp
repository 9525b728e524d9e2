// sycl::queue: submits commands to one device.
#pragma once

#include <initializer_list>

#include <sycl/context.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/handler.hpp>

namespace sycl {

namespace property::queue {
struct in_order : detail::property_tag<detail::property_id::in_order> {};
struct enable_profiling : detail::property_tag<detail::property_id::enable_profiling> {};
}  // namespace property::queue

namespace detail {

/// The events that a queue shortcut waits for: none, one, a vector or a braced list. Borrowed for the call.
class SICKLE_API event_span {
 public:
  event_span() = default;
  event_span(const event& only) : first_(&only), count_(1) {}
  event_span(const std::vector<event>& events);
  event_span(const std::initializer_list<event>& events) : first_(std::data(events)), count_(events.size()) {}

  const event* begin() const { return first_; }
  const event* end() const { return first_ + count_; }

 private:
  const event* first_ = nullptr;
  std::size_t count_ = 0;
};

template <typename T>
using unless_events = std::enable_if_t<!std::is_convertible_v<const T&, event_span>, int>;

}  // namespace detail

class SICKLE_API queue : public detail::handle<queue, std::shared_ptr<detail::queue_handle>>,
                         public detail::property_queries<queue> {
 public:
  explicit queue(const property_list& properties = {});
  explicit queue(const async_handler& handler, const property_list& properties = {});
  explicit queue(const device& target, const property_list& properties = {});
  explicit queue(const device& target, const async_handler& handler, const property_list& properties = {});
  explicit queue(const context& owner, const device& target, const property_list& properties = {});
  explicit queue(const context& owner, const device& target, const async_handler& handler,
                 const property_list& properties = {});

  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector& selector, const property_list& properties = {})
      : queue(device{selector}, properties) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector& selector, const async_handler& handler, const property_list& properties = {})
      : queue(device{selector}, handler, properties) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const context& owner, const Selector& selector, const property_list& properties = {})
      : queue(owner, device{selector}, properties) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const context& owner, const Selector& selector, const async_handler& handler,
                 const property_list& properties = {})
      : queue(owner, device{selector}, handler, properties) {}

  backend get_backend() const noexcept;
  context get_context() const;
  device get_device() const;
  bool is_in_order() const { return has_property<property::queue::in_order>(); }

  template <typename Param>
  typename Param::return_type get_info() const;

  template <typename Function>
  event submit(Function function) {
    return submit_after({}, function);
  }
  template <typename Function>
  event submit(Function function, const queue& secondary) {
    try {
      return submit_after({}, function);
    } catch (const exception&) {
      return secondary.submit_after({}, function);
    }
  }

  void wait() const;
  void wait_and_throw() const;
  void throw_asynchronous() const;
  bool khr_empty() const;
  /// Submitted commands always make progress by themselves.
  void khr_flush() const {}

  template <typename Name = void, typename Kernel>
  event single_task(const Kernel& kernel) {
    return single_task<Name>({}, kernel);
  }
  template <typename Name = void, typename Kernel>
  event single_task(detail::event_span after, const Kernel& kernel) {
    return submit_after(after, [&](handler& group) { group.single_task<Name>(kernel); });
  }

#define SICKLE_PARALLEL_FOR(Range, ...)                                                                               \
  template <typename Name = void, __VA_ARGS__ typename... Rest>                                                       \
  event parallel_for(Range extent, detail::event_span after, Rest&&... rest) {                                        \
    return submit_after(after,                                                                                        \
                        [&](handler& group) { group.parallel_for<Name>(extent, std::forward<Rest>(rest)...); });      \
  }                                                                                                                   \
  template <typename Name = void, __VA_ARGS__ typename First, typename... Rest, detail::unless_events<First> = 0>     \
  event parallel_for(Range extent, First&& first, Rest&&... rest) {                                                   \
    return parallel_for<Name>(extent, detail::event_span{}, std::forward<First>(first), std::forward<Rest>(rest)...); \
  }
#define SICKLE_PARALLEL_FOR_RANGE(Range) SICKLE_PARALLEL_FOR(Range, )
  SICKLE_FOR_EACH_INDEX_SPACE(SICKLE_PARALLEL_FOR_RANGE)
  SICKLE_PARALLEL_FOR(nd_range<Dimensions>, int Dimensions, )
#undef SICKLE_PARALLEL_FOR_RANGE
#undef SICKLE_PARALLEL_FOR

  event memcpy(void* destination, const void* source, std::size_t bytes, detail::event_span after = {});
  event memset(void* destination, int value, std::size_t bytes, detail::event_span after = {});
  event prefetch(const void* address, std::size_t bytes, detail::event_span after = {});
  event mem_advise(const void* address, std::size_t bytes, int advice, detail::event_span after = {});
  template <typename T>
  event copy(const T* source, T* destination, std::size_t count, detail::event_span after = {}) {
    return this->memcpy(destination, source, count * sizeof(T), after);
  }
  template <typename T>
  event fill(void* destination, const T& value, std::size_t count, detail::event_span after = {}) {
    return submit_after(after, [&](handler& group) { group.fill(destination, value, count); });
  }

  /// Either side, or both, is a placeholder accessor.
  template <typename Source, typename Destination>
  event copy(const Source& source, Destination&& destination) {
    return submit_after({}, [&](handler& group) { group.copy(source, destination); });
  }
  template <SICKLE_ACCESSOR_PARAMETERS(D)>
  event fill(const SICKLE_ACCESSOR(D) & destination, const std::remove_const_t<DT>& value) {
    return submit_after({}, [&](handler& group) { group.fill(destination, value); });
  }
  template <SICKLE_ACCESSOR_PARAMETERS(A)>
  event update_host(const SICKLE_ACCESSOR(A) & source) {
    return submit_after({}, [&](handler& group) { group.update_host(source); });
  }

  bool ext_oneapi_empty() const { return khr_empty(); }
  ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  detail::modifiable_graph ext_oneapi_get_graph() const;
  event ext_oneapi_graph(const detail::executable_graph& graph, detail::event_span after = {});
  event ext_oneapi_submit_barrier();
  event ext_oneapi_submit_barrier(const std::vector<event>& awaited);

  template <typename Name = void, typename Kernel, typename List, detail::if_properties<List> = 0>
  event single_task(List list, const Kernel& kernel) {
    return submit_after({}, [&](handler& group) { group.single_task<Name>(list, kernel); });
  }

  template <typename T, typename Properties>
  event memcpy(SICKLE_DEVICE_GLOBAL& destination, const void* source, std::size_t bytes = sizeof(T),
               std::size_t offset = 0, detail::event_span after = {}) {
    return submit_after(after, [&](handler& group) { group.memcpy(destination, source, bytes, offset); });
  }
  template <typename T, typename Properties>
  event memcpy(void* destination, const SICKLE_DEVICE_GLOBAL& source, std::size_t bytes = sizeof(T),
               std::size_t offset = 0, detail::event_span after = {}) {
    return submit_after(after, [&](handler& group) { group.memcpy(destination, source, bytes, offset); });
  }
  template <typename T, typename Properties>
  event copy(const detail::global_element<T>* source, SICKLE_DEVICE_GLOBAL& destination, std::size_t count,
             std::size_t first = 0, detail::event_span after = {}) {
    return submit_after(after, [&](handler& group) { group.copy(source, destination, count, first); });
  }
  template <typename T, typename Properties>
  event copy(const SICKLE_DEVICE_GLOBAL& source, detail::global_element<T>* destination, std::size_t count,
             std::size_t first = 0, detail::event_span after = {}) {
    return submit_after(after, [&](handler& group) { group.copy(source, destination, count, first); });
  }

  event ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                            std::size_t source_pitch, std::size_t width, std::size_t height,
                            detail::event_span after = {});
  template <typename T>
  event ext_oneapi_copy2d(const T* source, std::size_t source_pitch, T* destination, std::size_t destination_pitch,
                          std::size_t width, std::size_t height, detail::event_span after = {}) {
    return submit_after(after, [&](handler& group) {
      group.ext_oneapi_copy2d(source, source_pitch, destination, destination_pitch, width, height);
    });
  }
  template <typename T>
  event ext_oneapi_fill2d(void* destination, std::size_t pitch, const T& value, std::size_t width, std::size_t height,
                          detail::event_span after = {}) {
    return submit_after(after,
                        [&](handler& group) { group.ext_oneapi_fill2d(destination, pitch, value, width, height); });
  }
  template <typename Byte = unsigned char>
  event ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width, std::size_t height,
                            detail::event_span after = {}) {
    return ext_oneapi_fill2d(destination, pitch, static_cast<Byte>(value), width, height, after);
  }

 private:
  friend detail::state_access;
  friend property_queries;
  queue(detail::state_access, const std::shared_ptr<detail::queue_handle>& state) : handle(state) {}

  template <typename Function>
  event submit_after(detail::event_span after, Function&& function) const {
    auto* address = &function;
    return submit_erased(
        after, [](void* erased, handler& group) { (**static_cast<decltype(address)*>(erased))(group); }, &address);
  }
  event submit_erased(detail::event_span after, void (*call)(void*, handler&), void* function) const;
  const property_list& properties() const;
};

namespace detail {
SICKLE_API queue adopt_queue(backend which, std::uintptr_t native, const context& owner, const async_handler& handler);
}

template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& native, const context& owner,
                 const async_handler& handler = {}) {
  return detail::adopt_queue(Backend, (std::uintptr_t)native, owner, handler);
}

template <>
struct is_property_of<property::queue::in_order, queue> : std::true_type {};
template <>
struct is_property_of<property::queue::enable_profiling, queue> : std::true_type {};

}  // namespace sycl

template <>
struct std::hash<sycl::queue> : sycl::detail::handle_hash {};
