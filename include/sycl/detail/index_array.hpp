// What id and range share: one to three numbers, and arithmetic on them element by element.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl {

template <int Dimensions = 1>
class range;
template <int Dimensions = 1>
class id;
template <int Dimensions = 1, bool WithOffset = true>
class item;

namespace detail {

/// Reaches the constructors and members that users must not.
struct internal {
  template <typename T, typename... Arguments>
  static constexpr T make(const Arguments&... arguments) {
    return T(arguments...);
  }
};

/// The target of a conversion to size_t that exists in one dimension only. A template would not reach `pointer[i]`.
struct not_a_number {};
template <int Dimensions>
using number_if_1d = std::conditional_t<Dimensions == 1, std::size_t, not_a_number>;

template <typename T>
inline constexpr bool is_index_scalar = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

/// Floating-point numbers are left to the built-in operators, which an id<1> reaches through its conversion.
template <typename Index, typename T>
inline constexpr bool is_index_operand =
    is_index_scalar<T> || (std::is_convertible_v<const T&, Index> &&
                           !(std::is_floating_point_v<T> && std::is_convertible_v<Index, std::size_t>));

template <typename Index, typename Other>
using if_index_operand = std::enable_if_t<is_index_operand<Index, Other>, Index>;

template <typename L, typename R>
if_index_operand<typename L::index_type, R> pick_index(int);
template <typename L, typename R>
if_index_operand<typename R::index_type, L> pick_index(long);

/// The id or range that an operator on L and R works in.
template <typename L, typename R>
using common_index = decltype(pick_index<L, R>(0));

template <typename Index, typename T>
constexpr Index as_index(const T& value) {
  if constexpr (is_index_scalar<T>) {
    Index result;
    for (int d = 0; d < Index::dimensions; ++d) result[d] = static_cast<std::size_t>(value);
    return result;
  } else {
    return value;
  }
}

/// Not a template, so that the operators are declared once and not for each id and range.
class index_operators {
#define SICKLE_BINARY(op)                                                              \
  template <typename L, typename R, typename Index = common_index<L, R>>               \
  friend constexpr Index operator op(const L& lhs, const R& rhs) noexcept {            \
    Index result = as_index<Index>(lhs);                                               \
    const Index other = as_index<Index>(rhs);                                          \
    for (int d = 0; d < Index::dimensions; ++d) result[d] = result[d] op other.get(d); \
    return result;                                                                     \
  }
#define SICKLE_COMPOUND(op)                                                                           \
  SICKLE_BINARY(op)                                                                                   \
  template <typename L, typename R = L, typename Index = if_index_operand<typename L::index_type, R>> \
  friend constexpr L& operator op## = (L & lhs, const R& rhs) noexcept {                              \
    static_cast<Index&>(lhs) = lhs op as_index<Index>(rhs);                                           \
    return lhs;                                                                                       \
  }
#define SICKLE_UNARY(op)                                           \
  template <typename T, typename Index = typename T::index_type>   \
  friend constexpr Index operator op(const T& value) noexcept {    \
    return 0 op value;                                             \
  }                                                                \
  template <typename T, typename Index = typename T::index_type>   \
  friend constexpr T& operator op##op(T& value) noexcept {         \
    return value op## = 1;                                         \
  }                                                                \
  template <typename T, typename Index = typename T::index_type>   \
  friend constexpr Index operator op##op(T& value, int) noexcept { \
    const Index before = value;                                    \
    value op## = 1;                                                \
    return before;                                                 \
  }
  // clang-format off
  SICKLE_COMPOUND(+) SICKLE_COMPOUND(-) SICKLE_COMPOUND(*) SICKLE_COMPOUND(/) SICKLE_COMPOUND(%)
  SICKLE_COMPOUND(<<) SICKLE_COMPOUND(>>) SICKLE_COMPOUND(&) SICKLE_COMPOUND(|) SICKLE_COMPOUND(^)
  SICKLE_BINARY(&&) SICKLE_BINARY(||) SICKLE_BINARY(<) SICKLE_BINARY(>) SICKLE_BINARY(<=) SICKLE_BINARY(>=)
  SICKLE_UNARY(+) SICKLE_UNARY(-)
#undef SICKLE_UNARY
#undef SICKLE_COMPOUND
#undef SICKLE_BINARY

  template <typename L, typename R, typename Index = common_index<L, R>>
  friend constexpr bool operator==(const L& lhs, const R& rhs) noexcept {
    // clang-format on
    const Index left = as_index<Index>(lhs), right = as_index<Index>(rhs);
    bool same = true;
    for (int d = 0; d < Index::dimensions; ++d) same = same && left[d] == right[d];
    return same;
  }
  template <typename L, typename R, typename Index = common_index<L, R>>
  friend constexpr bool operator!=(const L& lhs, const R& rhs) noexcept {
    return !(lhs == rhs);
  }
};

template <typename Index, int Dimensions>
class index_array : public index_operators {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an id or a range has 1, 2 or 3 dimensions");

 public:
  using index_type = Index;
  static constexpr int dimensions = Dimensions;

  constexpr index_array() noexcept : values_{} {}
  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  constexpr index_array(std::size_t dim0) noexcept : values_{dim0} {}
  template <int D = Dimensions, std::enable_if_t<D == 2, int> = 0>
  constexpr index_array(std::size_t dim0, std::size_t dim1) noexcept : values_{dim0, dim1} {}
  template <int D = Dimensions, std::enable_if_t<D == 3, int> = 0>
  constexpr index_array(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept : values_{dim0, dim1, dim2} {}
  /// Programs write range<1>{count} with an int, which the constructors above refuse as narrowing.
  template <typename... T,
            std::enable_if_t<
                sizeof...(T) == Dimensions && (std::is_integral_v<T> && ...) && (std::is_signed_v<T> || ...), int> = 0>
  constexpr index_array(T... values) noexcept : values_{static_cast<std::size_t>(values)...} {}

  constexpr std::size_t get(int dimension) const noexcept { return values_[slot(dimension)]; }
  constexpr std::size_t& operator[](int dimension) noexcept { return values_[slot(dimension)]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[slot(dimension)]; }

 private:
  /// Code that came from CUDA's three dimensions may still ask its one dimension for number 2.
  static constexpr int slot(int dimension) noexcept { return Dimensions == 1 ? 0 : dimension; }

  std::size_t values_[Dimensions];
};

/// The id or range whose element d is element(d).
template <typename Index, typename Element>
constexpr Index make_index(Element element) {
  if constexpr (Index::dimensions == 1) {
    return Index(element(0));
  } else if constexpr (Index::dimensions == 2) {
    return Index(element(0), element(1));
  } else {
    return Index(element(0), element(1), element(2));
  }
}

}  // namespace detail
}  // namespace sycl
