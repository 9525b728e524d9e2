// sycl::multi_ptr: a pointer that names its address space. The compiler infers spaces itself, so it holds a plain one.
#pragma once

#include <array>  // The iterator tags, without the streams that <iterator> brings.
#include <cstddef>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/builtins.hpp>

namespace sycl {

template <typename DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
class accessor;
template <typename DataT, int Dimensions>
class local_accessor;

template <typename T>
struct remove_decoration {
  using type = T;
};
template <typename T>
using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

/// Whether a pointer to From may become one to To: by gaining const, or by becoming void.
template <typename From, typename To>
inline constexpr bool pointee_widens =
    (std::is_const_v<To> || !std::is_const_v<From>) &&
    (std::is_void_v<To> || std::is_same_v<std::remove_const_t<From>, std::remove_const_t<To>>);

constexpr bool space_holds(addrspace outer, addrspace inner) {
  return outer == inner || (outer == addrspace_generic && inner != addrspace::constant_space);
}

constexpr bool space_holds(addrspace space, target where) {
  if (where == target::device) return space_holds(space, addrspace_global);
  if (where == target::local) return space_holds(space, addrspace_local);
  return where == target::constant_buffer && space == addrspace::constant_space;
}

}  // namespace detail

/// One template serves the typed, void and legacy forms. Two multi_ptrs compare through their conversion to a pointer.
template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr {
  static constexpr bool is_legacy = DecorateAddress == access::decorated::legacy;

  /// SYCL 1.2.1 programs take mutable pointers from read-only accessors.
  template <typename DataT, access_mode Mode, target Target>
  static constexpr bool takes_accessor =
      detail::space_holds(Space, Target) &&
      detail::pointee_widens<
          std::conditional_t<Mode == access_mode::read && Target == target::device && !is_legacy, const DataT, DataT>,
          ElementType>;

  template <typename T, addrspace From>
  static constexpr bool widens_from = From == Space && detail::pointee_widens<T, ElementType>;

  template <typename T, addrspace From>
  static constexpr bool casts_from =
      From == Space
          ? std::is_void_v<T> && !std::is_void_v<ElementType> && (std::is_const_v<ElementType> || !std::is_const_v<T>)
          : detail::pointee_widens<T, ElementType> &&
                (detail::space_holds(From, Space) || detail::space_holds(Space, From));

 public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType*;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType*;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  constexpr multi_ptr() = default;
  constexpr multi_ptr(std::nullptr_t) {}
  template <bool Legacy = is_legacy, std::enable_if_t<Legacy, int> = 0>
  constexpr multi_ptr(pointer address) : address_(address) {}
  template <bool Legacy = is_legacy, std::enable_if_t<!Legacy, int> = 0>
  constexpr explicit multi_ptr(pointer address) : address_(address) {}

  template <typename DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder,
            std::enable_if_t<takes_accessor<DataT, Mode, Target>, int> = 0>
  multi_ptr(const accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>& source)
      : address_(const_cast<DataT*>(static_cast<const DataT*>(source.get_pointer()))) {}
  template <typename DataT, int Dimensions,
            std::enable_if_t<takes_accessor<DataT, access_mode::read_write, target::local>, int> = 0>
  multi_ptr(const local_accessor<DataT, Dimensions>& source) : address_(static_cast<DataT*>(source.get_pointer())) {}

  template <typename T, addrspace From, access::decorated Decoration, std::enable_if_t<widens_from<T, From>, int> = 0>
  constexpr multi_ptr(const multi_ptr<T, From, Decoration>& other) : address_(other.get()) {}
  template <typename T, addrspace From, access::decorated Decoration, std::enable_if_t<casts_from<T, From>, int> = 0>
  constexpr explicit multi_ptr(const multi_ptr<T, From, Decoration>& other)
      : address_(static_cast<pointer>(other.get())) {}

  template <addrspace From, access::decorated Decoration,
            std::enable_if_t<From != Space && detail::space_holds(Space, From), int> = 0>
  constexpr multi_ptr& operator=(const multi_ptr<ElementType, From, Decoration>& other) {
    address_ = other.get();
    return *this;
  }

  constexpr reference operator[](difference_type index) const { return address_[index]; }
  constexpr reference operator*() const { return *address_; }
  constexpr pointer operator->() const { return address_; }
  constexpr pointer get() const { return address_; }
  constexpr pointer get_raw() const { return address_; }
  constexpr pointer get_decorated() const { return address_; }
  constexpr operator pointer() const { return address_; }

  /// A hint, which no target takes.
  void prefetch(std::size_t /*count*/) const {}

#define SICKLE_STEP(op)                                                                                     \
  friend constexpr multi_ptr& operator op## = (multi_ptr & lhs, difference_type count) {                    \
    lhs.address_ op## = count;                                                                              \
    return lhs;                                                                                             \
  }                                                                                                         \
  friend constexpr multi_ptr operator op(multi_ptr lhs, difference_type count) { return lhs op## = count; } \
  friend constexpr multi_ptr& operator op##op(multi_ptr& value) { return value op## = 1; }                  \
  friend constexpr multi_ptr operator op##op(multi_ptr& value, int) { return (value op## = 1) - (0 op 1); }
#define SICKLE_COMPARE_WITH_NULL(op)                                                                  \
  friend constexpr bool operator op(const multi_ptr& lhs, std::nullptr_t) { return lhs.rank() op 0; } \
  friend constexpr bool operator op(std::nullptr_t, const multi_ptr& rhs) { return 0 op rhs.rank(); }
  // clang-format off
  SICKLE_STEP(+) SICKLE_STEP(-)
  SICKLE_COMPARE_WITH_NULL(==) SICKLE_COMPARE_WITH_NULL(!=) SICKLE_COMPARE_WITH_NULL(<)
  SICKLE_COMPARE_WITH_NULL(>) SICKLE_COMPARE_WITH_NULL(<=) SICKLE_COMPARE_WITH_NULL(>=)
#undef SICKLE_COMPARE_WITH_NULL
#undef SICKLE_STEP

 private:
     // clang-format on
     /// Null comes before every other pointer.
     constexpr int rank() const {
    return address_ != nullptr;
  }

  pointer address_ = nullptr;
};

