// sycl::property_list, and the queries of the classes that take one.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/exception.hpp>

namespace sycl {
namespace detail {

enum class property_id {
  in_order,
  enable_profiling,
  no_init,
  use_host_ptr,
  use_mutex,
  context_bound,
  initialize_to_identity,
  priority_low,
  priority_normal,
  priority_high,
  discard_events,
  immediate_command_list,
  no_immediate_command_list,
  use_pinned_host_memory,
  device_read_only,
  no_cycle_check,
  buffer_outlives_graph,
  updatable,
  graph_profiling,
  depends_on,
  depends_on_all_leaves
};

/// What a list holds: a bit for each property, and the values of those that have one.
struct property_values {
  std::uint32_t present = 0;
  void* mutex = nullptr;
  std::shared_ptr<void> object;  ///< A buffer's context, or a node's dependencies.
};

struct any_property {};

/// The base of every property. One with a value hides `store` and `load`.
template <property_id Id>
struct property_tag : any_property {
  static constexpr std::uint32_t property_bit = 1U << static_cast<int>(Id);

  void store(property_values&) const {}
  template <typename Property>
  static Property load(const property_values&) {
    return {};
  }
};

}  // namespace detail

template <typename Property>
struct is_property : std::is_base_of<detail::any_property, Property> {};
template <typename Property>
inline constexpr bool is_property_v = is_property<Property>::value;

template <typename Property, typename SyclObject>
struct is_property_of : std::false_type {};
template <typename Property, typename SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

class property_list {
 public:
  property_list() = default;
  template <typename... Properties, std::enable_if_t<(is_property_v<Properties> && ...), int> = 0>
  property_list(Properties... properties) {
    values_.present = (Properties::property_bit | ...);
    (properties.store(values_), ...);
  }

  template <typename Property>
  bool has_property() const noexcept {
    return (values_.present & Property::property_bit) != 0;
  }
  template <typename Property>
  Property get_property() const {
    if (!has_property<Property>()) detail::raise(errc::invalid, "get_property: the object does not have this property");
    return Property::template load<Property>(values_);
  }

 private:
  detail::property_values values_;
};

namespace detail {

/// The property queries of a class with a member `properties()`.
template <typename Derived>
class property_queries {
 public:
  template <typename Property>
  bool has_property() const noexcept {
    return static_cast<const Derived*>(this)->properties().template has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return static_cast<const Derived*>(this)->properties().template get_property<Property>();
  }
};

/// The same for a class whose state is an object that has them.
template <typename Derived>
class property_queries_of {
 public:
  template <typename Property>
  bool has_property() const noexcept {
    return state_access::of(static_cast<const Derived&>(*this)).template has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return state_access::of(static_cast<const Derived&>(*this)).template get_property<Property>();
  }
};

}  // namespace detail
}  // namespace sycl
