// sycl_ext_oneapi_kernel_properties: the kernel attributes, given as properties with a launch or by a functor.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/detail/invoke.hpp>
#include <sycl/detail/kernel_record.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

namespace sycl {
namespace ext::oneapi::experimental {

SICKLE_LIST_PROPERTY(work_group_size, std::size_t)
SICKLE_LIST_PROPERTY(work_group_size_hint, std::size_t)
SICKLE_LIST_PROPERTY(max_work_group_size, std::size_t)
SICKLE_VALUED_PROPERTY(max_linear_work_group_size, std::size_t)
SICKLE_VALUED_PROPERTY(sub_group_size, std::uint32_t)
SICKLE_LIST_PROPERTY(device_has, aspect)

struct properties_tag {};

}  // namespace ext::oneapi::experimental

namespace detail {

namespace syclex = ext::oneapi::experimental;

template <typename List>
using if_properties = std::enable_if_t<syclex::is_property_list_v<List>, int>;

// A kernel takes on the attributes of what it calls. The other properties are hints.
template <typename Property>
void demand(Property /*hint*/) {}
#ifdef __SYCL_SINGLE_SOURCE__
#define SICKLE_DEMAND(property, T, attribute) \
  template <T... Values>                      \
  [[clang::annotate("sycl::" #attribute, Values...)]] void demand(syclex::property##_key::value_t<Values...>) {}
SICKLE_DEMAND(work_group_size, std::size_t, reqd_work_group_size)
SICKLE_DEMAND(device_has, aspect, device_has)
#undef SICKLE_DEMAND
template <std::uint32_t Size>
[[clang::annotate("sycl::reqd_sub_group_size", Size)]] void demand(syclex::sub_group_size_key::value_t<Size>) {}
#endif

template <typename... Values>
void demand_all(syclex::properties<Values...> /*list*/) {
  (detail::demand(Values{}), ...);
}

template <typename Kernel>
Kernel unwrapped(const Kernel&);
template <typename Kernel>
Kernel unwrapped(const with_kernel_handler<Kernel>&);

template <typename Body>
using properties_of_body =
    decltype(detail::unwrapped(std::declval<const Body&>().kernel).get(syclex::properties_tag{}));

template <typename Body>
struct kernel_demands<Body, std::enable_if_t<syclex::is_property_list_v<properties_of_body<Body>>>> : std::true_type {
  static void state() { detail::demand_all(properties_of_body<Body>{}); }
};

/// A kernel that was launched with properties.
template <typename Kernel, typename Properties>
struct kernel_with {
  template <typename... Arguments>
  auto operator()(Arguments&&... arguments) const
      -> decltype(void(std::declval<const Kernel&>()(std::forward<Arguments>(arguments)...))) {
    detail::demand_all(Properties{});
    if constexpr (kernel_demands<kernel_with>::value) kernel_demands<kernel_with>::state();
    kernel(std::forward<Arguments>(arguments)...);
  }

  Kernel kernel;
};

template <typename Properties, typename Argument, bool IsKernel>
using argument_with = std::conditional_t<IsKernel, kernel_with<Argument, Properties>, const Argument&>;

template <typename Name, typename Properties, typename Sink, typename Space, std::size_t... Index, typename... Rest>
void invoke_with_properties(Sink& sink, const Space& space, std::index_sequence<Index...> /*indices*/,
                            const Rest&... rest) {
  sink.template parallel_for<Name>(space, argument_with<Properties, Rest, Index + 1 == sizeof...(Rest)>{rest}...);
}

/// Any reductions, and then the kernel, follow the properties.
template <typename Name, typename Sink, typename Space, typename... Values, typename... Rest>
void invoke_parallel_for(Sink& sink, const Space& space, const syclex::properties<Values...>& /*list*/,
                         const Rest&... rest) {
  invoke_with_properties<Name, syclex::properties<Values...>>(sink, space, std::index_sequence_for<Rest...>(), rest...);
}

}  // namespace detail
}  // namespace sycl
