// Specialization constants: sycl::specialization_id, and the kernel_handler that reads them in a kernel.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/kernel_id.hpp>

namespace sycl {
namespace detail {

/// A launch's values lie behind a list of these, which ends in a null key.
struct specialization_entry {
  const void* key;
  std::size_t offset;  ///< From the start of the list.
};

/// Null if the constant was not set. A hint (see detail/hints.hpp), which a variant answers from the values it knows.
extern "C" inline const void* __sickle_hint_find_constant(const specialization_entry* values, const void* key) {
  for (const specialization_entry* entry = values; entry != nullptr && entry->key != nullptr; ++entry)
    if (entry->key == key) return reinterpret_cast<const char*>(values) + entry->offset;
  return nullptr;
}

inline constexpr std::size_t max_specialization_alignment = 128;

/// The values of the command group whose closure this thread is copying, in its device's memory. Null if it set none.
SICKLE_API const specialization_entry* captured_specializations();

/// Tells libsycl that device code in `file` reads the constant.
struct SICKLE_API specialization_use {
  specialization_use(const void* id, const void* file);
};

template <auto& Id>
[[maybe_unused]] static const specialization_use use_of [[gnu::init_priority(101)]]{&Id, &file_tag};

template <auto& Id>
using specialization_value = typename std::remove_reference_t<decltype(Id)>::value_type;

struct specialization_access {
  template <typename Id>
  static const void* key_of(const Id& id) {
    return id.key_;
  }
  /// `found` is null for a constant that was not set.
  template <typename Id>
  static typename Id::value_type value_of(const Id& id, const void* found) {
    return found != nullptr ? *static_cast<const typename Id::value_type*>(found) : id.default_;
  }
};

template <typename Kernel>
class with_kernel_handler;

}  // namespace detail

template <typename T>
class specialization_id {
  static_assert(alignof(T) <= detail::max_specialization_alignment);

 public:
  using value_type = T;

  template <typename... Arguments, std::enable_if_t<std::is_constructible_v<T, Arguments...>, int> = 0>
  explicit constexpr specialization_id(Arguments&&... arguments) : default_(std::forward<Arguments>(arguments)...) {}
  specialization_id(const specialization_id&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;

 private:
  friend detail::specialization_access;

  /// Tells constants apart. A kernel image has its own copy of the object, so sycl++ puts a hash of the variable's
  /// symbol here. It and libsycl both count on this being the first member.
  const void* key_ = this;
  T default_;
};

class kernel_handler {
 public:
  template <auto& Id>
  detail::specialization_value<Id> get_specialization_constant() const {
    static_cast<void>(&detail::use_of<Id>);
    using access = detail::specialization_access;
    return access::value_of(Id, detail::__sickle_hint_find_constant(values_, access::key_of(Id)));
  }

 private:
  template <typename>
  friend class detail::with_kernel_handler;
  explicit kernel_handler(const detail::specialization_entry* values) : values_(values) {}

  const detail::specialization_entry* values_;
};

namespace detail {

/// Calls a kernel with a kernel_handler after its other arguments.
template <typename Kernel>
class with_kernel_handler {
 public:
  with_kernel_handler(const Kernel& kernel) : kernel_(kernel), handler_(captured_specializations()) {}

  template <typename... Arguments, typename = decltype(std::declval<const Kernel&>()(std::declval<Arguments>()...,
                                                                                     std::declval<kernel_handler>()))>
  void operator()(Arguments&&... arguments) const {
    kernel_(std::forward<Arguments>(arguments)..., kernel_handler(handler_));
  }

 private:
  Kernel kernel_;
  kernel_handler handler_;
};

template <typename Kernel>
inline constexpr bool has_kernel_handler = false;
template <typename Kernel>
inline constexpr bool has_kernel_handler<with_kernel_handler<Kernel>> = true;

/// The plain call is tried first and alone: trying the other would instantiate a variadic lambda wrongly.
template <typename Void, typename Kernel, typename... Arguments>
struct callee {
  using type = std::conditional_t<std::is_invocable_v<const Kernel&, Arguments..., kernel_handler>,
                                  with_kernel_handler<Kernel>, Kernel>;
};
template <typename Kernel, typename... Arguments>
struct callee<decltype(void(std::declval<const Kernel&>()(std::declval<Arguments>()...))), Kernel, Arguments...> {
  using type = Kernel;
};

/// What a kernel body holds, to call with `Arguments`.
template <typename Kernel, typename... Arguments>
using callee_for = typename callee<void, Kernel, Arguments...>::type;

}  // namespace detail
}  // namespace sycl
