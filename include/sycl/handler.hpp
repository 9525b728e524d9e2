// sycl::handler: collects one command, with what it needs and what it waits for.
#pragma once

#include <new>

#include <sycl/accessor.hpp>
#include <sycl/detail/device_global_place.hpp>
#include <sycl/detail/graph_forward.hpp>
#include <sycl/detail/invoke.hpp>
#include <sycl/detail/kernel_record.hpp>
#include <sycl/detail/launch.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#include <sycl/interop.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/local_accessor.hpp>

namespace sycl {
namespace detail {

/// How to keep a closure whose type libsycl does not know.
struct closure_type {
  std::size_t size;
  std::size_t alignment;
  void (*construct)(void* storage, void* maker);
  void (*destroy)(void* closure);  ///< Null if that would do nothing.
};

/// A `Maker` returns the closure by value, which builds it in its storage.
template <typename Closure, typename Maker, typename = per_library>
inline constexpr closure_type closure_type_of{
    sizeof(Closure), alignof(Closure),
    [](void* storage, void* maker) { ::new (storage) Closure((*static_cast<Maker*>(maker))()); },
    std::is_trivially_destructible_v<Closure> ? nullptr
                                              : +[](void* closure) { static_cast<Closure*>(closure)->~Closure(); }};

/// Each program and library has one. It finishes the commands that need their code before dlclose unmaps it.
struct SICKLE_API unload_guard {
  ~unload_guard();
};
template <typename>
struct [[gnu::visibility("hidden")]] this_library {  // A class, as g++ ignores the visibility of a variable template.
  static inline const unload_guard guard [[gnu::init_priority(101)]]{};
};

/// One side of a copy: a box of bytes in a larger array. Axis 0 varies fastest, and counts bytes.
struct memory_box {
  const void* first;
  std::size_t extent[3];
  std::size_t pitch[2];
  bool in_buffer;
};

/// Turns `parallel_for(64, ...)` and `parallel_for({8, 8}, ...)` into ranges.
#define SICKLE_FOR_EACH_INDEX_SPACE(X) X(range<1>) X(range<2>) X(range<3>)

template <typename T, int Rank>
struct fill_box {
  T* first;
  range<Rank> array;
  T value;

  void operator()(id<Rank> index) const {
    __builtin_memcpy(static_cast<void*>(first + linearize(index, array)), &value, sizeof(T));
  }
};

template <typename Name>
inline constexpr bool is_own_kernel = false;
template <typename T, int Rank>
inline constexpr bool is_own_kernel<fill_box<T, Rank>> = true;

/// Its priority puts it ahead of the program's own constructors, which may look kernels up.
template <typename Name, typename Body, typename = per_library>
inline const kernel_registration registration_of
    [[gnu::init_priority(101)]]{record_of<Name, Body>, &name_tag<Name>,
#ifdef __SYCL_SINGLE_SOURCE__
                                "",
#else
                                signature_of<Name>(),
#endif
                                &file_tag, has_kernel_handler<decltype(Body::kernel)>};

/// Only a backend's own kernels can be launched as objects, with arguments by position.
SICKLE_API void launch_foreign(handler& group, const kernel& object, const launch_request& request,
                               const std::size_t (&offset)[3]);

template <typename Name, int Dimensions>
void invoke_parallel_for(handler& group, range<Dimensions> extent, const kernel& object) {
  launch_request request{};
  request.kind = launch_kind::range;
  request.dimensions = Dimensions;
  to_axes(request.global, extent);
  launch_foreign(group, object, request, {});
}
template <typename Name, int Dimensions>
void invoke_parallel_for(handler& group, nd_range<Dimensions> space, const kernel& object) {
  launch_request request{};
  request.kind = launch_kind::nd_range;
  request.dimensions = Dimensions;
  std::size_t offset[3];
  to_axes(request.global, space.get_global_range());
  to_axes(request.local, space.get_local_range());
  to_axes(offset, space.get_offset(), 0);
  launch_foreign(group, object, request, offset);
}

}  // namespace detail

#define SICKLE_ACCESSOR_PARAMETERS(p) \
  typename p##T, int p##Dimensions, access_mode p##Mode, target p##Target, access::placeholder p##Placeholder
#define SICKLE_ACCESSOR(p) accessor<p##T, p##Dimensions, p##Mode, p##Target, p##Placeholder>

class SICKLE_API handler {
 public:
  handler(const handler&) = delete;
  handler& operator=(const handler&) = delete;

