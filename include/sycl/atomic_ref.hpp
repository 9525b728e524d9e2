// sycl::atomic_ref and atomic_fence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {

inline void atomic_fence(memory_order order, memory_scope scope) {
  detail::__sickle_fence(static_cast<int>(order), static_cast<int>(scope));
}

namespace detail {

template <typename T>
inline constexpr bool is_atomic_type =
    (std::is_arithmetic_v<T> || std::is_pointer_v<T>) && (sizeof(T) == 4 || sizeof(T) == 8);

/// The weakest order that is as strong as both.
constexpr memory_order join(memory_order success, memory_order failure) {
  if (success == memory_order::release && failure == memory_order::acquire) return memory_order::acq_rel;
  return success < failure ? failure : success;
}

}  // namespace detail

// Calls the built-in of T's width.
#define SICKLE_ATOMIC(name, ...)                                                                \
  if constexpr (sizeof(T) == 4) {                                                               \
    return detail::__sickle_atomic_##name##_u32(reinterpret_cast<bits*>(object_), __VA_ARGS__); \
  } else {                                                                                      \
    return detail::__sickle_atomic_##name##_u64(reinterpret_cast<bits*>(object_), __VA_ARGS__); \
  }

template <typename T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert(detail::is_atomic_type<T>,
                "atomic_ref takes integers and floating-point types of 4 or 8 bytes, and pointers");
  static_assert(AddressSpace == addrspace_global || AddressSpace == addrspace_local ||
                    AddressSpace == addrspace_generic,
                "atomic_ref works in the global, local and generic address spaces");

  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  template <typename U>
  using if_integer = std::enable_if_t<std::is_integral_v<U>, int>;
  template <typename U>
  using if_number = std::enable_if_t<std::is_arithmetic_v<U>, int>;
  template <typename U>
  using if_discrete = std::enable_if_t<!std::is_floating_point_v<U>, int>;

 public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = DefaultOrder == memory_order::acq_rel   ? memory_order::acquire
                                                     : DefaultOrder == memory_order::release ? memory_order::relaxed
                                                                                             : DefaultOrder;
  static constexpr memory_order default_write_order = DefaultOrder == memory_order::acq_rel   ? memory_order::release
                                                      : DefaultOrder == memory_order::acquire ? memory_order::relaxed
                                                                                              : DefaultOrder;
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T& object) : object_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T operand, memory_order order = default_write_order, memory_scope scope = DefaultScope) const noexcept {
      SICKLE_ATOMIC(store, to_bits(operand), static_cast<int>(order),
                    reach(scope))} T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }

  T load(memory_order order = default_read_order, memory_scope scope = DefaultScope) const noexcept {
    return from_bits(load_bits(order, scope));
  }
  operator T() const noexcept { return load(); }

  T exchange(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept {
    return from_bits(update_bits(detail::atomic_op_exchange, to_bits(operand), order, scope));
  }

  bool compare_exchange_strong(T& expected, T desired, memory_order order = DefaultOrder,
                               memory_scope scope = DefaultScope) const noexcept {
    const bits wanted = to_bits(expected), found = swap_bits(wanted, to_bits(desired), order, scope);
    if (found != wanted) expected = from_bits(found);
    return found == wanted;
  }
  bool compare_exchange_strong(T& expected, T desired, memory_order success, memory_order failure,
                               memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, detail::join(success, failure), scope);
  }
  bool compare_exchange_weak(T& expected, T desired, memory_order order = DefaultOrder,
                             memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, order, scope);
  }
  bool compare_exchange_weak(T& expected, T desired, memory_order success, memory_order failure,
                             memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, success, failure, scope);
  }

  T fetch_add(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return update<detail::atomic_op_add>(operand, order, scope);
  }
  T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return fetch_add(negated(operand), order, scope);
  }
  T operator+=(difference_type operand) const noexcept { return sum(fetch_add(operand), operand); }
  T operator-=(difference_type operand) const noexcept { return *this += negated(operand); }

