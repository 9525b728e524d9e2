// DPC++'s header for HIP's native handles.
#pragma once

#include <sycl/interop.hpp>
#include <sycl/queue.hpp>
