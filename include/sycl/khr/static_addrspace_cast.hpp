// sycl_khr_static_addrspace_cast: a multi_ptr from a pointer whose address space the caller knows.
#pragma once

#include <sycl/multi_ptr.hpp>
#include <sycl/version.hpp>

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> static_addrspace_cast(ElementType* pointer) {
  return multi_ptr<ElementType, Space, access::decorated::no>(pointer);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress> static_addrspace_cast(
    multi_ptr<ElementType, addrspace_generic, DecorateAddress> pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(pointer.get());
}

}  // namespace sycl::khr
