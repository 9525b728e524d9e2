// sycl_ext_oneapi_enqueue_functions: commands as free functions, on a queue or a handler, that return no event.
#pragma once

#include <sycl/queue.hpp>

namespace sycl::ext::oneapi::experimental {

template <typename Range, typename Properties = empty_properties_t>
class launch_config {
 public:
  launch_config(Range space, Properties /*list*/ = {}) : space_(space) {}
  const Range& get_range() const noexcept { return space_; }

 private:
  Range space_;
};

template <typename Function>
event submit_with_event(queue target, Function&& function) {
  return target.submit([&](handler& group) { function(group); });
}
template <typename Function>
void submit(const queue& target, Function&& function) {
  experimental::submit_with_event(target, function);
}

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

template <typename Target>
using if_queue_or_handler =
    std::enable_if_t<std::is_same_v<std::decay_t<Target>, queue> || std::is_same_v<Target, handler&>>;

/// A queue is a handle, so a const one takes commands too.
template <typename Target>
Target& enqueuer(const Target& target) {
  return const_cast<Target&>(target);
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Name = void, typename Target, typename Kernel>
sycl::detail::if_queue_or_handler<Target> single_task(Target&& target, const Kernel& kernel) {
  sycl::detail::enqueuer(target).template single_task<Name>(kernel);
}

#define SICKLE_LAUNCH(name, Space)                                                                                     \
  template <typename Name = void, typename Target, int Dimensions, typename Kernel, typename... Reductions>            \
  sycl::detail::if_queue_or_handler<Target> name(Target&& target, Space<Dimensions> space, const Kernel& kernel,       \
                                                 const Reductions&... reductions) {                                    \
    sycl::detail::enqueuer(target).template parallel_for<Name>(space, reductions..., kernel);                          \
  }                                                                                                                    \
  template <typename Name = void, typename Target, int Dimensions, typename Properties, typename Kernel,               \
            typename... Reductions>                                                                                    \
  sycl::detail::if_queue_or_handler<Target> name(Target&& target, launch_config<Space<Dimensions>, Properties> config, \
                                                 const Kernel& kernel, const Reductions&... reductions) {              \
    sycl::detail::enqueuer(target).template parallel_for<Name>(config.get_range(), Properties{}, reductions...,        \
                                                               kernel);                                                \
  }
SICKLE_LAUNCH(parallel_for, range)
SICKLE_LAUNCH(nd_launch, nd_range)
#undef SICKLE_LAUNCH

#define SICKLE_ENQUEUE(name)                                                                  \
  template <typename Target, typename... Arguments>                                           \
  sycl::detail::if_queue_or_handler<Target> name(Target&& target, Arguments&&... arguments) { \
    sycl::detail::enqueuer(target).name(arguments...);                                        \
  }
SICKLE_ENQUEUE(memcpy)
SICKLE_ENQUEUE(copy)
SICKLE_ENQUEUE(memset)
SICKLE_ENQUEUE(fill)
SICKLE_ENQUEUE(prefetch)
SICKLE_ENQUEUE(mem_advise)
#undef SICKLE_ENQUEUE

inline void barrier(handler& group) { group.ext_oneapi_barrier(); }
inline void barrier(queue target) { target.ext_oneapi_submit_barrier(); }
inline void partial_barrier(handler& group, const std::vector<event>& events) { group.ext_oneapi_barrier(events); }
inline void partial_barrier(queue target, const std::vector<event>& events) {
  target.ext_oneapi_submit_barrier(events);
}

}  // namespace sycl::ext::oneapi::experimental
