// Functions that external_test.cpp calls and external_functions.cpp defines.
#pragma once

#include <array>

#include <sycl/sycl.hpp>

// Linters read this file without sycl++, and so without its attributes.
#ifndef __SYCL_SINGLE_SOURCE__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#endif

using small = std::array<char, 3>;
using medium = std::array<char, 11>;
using large = std::array<int, 9>;

/// Each size takes another way through the host ABI.
template <typename Array>
SYCL_EXTERNAL Array incremented(Array values);

SYCL_EXTERNAL int sum_of_group(sycl::nd_item<1> item, int value);

/// This one goes the other way: the test defines it, and sum_of_group calls it.
SYCL_EXTERNAL int doubled(int value);

SYCL_EXTERNAL void only_on_both_kinds();