  template <SICKLE_ACCESSOR_PARAMETERS(A)>
  void require(const SICKLE_ACCESSOR(A) & needed) {
    const auto& window = detail::state_access::of(needed);
    detail::require(*this, window.request, window.array_bytes());
  }
  void depends_on(const event& dependency);
  void depends_on(const std::vector<event>& dependencies);

  void use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle);
  template <auto& Id>
  void set_specialization_constant(detail::specialization_value<Id> value) {
    set_value(&Id, __builtin_addressof(value), sizeof value);
  }
  template <auto& Id>
  detail::specialization_value<Id> get_specialization_constant() {
    return detail::specialization_access::value_of(Id, find_value(&Id));
  }

  template <typename T>
  void set_arg(int index, T&& argument) {
    pass(index, argument);
  }
  template <typename... Ts>
  void set_args(Ts&&... arguments) {
    [[maybe_unused]] int index = 0;
    (pass(index++, arguments), ...);
  }
  void single_task(const kernel& object);

  template <typename Name = void, typename Kernel>
  void single_task(const Kernel& kernel) {
    forbid_local_memory();
    detail::invoke_single_task<Name>(*this, kernel);
  }

#define SICKLE_PARALLEL_FOR(Range)                                                      \
  template <typename Name = void, typename... Rest>                                     \
  void parallel_for(Range extent, Rest&&... rest) {                                     \
    detail::invoke_parallel_for<Name>(*this, extent, std::forward<Rest>(rest)...);      \
  }                                                                                     \
  template <typename Name = void, typename Kernel>                                      \
  void parallel_for(Range extent, id<Range::dimensions> offset, const Kernel& kernel) { \
    detail::invoke_parallel_for<Name>(*this, extent, offset, kernel);                   \
  }
  SICKLE_FOR_EACH_INDEX_SPACE(SICKLE_PARALLEL_FOR)
#undef SICKLE_PARALLEL_FOR
  template <typename Name = void, int Dimensions, typename... Rest>
  void parallel_for(nd_range<Dimensions> extent, Rest&&... rest) {
    detail::invoke_parallel_for<Name>(*this, extent, std::forward<Rest>(rest)...);
  }

