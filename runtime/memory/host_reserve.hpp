// Running out of host memory. A command that has entered the graph cannot be taken back, and needs small allocations
// to get through it. So libsycl holds some address space back: the first allocation that fails gives it up and goes
// on, and new commands are refused until it can be had again. If that is not enough, operator new throws a
// sycl::exception here, not std::bad_alloc.
#pragma once

namespace sycl::detail {

/// Throws errc::memory_allocation if the reserve is spent and cannot be had again.
void refill_host_reserve();

/// For a std::bad_alloc from inside the standard library, whose allocations are not libsycl's.
[[noreturn]] void fail_for_host_memory();

}  // namespace sycl::detail