template <typename T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, target::device, IsPlaceholder>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read, const T, T>, addrspace_global, access::decorated::no>;
template <typename T, int Dimensions, access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, access_mode::read, target::constant_buffer, IsPlaceholder>)
    -> multi_ptr<const T, addrspace::constant_space, access::decorated::no>;
template <typename T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, target::local, IsPlaceholder>)
    -> multi_ptr<T, addrspace_local, access::decorated::no>;
template <typename T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>) -> multi_ptr<T, addrspace_local, access::decorated::no>;

namespace detail {

/// False only if the pointer is known to be into another address space. Constant memory is global memory.
template <access::address_space Space>
bool may_be_in(const volatile void* pointer) {
  constexpr builtin_space space = Space == addrspace_local     ? space_local
                                  : Space == addrspace_private ? space_private
                                                               : space_global;
  return Space == addrspace_generic || __sickle_may_point_to(const_cast<const void*>(pointer), space);
}

}  // namespace detail

template <access::address_space Space, access::decorated DecorateAddress, typename ElementType>
multi_ptr<ElementType, Space, DecorateAddress> address_space_cast(ElementType* pointer) {
  // The variables that a hierarchical kernel's groups share are in private memory.
  const bool fits =
      detail::may_be_in<Space>(pointer) || (Space == addrspace_local && detail::may_be_in<addrspace_private>(pointer));
  return multi_ptr<ElementType, Space, DecorateAddress>(fits ? pointer : nullptr);
}

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
multi_ptr<ElementType, Space, DecorateAddress> make_ptr(ElementType* pointer) {
  return address_space_cast<Space, DecorateAddress>(pointer);
}

#define SICKLE_POINTER_ALIASES(space)                                                        \
  template <typename ElementType, access::decorated IsDecorated = access::decorated::legacy> \
  using space##_ptr = multi_ptr<ElementType, addrspace_##space, IsDecorated>;                \
  template <typename ElementType>                                                            \
  using raw_##space##_ptr = space##_ptr<ElementType, access::decorated::no>;                 \
  template <typename ElementType>                                                            \
  using decorated_##space##_ptr = space##_ptr<ElementType, access::decorated::yes>;
SICKLE_POINTER_ALIASES(global)
SICKLE_POINTER_ALIASES(local)
SICKLE_POINTER_ALIASES(private)
SICKLE_POINTER_ALIASES(generic)
#undef SICKLE_POINTER_ALIASES

template <typename ElementType>
using constant_ptr = multi_ptr<ElementType, addrspace::constant_space, access::decorated::legacy>;

}  // namespace sycl
