// DPC++'s header for Level Zero's native handles.
#pragma once

#include <sycl/interop.hpp>
#include <sycl/queue.hpp>
