// sycl::atomic and its free functions: the atomics of SYCL 1.2.1.
#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/multi_ptr.hpp>

// The operations that take one operand and return the old value.
#define SICKLE_LEGACY_ATOMIC_UPDATES(X) \
  X(exchange) X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)

namespace sycl {

template <typename T, access::address_space AddressSpace = access::address_space::global_space>
class atomic {
 public:
  using value_type = T;

  template <typename PointerT, access::decorated IsDecorated>
  atomic(multi_ptr<PointerT, AddressSpace, IsDecorated> pointer) : object_(reinterpret_cast<T*>(pointer.get())) {
    static_assert(sizeof(PointerT) == sizeof(T), "an atomic and its pointer need elements of one size");
  }

  void store(T operand, memory_order order = memory_order::relaxed) const { reference().store(operand, order); }
  T load(memory_order order = memory_order::relaxed) const { return reference().load(order); }

  bool compare_exchange_strong(T& expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) const {
    return reference().compare_exchange_strong(expected, desired, success, failure);
  }

#define SICKLE_MEMBER(name) \
  T name(T operand, memory_order order = memory_order::relaxed) const { return reference().name(operand, order); }
  SICKLE_LEGACY_ATOMIC_UPDATES(SICKLE_MEMBER)
#undef SICKLE_MEMBER

 private:
  auto reference() const { return atomic_ref<T, memory_order::relaxed, memory_scope::device, AddressSpace>(*object_); }

  T* object_;
};

template <typename T, access::address_space AddressSpace>
void atomic_store(atomic<T, AddressSpace> object, typename atomic<T, AddressSpace>::value_type operand,
                  memory_order order = memory_order::relaxed) {
  object.store(operand, order);
}

template <typename T, access::address_space AddressSpace>
T atomic_load(atomic<T, AddressSpace> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <typename T, access::address_space AddressSpace>
bool atomic_compare_exchange_strong(atomic<T, AddressSpace> object, T& expected,
                                    typename atomic<T, AddressSpace>::value_type desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define SICKLE_FREE_FUNCTION(name)                                                                      \
  template <typename T, access::address_space AddressSpace>                                             \
  T atomic_##name(atomic<T, AddressSpace> object, typename atomic<T, AddressSpace>::value_type operand, \
                  memory_order order = memory_order::relaxed) {                                         \
    return object.name(operand, order);                                                                 \
  }
SICKLE_LEGACY_ATOMIC_UPDATES(SICKLE_FREE_FUNCTION)
#undef SICKLE_FREE_FUNCTION
#undef SICKLE_LEGACY_ATOMIC_UPDATES

}  // namespace sycl
