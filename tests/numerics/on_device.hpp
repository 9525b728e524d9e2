// What the tests that compute in kernels and check on the host share.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <sycl/sycl.hpp>

using sycl::half;
using exact = long double;

inline constexpr exact not_a_number = std::numeric_limits<exact>::quiet_NaN();
inline constexpr exact infinity = std::numeric_limits<exact>::infinity();

template <typename T>
bool device_has() {
  const sycl::device device;
  return (!std::is_same_v<T, half> || device.has(sycl::aspect::fp16)) &&
         (!std::is_same_v<T, double> || device.has(sycl::aspect::fp64));
}

/// Calls `function(input, results)` in a kernel for each input. Each call writes `width` results.
template <typename Result, typename Input, typename Function>
std::vector<Result> on_device(const std::vector<Input>& inputs, std::size_t width, Function function) {
  sycl::queue queue{sycl::property::queue::in_order()};
  std::vector<Result> results(inputs.size() * width);
  auto* in = sycl::malloc_device<Input>(inputs.size(), queue);
  auto* out = sycl::malloc_device<Result>(results.size(), queue);
  queue.memcpy(in, inputs.data(), inputs.size() * sizeof(Input));
  queue.parallel_for(sycl::range<1>(inputs.size()), [=](sycl::id<1> i) { function(in[i[0]], out + i[0] * width); });
  queue.memcpy(results.data(), out, results.size() * sizeof(Result));
  queue.wait_and_throw();
  sycl::free(in, queue);
  sycl::free(out, queue);
  return results;
}

// A table lists X(limit, expression, reference) for each function, so that a family is one kernel for each type.
#define COUNT(...) +1
#define STORE(limit, expression, reference) *out++ = (expression);

/// The distance between the values of T around `value`.
template <typename T>
exact ulp(exact value) {
  using limits = std::numeric_limits<T>;
  return std::ldexp(exact{1}, std::max(std::ilogb(value), limits::min_exponent - 1) - limits::digits + 1);
}
