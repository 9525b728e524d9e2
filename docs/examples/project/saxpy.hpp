// The project's one kernel, behind an ordinary function.
#pragma once

#include <vector>

#include <sycl/sycl.hpp>

/// y = a * x + y
void saxpy(sycl::queue& queue, float a, const std::vector<float>& x, std::vector<float>& y);
