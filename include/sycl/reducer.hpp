// sycl::reducer: how a work-item contributes to a reduction.
#pragma once

#include <sycl/detail/collectives.hpp>
#include <sycl/functional.hpp>

namespace sycl {

template <typename T, typename BinaryOperation, int Dimensions, bool HasIdentity>
class reducer;

namespace detail {

/// A partial result. Without an identity to start from, it starts empty.
template <typename T, bool HasIdentity>
using partial_of = std::conditional_t<HasIdentity, T, maybe<T>>;

/// How to reduce into T: all that a reduction knows but its variables.
template <typename T, typename Operation, bool HasIdentity>
struct reduction_rule {
  partial_of<T, HasIdentity> start;
  combiner<T, Operation> combine;
  bool initialize_to_identity;
};

/// What sycl::reduction returns. Dimensions is 1 for a span of Count variables.
template <typename T, typename Operation, bool HasIdentity, int Dimensions, std::size_t Count>
struct reduction_variables {
  using partial = partial_of<T, HasIdentity>;
  using reducer_type = reducer<T, Operation, Dimensions, HasIdentity>;
  static constexpr std::size_t count = Count;
  /// A partial result that lives in a register ties no work-item to another through memory.
  static constexpr bool fits_register = Dimensions == 0 && HasIdentity && std::is_arithmetic_v<T>;

  /// Takes the reduction of all contributions into variable `index`.
  void publish(std::size_t index, const partial& total) const {
    T& variable = variables[index];
    if constexpr (HasIdentity) {
      variable = rule.initialize_to_identity ? total : rule.combine(variable, total);
    } else if (total.present) {
      variable = rule.combine(variable, total.value);
    }
  }

  /// Shared memory that the host read last must migrate. Asked for at the start, it does so while the kernel works.
  void summon() const {
    if constexpr (count != 0) {
      [[maybe_unused]] const char first = *reinterpret_cast<const volatile char*>(variables);
    }
  }

  T* variables;
  reduction_rule<T, Operation, HasIdentity> rule;
};

/// Combines floating-point values in a form whose loop vectorizes. A reduction's order is unspecified, so this one
/// operation may be reordered. Like minimum and maximum, minnum and maxnum pass over a contribution that is NaN.
template <typename Operation, typename T>
T combine_reorderably(T total, T contribution, const combiner<T, Operation>& combine) {
#ifdef __clang__
#pragma clang fp reassociate(on)
  if constexpr (is_operation<plus, Operation, T>) return total + contribution;
  if constexpr (is_operation<multiplies, Operation, T>) return total * contribution;
  if constexpr (is_operation<minimum, Operation, T>) return __builtin_elementwise_min(total, contribution);
  if constexpr (is_operation<maximum, Operation, T>) return __builtin_elementwise_max(total, contribution);
#endif
  return combine(total, contribution);
}

}  // namespace detail

template <typename T, typename BinaryOperation, int Dimensions, bool HasIdentity>
class reducer {
  using partial = detail::partial_of<T, HasIdentity>;
  using rule = detail::reduction_rule<T, BinaryOperation, HasIdentity>;

  template <template <typename> class Family>
  static constexpr bool applies = Dimensions == 0 && detail::is_operation<Family, BinaryOperation, T>;

 public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  /// Only the library can name the arguments.
  reducer(partial* partials, const rule& how) : partials_(partials), rule_(how) {}
  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  reducer& combine(const T& contribution) {
    if constexpr (HasIdentity && std::is_floating_point_v<T>) {
      *partials_ = detail::combine_reorderably(*partials_, contribution, rule_.combine);
    } else {
      *partials_ = rule_.combine(*partials_, partial(contribution));
    }
    return *this;
  }

  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return {partials_ + index, rule_};
  }

  template <bool Known = HasIdentity, std::enable_if_t<Known, int> = 0>
  T identity() const {
    return rule_.start;
  }

  // Members, so that they also apply to the temporary that operator[] returns.
#define SICKLE_SHORTHAND(op, Family)                                            \
  template <bool Applies = applies<Family>, std::enable_if_t<Applies, int> = 0> \
  reducer& operator op(const T& contribution) {                                 \
    return combine(contribution);                                               \
  }
  SICKLE_SHORTHAND(+=, plus)
  SICKLE_SHORTHAND(*=, multiplies)
  SICKLE_SHORTHAND(&=, bit_and)
  SICKLE_SHORTHAND(|=, bit_or)
  SICKLE_SHORTHAND(^=, bit_xor)
#undef SICKLE_SHORTHAND

  template <bool Counts = applies<plus> && std::is_integral_v<T> && !std::is_same_v<T, bool>,
            std::enable_if_t<Counts, int> = 0>
  reducer& operator++() {
    return combine(1);
  }
  template <typename Self = reducer, typename = decltype(++std::declval<Self&>())>
  void operator++(int) {
    ++*this;
  }

 private:
  partial* partials_;
  const rule& rule_;
};

}  // namespace sycl
