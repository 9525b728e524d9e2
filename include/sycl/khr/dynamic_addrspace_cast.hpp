// sycl_khr_dynamic_addrspace_cast: a multi_ptr that is null unless the pointer is into its address space.
#pragma once

#include <sycl/multi_ptr.hpp>
#include <sycl/version.hpp>

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> dynamic_addrspace_cast(ElementType* pointer) {
  return multi_ptr<ElementType, Space, access::decorated::no>(detail::may_be_in<Space>(pointer) ? pointer : nullptr);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress> dynamic_addrspace_cast(
    multi_ptr<ElementType, addrspace_generic, DecorateAddress> pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(dynamic_addrspace_cast<Space>(pointer.get()).get());
}

}  // namespace sycl::khr
