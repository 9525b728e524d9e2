// Runs a command over an array and returns what it left there.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sycl/sycl.hpp>
#include <vector>

inline sycl::queue& test_queue() {
  static sycl::queue queue;
  return queue;
}

/// Calls command(handler, accessor to `cells`).
template <typename T, typename Command>
std::vector<T> after(std::vector<T> cells, Command command) {
  {
    sycl::buffer<T> buffer{cells.data(), sycl::range<1>{cells.size()}};
    test_queue().submit([&](sycl::handler& h) { command(h, sycl::accessor{buffer, h}); });
  }
  return cells;
}

/// value(0), value(1) and so on.
template <typename Value>
auto table(std::size_t count, Value value) {
  std::vector<decltype(value(0))> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) values.push_back(value(i));
  return values;
}

/// For kernels that check themselves: `failed` gets the line of a check that does not hold.
#define KERNEL_CHECK(failed, ...)            \
  do {                                       \
    if (!(__VA_ARGS__)) (failed) = __LINE__; \
  } while (false)

/// Runs checks(nd_item, failed) in every work-item, and expects that all ran and none failed.
template <int Dimensions, typename Checks>
void expect_in_each_work_item(sycl::nd_range<Dimensions> space, Checks checks) {
  const auto lines = after(std::vector<int>(space.get_global_range().size()), [&](sycl::handler& h, const auto& out) {
    h.parallel_for(space, [=](sycl::nd_item<Dimensions> it) {
      int failed = -1;
      checks(it, failed);
      out[it.get_global_linear_id()] = failed;
    });
  });
  EXPECT_THAT(lines, testing::Each(-1)) << "in groups of " << space.get_local_range().size();
}
