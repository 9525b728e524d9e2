// Other names for scalar types.
#pragma once

#include <cstdint>

#include <sycl/half.hpp>

namespace sycl {

using byte = std::uint8_t;

// From SYCL 1.2.1.
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using schar = signed char;
using longlong = long long;
using ulonglong = unsigned long long;

namespace opencl {

using cl_bool = bool;
using cl_char = std::int8_t;
using cl_uchar = std::uint8_t;
using cl_short = std::int16_t;
using cl_ushort = std::uint16_t;
using cl_int = std::int32_t;
using cl_uint = std::uint32_t;
using cl_long = std::int64_t;
using cl_ulong = std::uint64_t;
using cl_half = half;
using cl_float = float;
using cl_double = double;

}  // namespace opencl

// Where SYCL 1.2.1 had them. cl_bool and cl_half would clash with OpenCL's own, which are other types.
using opencl::cl_char, opencl::cl_uchar, opencl::cl_short, opencl::cl_ushort, opencl::cl_int, opencl::cl_uint;
using opencl::cl_long, opencl::cl_ulong, opencl::cl_float, opencl::cl_double;

}  // namespace sycl
