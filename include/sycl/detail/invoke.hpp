// Wraps a user's kernel in the body that each work-item runs, and says how to launch it.
// Every invoke_* function ends in one sink.set_kernel<Name, Body>(request, members of Body...).
#pragma once

#include <utility>

#include <sycl/detail/launch.hpp>
#include <sycl/detail/range_walk.hpp>
#include <sycl/detail/reduction_finish.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/specialization_id.hpp>

namespace sycl::detail {

template <typename Name, typename Kernel>
using kernel_name = std::conditional_t<std::is_void_v<Name>, Kernel, Name>;

template <int Dimensions>
constexpr launch_request request_for(const range<Dimensions>& extent, std::size_t scratch_per_group = 0) {
  const launch_kind kind = scratch_per_group == 0 ? launch_kind::range : launch_kind::strided_range;
  launch_request request{kind, Dimensions, {}, {1, 1, 1}, scratch_per_group, {}};
  to_axes(request.global, extent);
  return request;
}

template <int Dimensions>
constexpr launch_request request_for(const nd_range<Dimensions>& space, std::size_t scratch_per_group = 0) {
  launch_request request{launch_kind::nd_range, Dimensions, {}, {}, scratch_per_group, {}};
  to_axes(request.global, space.get_global_range());
  to_axes(request.local, space.get_local_range());
  return request;
}

template <int Dimensions, typename Kernel, typename... Reducers>
auto pick_item(int)
    -> decltype(void(std::declval<const Kernel&>()(std::declval<item<Dimensions>&>(), std::declval<Reducers&>()...)),
                std::declval<item<Dimensions>>());
template <int Dimensions, typename Kernel, typename... Reducers>
item<Dimensions, false>&& pick_item(long);

/// What a range kernel is called with. An item converts to an id and to an integer, but not to an item without offset.
template <int Dimensions, typename Kernel, typename... Reducers>
using item_for = std::remove_reference_t<decltype(pick_item<Dimensions, Kernel, Reducers...>(0))>;

template <int Dimensions, typename Kernel, typename... Reducers>
struct range_argument {
  using type = item_for<Dimensions, Kernel, Reducers...>;
};

/// The kernel as a body holds it: wrapped, if it takes a kernel_handler.
template <typename Kernel, typename Space, typename... Reducers>
using callee_over = callee_for<Kernel,
                               typename std::conditional_t<std::is_same_v<Space, range<Space::dimensions>>,
                                                           range_argument<Space::dimensions, Kernel, Reducers...>,
                                                           std::decay<nd_item<Space::dimensions>>>::type,
                               Reducers&...>;

/// A range kernel may take its item as `auto&`.
template <typename Item>
Item& as_lvalue(Item&& item) {
  return static_cast<Item&>(item);
}

template <typename Kernel>
struct single_task_body {
  void operator()() const { kernel(); }

  Kernel kernel;
};

template <int Dimensions, typename Kernel>
struct range_body {
  void operator()() const {
    walk_range(plan, extent, [this](const id<Dimensions>& index) {
      kernel(as_lvalue(internal::make<item_for<Dimensions, Kernel>>(index, extent)));
    });
  }

  launch_plan plan;
  range<Dimensions> extent;
  Kernel kernel;
};

template <int Dimensions, typename Kernel>
struct offset_range_body {
  void operator()() const {
    walk_range(plan, extent, [this](const id<Dimensions>& index) {
      kernel(as_lvalue(internal::make<item<Dimensions>>(index + offset, extent, offset)));
    });
  }

  launch_plan plan;
  range<Dimensions> extent;
  id<Dimensions> offset;
  Kernel kernel;
};

template <int Dimensions, typename Kernel>
struct nd_range_body {
  void operator()() const {
    assume_dimensions<Dimensions>();
    kernel(internal::make<nd_item<Dimensions>>(offset));
  }

  id<Dimensions> offset;
  Kernel kernel;
};

/// Written as if one work-item ran the group, and looped in parallel_for_work_item. sycl-lower spreads that on a GPU.
template <int Dimensions, typename Kernel>
struct hierarchical_body {
  void operator()() const {
    __sickle_hint_hierarchical();
    kernel(internal::make<group<Dimensions>>(size));
  }

  range<Dimensions> size;
  Kernel kernel;
};

/// An element of a light tuple, which derives from all its slots.
template <std::size_t Index, typename T>
struct slot {
  T value;
};
template <typename Indices, typename... Ts>
struct slots;
template <std::size_t... Index, typename... Ts>
struct slots<std::index_sequence<Index...>, Ts...> : slot<Index, Ts>... {};

template <std::size_t Index, typename T>
const T& slot_value(const slot<Index, T>& element) {
  return element.value;
}

template <typename Space, typename Kernel, typename Indices, typename... Reductions>
struct reduction_body;

template <typename Space, typename Kernel, std::size_t... Index, typename... Reductions>
struct reduction_body<Space, Kernel, std::index_sequence<Index...>, Reductions...> {
  static constexpr int dimensions = Space::dimensions;
  using reduction_list = slots<std::index_sequence<Index...>, Reductions...>;

  void operator()() const {
    assume_dimensions<dimensions>();
    run(space, reduction_state<Reductions>(slot_value<Index>(reductions),
                                           partial_results<Reductions>(slot_value<Index>(reductions)))...);
  }