  template <typename Name = void, typename Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, const Kernel& kernel) {
    detail::invoke_parallel_for_work_group<Name>(*this, groups, kernel);
  }
  template <typename Name = void, typename Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> size, const Kernel& kernel) {
    detail::invoke_parallel_for_work_group<Name>(*this, groups, size, kernel);
  }

  template <typename Task>
  void host_task(Task&& task) {
    using stored = std::decay_t<Task>;
    static_cast<void>(&detail::this_library<std::void_t<Task>>::guard);
    constexpr bool takes_handle = std::is_invocable_v<stored&, interop_handle>;
    // Accessors inside a container see the capture only if the task is copied.
    auto make = [&task, rebinds = prepare_host_task(takes_handle)]() -> stored {
      if constexpr (std::is_copy_constructible_v<stored>) {
        if (rebinds) return task;
      }
      static_cast<void>(rebinds);
      return std::forward<Task>(task);
    };
    set_host_task(detail::closure_type_of<stored, decltype(make)>, &make, [](void* closure, interop_handle handle) {
      if constexpr (takes_handle) {
        (*static_cast<stored*>(closure))(handle);
      } else {
        static_cast<void>(handle);
        (*static_cast<stored*>(closure))();
      }
    });
  }

  void memcpy(void* destination, const void* source, std::size_t bytes);
  template <typename T>
  void copy(const T* source, T* destination, std::size_t count) {
    this->memcpy(destination, source, count * sizeof(T));
  }
  void memset(void* destination, int value, std::size_t bytes) {
    fill(destination, static_cast<unsigned char>(value), bytes);
  }
  template <typename T>
  void fill(void* destination, const T& value, std::size_t count) {
    fill_elements(static_cast<T*>(destination), range<1>(count), range<1>(count), value);
  }
  void prefetch(const void* address, std::size_t bytes);
  void mem_advise(const void* address, std::size_t bytes, int advice);

  template <SICKLE_ACCESSOR_PARAMETERS(S), typename T>
  void copy(const SICKLE_ACCESSOR(S) & source, T* destination) {
    copy_box(box_of(destination, source.byte_size()), box_of(source));
  }
  template <typename T, SICKLE_ACCESSOR_PARAMETERS(D)>
  void copy(const T* source, const SICKLE_ACCESSOR(D) & destination) {
    copy_box(box_of(destination), box_of(source, destination.byte_size()));
  }
  template <SICKLE_ACCESSOR_PARAMETERS(S), typename T>
  void copy(const SICKLE_ACCESSOR(S) & source, const std::shared_ptr<T>& destination) {
    copy(source, destination.get());
    keep_alive(destination);
  }
  template <typename T, SICKLE_ACCESSOR_PARAMETERS(D)>
  void copy(const std::shared_ptr<T>& source, const SICKLE_ACCESSOR(D) & destination) {
    copy(source.get(), destination);
    keep_alive(source);
  }
  template <SICKLE_ACCESSOR_PARAMETERS(S), SICKLE_ACCESSOR_PARAMETERS(D)>
  void copy(const SICKLE_ACCESSOR(S) & source, const SICKLE_ACCESSOR(D) & destination) {
    copy_box(box_of(destination), box_of(source));
  }
  template <SICKLE_ACCESSOR_PARAMETERS(A)>
  void update_host(const SICKLE_ACCESSOR(A) & source) {
    require(source);
    update_host(detail::state_access::of(source).request);
  }
  template <SICKLE_ACCESSOR_PARAMETERS(D)>
  void fill(const SICKLE_ACCESSOR(D) & destination, const std::remove_const_t<DT>& value) {
    const auto window = bound_window(destination);
    fill_elements(window.first, window.extent, window.array, value);
  }

  void ext_oneapi_graph(const detail::executable_graph& graph);
  void ext_oneapi_barrier();
  void ext_oneapi_barrier(const std::vector<event>& awaited);

  template <typename Function>
  void ext_codeplay_enqueue_native_command(Function&& function) {
    host_task([function = std::forward<Function>(function)](interop_handle handle) mutable { function(handle); });
    make_task_native();
  }

  template <typename Name = void, typename Kernel, typename List, detail::if_properties<List> = 0>
  void single_task(List /*list*/, const Kernel& kernel) {
    single_task<Name>(detail::kernel_with<Kernel, List>{kernel});
  }

  template <typename T, typename Properties>
  void memcpy(SICKLE_DEVICE_GLOBAL& destination, const void* source, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    copy_box(box_of(destination.place(), bytes, offset), box_of(source, bytes));
  }
  template <typename T, typename Properties>
  void memcpy(void* destination, const SICKLE_DEVICE_GLOBAL& source, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    copy_box(box_of(destination, bytes), box_of(source.place(), bytes, offset));
  }
  template <typename T, typename Properties>
  void copy(const detail::global_element<T>* source, SICKLE_DEVICE_GLOBAL& destination,
            std::size_t count = sizeof(T) / sizeof(detail::global_element<T>), std::size_t first = 0) {
    this->memcpy(destination, source, count * sizeof *source, first * sizeof *source);
  }
  template <typename T, typename Properties>
  void copy(const SICKLE_DEVICE_GLOBAL& source, detail::global_element<T>* destination,
            std::size_t count = sizeof(T) / sizeof(detail::global_element<T>), std::size_t first = 0) {
    this->memcpy(destination, source, count * sizeof *destination, first * sizeof *destination);
  }

  /// Pitches and widths count bytes here, and elements in the two after it.
  void ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                           std::size_t source_pitch, std::size_t width, std::size_t height);
  template <typename T>
  void ext_oneapi_copy2d(const T* source, std::size_t source_pitch, T* destination, std::size_t destination_pitch,
                         std::size_t width, std::size_t height) {
    ext_oneapi_memcpy2d(destination, destination_pitch * sizeof(T), source, source_pitch * sizeof(T), width * sizeof(T),
                        height);
  }
  template <typename T>
  void ext_oneapi_fill2d(void* destination, std::size_t pitch, const T& value, std::size_t width, std::size_t height) {
    check_pitch(pitch, width);
    fill_elements(static_cast<T*>(destination), range<2>(height, width), range<2>(height, pitch), value);
  }
  template <typename Byte = unsigned char>
  void ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width, std::size_t height) {
    ext_oneapi_fill2d(destination, pitch, static_cast<Byte>(value), width, height);
  }

  /// For detail/invoke.hpp: makes `Body{parts...}` this group's kernel.
  template <typename Name, typename Body, typename... Parts>
  void set_kernel(const detail::launch_request& request, const Parts&... parts) {
    if constexpr (!detail::is_own_kernel<Name>) static_cast<void>(&detail::registration_of<Name, Body>);
    static_cast<void>(&detail::this_library<std::void_t<Body>>::guard);
    auto make = [&] { return Body{parts...}; };
    set_kernel(detail::record_of<Name, Body>, request, detail::closure_type_of<Body, decltype(make)>, &make);
  }

 private:
  friend detail::state_access;
  handler(detail::state_access, detail::command_group& group) : state_(&group) {}

  template <typename Accessor>
  auto bound_window(const Accessor& source) {
    auto window = detail::state_access::of(source);
    window.place(detail::require(*this, window.request, window.array_bytes()));
    return window;
  }

  template <typename T>
  void pass(int index, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>,
                  "set_arg takes an accessor to a buffer or to local memory, or a trivially copyable value");
    if constexpr (std::is_convertible_v<T, _cl_mem*> || std::is_convertible_v<T, _cl_sampler*> ||
                  !std::is_pointer_v<T>) {
      pass_bytes(index, __builtin_addressof(value), sizeof(T[1]));
    } else {
      pass_pointer(index, value);
    }
  }
  template <SICKLE_ACCESSOR_PARAMETERS(A)>
  void pass(int index, const SICKLE_ACCESSOR(A) & source) {
    if constexpr (ATarget == target::local) {
      pass_local(index, source.byte_size());
    } else {
      pass_pointer(index, bound_window(source).array_start());
    }
  }
  template <typename T, int Dimensions>
  void pass(int index, const local_accessor<T, Dimensions>& source) {
    pass_local(index, source.byte_size());
  }
  void pass_bytes(int index, const void* value, std::size_t size);
  void pass_pointer(int index, const void* pointer);
  void pass_local(int index, std::size_t bytes);

  static detail::memory_box box_of(const void* first, std::size_t bytes) {
    return {first, {bytes, 1, 1}, {bytes, bytes}, false};
  }
  template <typename Accessor>
  detail::memory_box box_of(const Accessor& source) {
    const auto window = bound_window(source);
    std::size_t extent[3], array[3];
    detail::to_axes(extent, window.extent);
    detail::to_axes(array, window.array);
    const std::size_t element = sizeof(*window.first), row = array[0] * element;
    return {window.first, {extent[0] * element, extent[1], extent[2]}, {row, row * array[1]}, true};
  }

  detail::memory_box box_of(const detail::device_global_place& variable, std::size_t bytes, std::size_t offset);
  static void check_pitch(std::size_t pitch, std::size_t width);
  /// Turns the group's host task into a command of a lane, if the backend has native queues.
  void make_task_native();

  /// Backends fill contiguous memory with small patterns. A kernel does the rest.
  template <typename T, int Rank>
  void fill_elements(T* first, const range<Rank>& extent, const range<Rank>& array, const T& value) {
    constexpr bool is_small = sizeof(T) <= 4 && sizeof(T) == alignof(T);
    if (is_small && (Rank == 1 || extent == array)) return fill_small(first, &value, sizeof(T), extent.size());
    if constexpr (!is_small || Rank > 1) parallel_for(extent, detail::fill_box<T, Rank>{first, array, value});
  }

  void set_kernel(detail::kernel_record& record, const detail::launch_request& request,
                  const detail::closure_type& type, void* maker);
  /// Returns whether the task's accessors may need new addresses.
  bool prepare_host_task(bool takes_handle);
  void set_host_task(const detail::closure_type& type, void* maker, void (*run)(void*, interop_handle));
  void copy_box(const detail::memory_box& destination, const detail::memory_box& source);
  void fill_small(void* first, const void* value, std::size_t size, std::size_t count);
  void update_host(const detail::access_request& request);
  void keep_alive(const std::shared_ptr<const void>& owner);
  void forbid_local_memory();
  void set_value(const void* id, const void* value, std::size_t size);
  const void* find_value(const void* id);

  detail::command_group* state_;
};

}  // namespace sycl
