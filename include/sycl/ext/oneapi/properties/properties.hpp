// sycl_ext_oneapi_properties: lists of properties whose values are part of their types.
#pragma once

#include <type_traits>

namespace sycl::ext::oneapi::experimental {

template <typename Key, typename... Parameters>
struct property_value {
  using key_t = Key;
};
template <typename Key, typename T, T Value>
struct property_value<Key, std::integral_constant<T, Value>> {
  using key_t = Key;
  using value_t = std::integral_constant<T, Value>;
  static constexpr T value = Value;
};

template <typename Key, typename... Left, typename... Right>
constexpr bool operator==(property_value<Key, Left...>, property_value<Key, Right...>) {
  return std::is_same_v<void(Left...), void(Right...)>;
}
template <typename Key, typename... Left, typename... Right>
constexpr bool operator!=(property_value<Key, Left...> left, property_value<Key, Right...> right) {
  return !(left == right);
}

template <typename... Values>
class properties : Values... {
  template <typename Key, typename... Parameters>
  static constexpr auto pick(const property_value<Key, Parameters...>* /*base*/) {
    return property_value<Key, Parameters...>{};
  }

 public:
  constexpr properties() = default;
  template <typename First, typename... Rest,
            std::enable_if_t<1 + sizeof...(Rest) == sizeof...(Values) && std::is_base_of_v<First, properties> &&
                                 !std::is_same_v<First, properties>,
                             int> = 0>
  constexpr properties(First /*first*/, Rest... /*rest*/) {}

  template <typename Key>
  static constexpr bool has_property() {
    return (std::is_same_v<Key, typename Values::key_t> || ...);
  }
  template <typename Key>
  static constexpr auto get_property() {
    static_assert(has_property<Key>(), "the list does not have this property");
    return pick<Key>(static_cast<const properties*>(nullptr));
  }
};

template <typename... Values>
properties(Values...) -> properties<Values...>;
template <typename... Values>
properties(properties<Values...>) -> properties<Values...>;

using empty_properties_t = properties<>;

template <typename T>
struct is_property_list : std::false_type {};
template <typename... Values>
struct is_property_list<properties<Values...>> : std::true_type {};
template <typename T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

}  // namespace sycl::ext::oneapi::experimental

// Each of these declares NAME_key, and the property NAME: with no value, with one, or with a list of them.
#define SICKLE_FLAG_PROPERTY(name)              \
  struct name##_key {                           \
    using value_t = property_value<name##_key>; \
  };                                            \
  inline constexpr property_value<name##_key> name{};
#define SICKLE_VALUED_PROPERTY(name, T)                                           \
  struct name##_key {                                                             \
    template <T Value>                                                            \
    using value_t = property_value<name##_key, std::integral_constant<T, Value>>; \
  };                                                                              \
  template <T Value>                                                              \
  inline constexpr name##_key::value_t<Value> name{};
#define SICKLE_LIST_PROPERTY(name, T)                                                 \
  struct name##_key {                                                                 \
    template <T... Values>                                                            \
    using value_t = property_value<name##_key, std::integral_constant<T, Values>...>; \
  };                                                                                  \
  template <T... Values>                                                              \
  inline constexpr name##_key::value_t<Values...> name{};
