// The SYCL 1.2.1 name of <sycl/sycl.hpp>.
#pragma once

#include <sycl/sycl.hpp>

namespace cl {
namespace sycl = ::sycl;
}
