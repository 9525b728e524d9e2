// The standard headers that one release or another of DPC++'s <sycl/sycl.hpp> brings, and that programs lean on.
// Only <sycl/sycl.hpp> includes this, so the split headers stay lean.
#pragma once

// Unlike <cstdlib>, this puts every overload of abs in the global namespace. Without it, abs(0.5) would be 0.
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cassert>
#include <cctype>
#include <cerrno>
#include <cfenv>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <variant>

#include <sycl/scalar_aliases.hpp>

// DPC++ brings <CL/cl.h> too, and programs hold profiling times in a cl_ulong. That header agrees with these.
using sycl::cl_char, sycl::cl_uchar, sycl::cl_short, sycl::cl_ushort, sycl::cl_int, sycl::cl_uint, sycl::cl_long;
using sycl::cl_ulong, sycl::cl_float, sycl::cl_double;
