// DPC++'s header for CUDA's native handles.
#pragma once

#include <sycl/interop.hpp>
#include <sycl/queue.hpp>
