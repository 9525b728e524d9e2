// sycl::reduction: names the variables that a kernel reduces into, and how.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/property_list.hpp>
#include <sycl/reducer.hpp>
#include <sycl/span.hpp>

namespace sycl {

namespace property::reduction {
struct initialize_to_identity : detail::property_tag<detail::property_id::initialize_to_identity> {};
}  // namespace property::reduction

namespace detail {

/// Lets the runtime keep a small shared variable where the host will read it.
SICKLE_API void note_reduction_variable(const void* address);

/// Keeps an identity from taking part in deduction, and a property from being taken for a combiner.
template <typename T, typename Operation>
using identity_for = std::enable_if_t<!std::is_convertible_v<Operation, property_list>, T>;

/// `identity` is one value or none.
template <int Dimensions, std::size_t Count, typename T, typename Operation, typename... Identity>
auto make_reduction(T* variables, const Operation& operation, const property_list& properties,
                    const Identity&... identity) {
  static_assert(Count != dynamic_extent, "a reduction needs a span whose extent is known at compile time");
  static_assert(!std::is_const_v<T>, "a reduction's variable cannot be const");
  const bool initialize = properties.has_property<property::reduction::initialize_to_identity>();
  if constexpr (sizeof...(Identity) != 0 || !has_known_identity_v<Operation, T>) note_reduction_variable(variables);
  if constexpr (sizeof...(Identity) != 0) {
    return reduction_variables<T, Operation, true, Dimensions, Count>{variables,
                                                                      {identity..., {operation}, initialize}};
  } else if constexpr (has_known_identity_v<Operation, T>) {
    return make_reduction<Dimensions, Count>(variables, operation, properties, known_identity_v<Operation, T>);
  } else {
    if (initialize) {
      raise(errc::invalid,
            "reduction: initialize_to_identity needs an identity, and none is known for this operation and type; "
            "pass one to sycl::reduction");
    }
    return reduction_variables<T, Operation, false, Dimensions, Count>{variables, {{}, {operation}, false}};
  }
}

/// Where the command will find the one element of `variable`.
template <typename Buffer>
typename Buffer::value_type* reduction_address(Buffer& variable, handler& group) {
  if (variable.size() != 1)
    raise(errc::invalid, "reduction: the buffer must have exactly one element; use a span for more");
  return accessor(variable, group, read_write).get_pointer();
}

}  // namespace detail

template <typename T, typename BinaryOperation>
auto reduction(T* variable, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<0, 1>(variable, combiner, properties);
}

template <typename T, typename BinaryOperation>
auto reduction(T* variable, const detail::identity_for<T, BinaryOperation>& identity, BinaryOperation combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<0, 1>(variable, combiner, properties, identity);
}

template <typename T, std::size_t Extent, typename BinaryOperation>
auto reduction(span<T, Extent> variables, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<1, Extent>(variables.data(), combiner, properties);
}

template <typename T, std::size_t Extent, typename BinaryOperation>
auto reduction(span<T, Extent> variables, const detail::identity_for<T, BinaryOperation>& identity,
               BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<1, Extent>(variables.data(), combiner, properties, identity);
}

template <typename BufferT, typename BinaryOperation, typename = typename BufferT::allocator_type>
auto reduction(BufferT variable, handler& group, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<0, 1>(detail::reduction_address(variable, group), combiner, properties);
}

template <typename BufferT, typename BinaryOperation>
auto reduction(BufferT variable, handler& group,
               const detail::identity_for<typename BufferT::value_type, BinaryOperation>& identity,
               BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<0, 1>(detail::reduction_address(variable, group), combiner, properties, identity);
}

}  // namespace sycl
