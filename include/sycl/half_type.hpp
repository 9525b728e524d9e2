// DPC++'s header for sycl::half.
#pragma once

#include <sycl/half.hpp>
