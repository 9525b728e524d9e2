// All the built-in functions on scalars, vec and marray.
#pragma once

#include <sycl/math/common.hpp>
#include <sycl/math/geometric.hpp>
#include <sycl/math/integer.hpp>
#include <sycl/math/native.hpp>
#include <sycl/math/real.hpp>
#include <sycl/math/real_parts.hpp>
#include <sycl/math/relational.hpp>