  void run(const range<dimensions>& extent, reduction_state<Reductions>&&... states) const {
    using item_type = item_for<dimensions, Kernel, typename Reductions::reducer_type...>;
    const auto visit = [&](const id<dimensions>& index) {
      kernel(as_lvalue(internal::make<item_type>(index, extent)), states.reducer()...);
    };
    if (__sickle_runs_in_chunks()) {
      walk_chunk<(Reductions::fits_register && ...)>(plan, extent, visit);
      finish_reductions<lone_work_item>(plan.scratch, states...);
    } else {
      if (__sickle_group_id(0) == 0 && __sickle_local_id(0) == 0) (slot_value<Index>(reductions).summon(), ...);
      walk_strides(extent, visit);
      finish_reductions<work_group_collectives>(plan.scratch, states...);
    }
  }

  void run(const nd_range<dimensions>& groups, reduction_state<Reductions>&&... states) const {
    // An empty nd_range is launched all the same, for initialize_to_identity.
    if (groups.get_global_range().size() != 0) {
      kernel(internal::make<nd_item<dimensions>>(groups.get_offset()), states.reducer()...);
    }
    finish_reductions<work_group_collectives>(plan.scratch, states...);
  }

  launch_plan plan;
  Space space;
  reduction_list reductions;
  Kernel kernel;
};

template <typename Name, typename Sink, typename Space, std::size_t... Index, typename Kernel, typename... Reductions>
void invoke_with_reductions(Sink& sink, const Space& space, std::index_sequence<Index...> /*indices*/,
                            const Kernel& kernel, const Reductions&... reductions) {
  using body = reduction_body<Space, callee_over<Kernel, Space, typename Reductions::reducer_type...>,
                              std::index_sequence<Index...>, Reductions...>;
  sink.template set_kernel<kernel_name<Name, Kernel>, body>(
      request_for(space, (scratch_share<Reductions, Reductions...>() + ...)), launch_plan{}, space,
      typename body::reduction_list{{reductions}...}, kernel);
}

/// Moves the kernel, which comes last, to the front.
template <typename Name, typename Sink, typename Space, std::size_t... Index, typename Arguments>
void invoke_kernel_last(Sink& sink, const Space& space, std::index_sequence<Index...> indices,
                        const Arguments& arguments) {
  invoke_with_reductions<Name>(sink, space, indices, *slot_value<sizeof...(Index)>(arguments),
                               *slot_value<Index>(arguments)...);
}

template <typename Name, typename Sink, typename Kernel>
void invoke_single_task(Sink& sink, const Kernel& kernel) {
  sink.template set_kernel<kernel_name<Name, Kernel>, single_task_body<callee_for<Kernel>>>(
      launch_request{launch_kind::nd_range, 1, {1, 1, 1}, {1, 1, 1}, 0, {}}, kernel);
}

template <typename Name, typename Sink, int Dimensions, typename Kernel>
void invoke_parallel_for(Sink& sink, range<Dimensions> extent, const Kernel& kernel) {
  sink.template set_kernel<kernel_name<Name, Kernel>,
                           range_body<Dimensions, callee_for<Kernel, item_for<Dimensions, Kernel>>>>(
      request_for(extent), launch_plan{}, extent, kernel);
}

template <typename Name, typename Sink, int Dimensions, typename Kernel>
void invoke_parallel_for(Sink& sink, nd_range<Dimensions> space, const Kernel& kernel) {
  sink.template set_kernel<kernel_name<Name, Kernel>,
                           nd_range_body<Dimensions, callee_for<Kernel, nd_item<Dimensions>>>>(
      request_for(space), space.get_offset(), kernel);
}

/// A range or an nd_range, one or more reductions, and the kernel.
template <typename Name, typename Sink, typename Space, typename... Rest,
          std::enable_if_t<(sizeof...(Rest) > 1), int> = 0>
void invoke_parallel_for(Sink& sink, const Space& space, const Rest&... rest) {
  invoke_kernel_last<Name>(sink, space, std::make_index_sequence<sizeof...(Rest) - 1>(),
                           slots<std::index_sequence_for<Rest...>, const Rest*...>{{__builtin_addressof(rest)}...});
}

template <typename Name, typename Sink, int Dimensions, typename Kernel>
void invoke_parallel_for(Sink& sink, range<Dimensions> extent, id<Dimensions> offset, const Kernel& kernel) {
  sink.template set_kernel<kernel_name<Name, Kernel>,
                           offset_range_body<Dimensions, callee_for<Kernel, item<Dimensions>>>>(
      request_for(extent), launch_plan{}, extent, offset, kernel);
}

template <typename Name, typename Sink, int Dimensions, typename Kernel>
void invoke_parallel_for_work_group(Sink& sink, range<Dimensions> groups, range<Dimensions> size, const Kernel& kernel,
                                    std::size_t least_work_items = 1) {
  const auto one = as_index<range<Dimensions>>(1);
  launch_request request = request_for(nd_range<Dimensions>(size.size() == 0 ? size : groups, one));
  request.kind = launch_kind::hierarchical;
  request.local[0] = size.size() < least_work_items ? least_work_items : size.size();
  to_axes(request.hierarchical_local, size);
  sink.template set_kernel<kernel_name<Name, Kernel>,
                           hierarchical_body<Dimensions, callee_for<Kernel, group<Dimensions>>>>(request, size, kernel);
}

template <typename Name, typename Sink, int Dimensions, typename Kernel>
void invoke_parallel_for_work_group(Sink& sink, range<Dimensions> groups, const Kernel& kernel) {
  constexpr std::size_t sharing_logical_ranges = 128;
  invoke_parallel_for_work_group<Name>(sink, groups, as_index<range<Dimensions>>(1), kernel, sharing_logical_ranges);
}

}  // namespace sycl::detail
