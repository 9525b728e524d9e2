// DPC++'s name for printf in a kernel.
#pragma once

#include <cstdio>

namespace sycl::ext::oneapi::experimental {
using std::printf;
}
