// Kernels at the edges of what the work-group compiler takes. CMakeLists.txt checks which technique each one gets.
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

template <typename T>
using shared_vector = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

class work_group_compiler : public testing::Test {
 protected:
  template <typename T>
  shared_vector<T> zeros(std::size_t count) {
    return shared_vector<T>(count, {queue});
  }

  sycl::queue queue;
};

template <sycl::memory_order Order>
using atomic_int = sycl::atomic_ref<int, Order, sycl::memory_scope::device>;

TEST_F(work_group_compiler, work_items_take_turns_with_a_spin_lock) {
  auto memory = zeros<int>(2);
  queue
      .parallel_for<class spin_lock>(sycl::nd_range<1>{256, 64},
                                     [lock = &memory[0], count = &memory[1]](sycl::nd_item<1> item) {
                                       const atomic_int<sycl::memory_order::acq_rel> held(*lock);
                                       while (held.exchange(1) != 0) {
                                       }
                                       *count += int(item.get_local_id(0));
                                       held.store(0);
                                     })
      .wait();
  EXPECT_EQ(memory[1], 4 * 63 * 64 / 2);
}

/// Each work-item fills an array with its id, and reads a neighbour's choice of element after a barrier.
template <typename Name, std::size_t Length>
void expect_array_to_outlive_barrier(sycl::queue& queue, shared_vector<unsigned> results) {
  queue
      .parallel_for<Name>(sycl::nd_range<1>{results.size(), results.size()},
                          [out = results.data()](sycl::nd_item<1> item) {
                            const unsigned id = item.get_local_id(0);
                            unsigned own[Length];
                            for (unsigned i = 0; i < Length; ++i) own[i] = id * i;
                            sycl::group_barrier(item.get_group());
                            out[id] = own[(out[id] + id) % Length];
                          })
      .wait();
  for (unsigned id = 0; id < results.size(); ++id) ASSERT_EQ(results[id], id * (id % Length));
}

TEST_F(work_group_compiler, private_arrays_of_a_whole_group_may_be_larger_than_a_stack) {
  expect_array_to_outlive_barrier<class large_array, 3000>(queue, zeros<unsigned>(1024));
  expect_array_to_outlive_barrier<class array_too_large_for_strip, 20000>(queue, zeros<unsigned>(200));
}

TEST_F(work_group_compiler, an_inactive_lane_neither_divides_nor_loads) {
  auto results = zeros<int>(64);
  const auto kernel = [out = results.data(), nowhere = static_cast<int*>(nullptr), zero = 0](sycl::nd_item<1> item) {
    const int id = int(item.get_global_id(0));
    if (id > 64 + zero) out[id] = *nowhere + id / zero;
    if (id % 2 == 1) out[id] = int((std::int64_t{id} << 33) / (id % 2) >> 33);
    if (id != 0) out[id] += (INT32_MIN + id) / (zero - 1) - INT32_MAX;
  };
  queue.parallel_for<class inactive_lanes>(sycl::nd_range<1>{64, 32}, kernel).wait();
  for (int id = 1; id < 64; ++id) ASSERT_EQ(results[id], id % 2 == 1 ? 1 : 1 - id);
}

TEST_F(work_group_compiler, a_total_passes_through_an_inner_loop) {
  auto total = zeros<float>(1);
  queue
      .parallel_for<class reduction_with_loop>(sycl::range<1>{1001}, sycl::reduction(total.data(), sycl::plus<>{}),
                                               [](std::size_t id, auto& sum) {
                                                 for (unsigned bits = id; bits != 0; bits /= 2) sum += float(bits % 2);
                                               })
      .wait();
  EXPECT_EQ(total[0], 4938);
}

TEST_F(work_group_compiler, hierarchical_work_items_share_the_variables_of_their_group) {
  auto results = zeros<int>(60);
  const auto kernel = [out = results.data()](sycl::group<3> team) {
    int ids[60];
    team.parallel_for_work_item([&](sycl::h_item<3> item) {
      const std::size_t id = item.get_local().get_linear_id();
      int own[7] = {};
      own[id % 7] = int(id);
      ids[id] = own[(id + out[id]) % 7];
    });
    team.parallel_for_work_item([&](sycl::h_item<3> item) {
      const std::size_t id = item.get_local().get_linear_id();
      out[id] = ids[59 - id];
    });
  };
  queue
      .submit([&](sycl::handler& group) {
        group.parallel_for_work_group<class shared_variables>(sycl::range<3>{1, 1, 1}, sycl::range<3>{1, 3, 20},
                                                              kernel);
      })
      .wait();
  for (int id = 0; id < 60; ++id) ASSERT_EQ(results[id], 59 - id);
}

TEST_F(work_group_compiler, a_kernel_full_of_scatters_is_not_worth_compiling_to_vectors) {
  constexpr int length = 64;
  auto rows = zeros<sycl::marray<short, length>>(32);
  const auto kernel = [rows = rows.data()](sycl::nd_item<1> item) {
    const int id = int(item.get_global_id(0));
#pragma unroll
    for (int i = 0; i < length; ++i) rows[id][i] = short(((id * i) ^ (id >> (i % 3))) * (id + i) / 7 % 1000);
  };
  queue.parallel_for<class many_scatters>(sycl::nd_range<1>{32, 32}, kernel).wait();
  EXPECT_EQ(rows[31][63], ((31 * 63) ^ 31) * 94 / 7 % 1000);
}

TEST_F(work_group_compiler, exponentials_are_within_two_ulps_all_over_the_range_of_float) {
  constexpr std::uint32_t step = 4099;
  auto results = zeros<sycl::float2>(UINT32_MAX / step);
  const auto input = [](std::size_t id) { return sycl::bit_cast<float>(std::uint32_t(id * step)); };
  queue
      .parallel_for<class exponentials>(
          results.size(),
          [=, out = results.data()](std::size_t id) { out[id] = {sycl::exp(input(id)), sycl::exp2(input(id))}; })
      .wait();
  const auto is_close = [](float seen, double exact) {
    if (!std::isfinite(float(exact))) return std::isnan(exact) ? std::isnan(seen) : seen == float(exact);
    return std::abs(seen - exact) <= 2 * std::ldexp(1, std::max(std::ilogb(exact), -126) - 23);
  };
  for (std::size_t id = 0; id < results.size(); ++id) {
    const double x = input(id);
    ASSERT_TRUE(is_close(results[id].x(), std::exp(x)) && is_close(results[id].y(), std::exp2(x))) << x;
  }
}

}  // namespace