#define SICKLE_FETCH(name, condition, operation)                                                                   \
  template <typename U = T, condition<U> = 0>                                                                      \
  T fetch_##name(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept { \
    return update<operation>(operand, order, scope);                                                               \
  }
#define SICKLE_BITWISE(name, op)                           \
  SICKLE_FETCH(name, if_integer, detail::atomic_op_##name) \
  template <typename U = T, if_integer<U> = 0>             \
  T operator op## = (T operand) const noexcept {           \
    return fetch_##name(operand) op operand;               \
  }
#define SICKLE_STEP(op, fetch)                  \
  template <typename U = T, if_discrete<U> = 0> \
  T operator op##op() const noexcept {          \
    return *this op## = 1;                      \
  }                                             \
  template <typename U = T, if_discrete<U> = 0> \
  T operator op##op(int) const noexcept {       \
    return fetch(1);                            \
  }
  SICKLE_FETCH(min, if_number, is_signed_integer ? detail::atomic_op_signed_min : detail::atomic_op_min)
  SICKLE_FETCH(max, if_number, is_signed_integer ? detail::atomic_op_signed_max : detail::atomic_op_max)
  SICKLE_BITWISE(and, &)
  SICKLE_BITWISE(or, |)
  SICKLE_BITWISE(xor, ^)
  SICKLE_STEP(+, fetch_add)
  SICKLE_STEP(-, fetch_sub)
#undef SICKLE_STEP
#undef SICKLE_BITWISE
#undef SICKLE_FETCH

 private:
  static constexpr bool is_signed_integer = std::is_integral_v<T> && std::is_signed_v<T>;

  static bits to_bits(T value) { return __builtin_bit_cast(bits, value); }
  static T from_bits(bits value) { return __builtin_bit_cast(T, value); }

  /// No one outside the work-group sees local memory.
  static constexpr int reach(memory_scope scope) {
    return static_cast<int>(
        AddressSpace == addrspace_local && scope > memory_scope::work_group ? memory_scope::work_group : scope);
  }

  // Atomic integers wrap around, signed ones too.
  static difference_type negated(difference_type operand) {
    if constexpr (std::is_floating_point_v<T>) {
      return -operand;
    } else {
      return static_cast<difference_type>(0 - static_cast<bits>(operand));
    }
  }
  static T sum(T value, difference_type operand) {
    if constexpr (std::is_integral_v<T>) {
      return from_bits(to_bits(value) + to_bits(operand));
    } else {
      return value + operand;
    }
  }

  template <detail::builtin_operation Operation>
  T update(difference_type operand, memory_order order, memory_scope scope) const {
    if constexpr (std::is_same_v<T, float>) {
      return detail::__sickle_atomic_rmw_f32(object_, Operation, operand, static_cast<int>(order), reach(scope));
    } else if constexpr (std::is_same_v<T, double>) {
      return detail::__sickle_atomic_rmw_f64(object_, Operation, operand, static_cast<int>(order), reach(scope));
    } else if constexpr (std::is_pointer_v<T>) {
      return from_bits(
          update_bits(Operation, static_cast<bits>(operand) * sizeof(std::remove_pointer_t<T>), order, scope));
    } else {
      return from_bits(update_bits(Operation, to_bits(operand), order, scope));
    }
  }

  bits load_bits(memory_order order,
                 memory_scope scope) const {SICKLE_ATOMIC(load, static_cast<int>(order), reach(scope))} bits
      swap_bits(bits expected, bits desired, memory_order order, memory_scope scope) const {
    SICKLE_ATOMIC(cas, expected, desired, static_cast<int>(order), reach(scope))
  }
  /// Inlined at every optimisation level, since the built-in needs a constant operation.
  __attribute__((always_inline)) bits update_bits(int operation, bits operand, memory_order order,
                                                  memory_scope scope) const {
      SICKLE_ATOMIC(rmw, operation, operand, static_cast<int>(order), reach(scope))}

  T* object_;
};

#undef SICKLE_ATOMIC

}  // namespace sycl
