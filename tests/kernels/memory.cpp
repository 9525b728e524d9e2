// Atomics, multi_ptr and span.
#include "kernels/harness.hpp"

namespace {

using sycl::memory_order;
using sycl::memory_scope;
using testing::ElementsAre;

template <typename T, sycl::addrspace Space = sycl::addrspace_generic>
using shared = sycl::atomic_ref<T, memory_order::relaxed, memory_scope::device, Space>;

/// Has 1000 work-items offer the values from -500 up, or from 0 for an unsigned T.
template <typename T>
void expect_no_update_is_lost() {
  constexpr T lowest = std::is_signed_v<T> ? -500 : 0, middle = lowest + 500;
  const auto cells = after(std::vector<T>{0, 3000, middle, middle, 0}, [](sycl::handler& h, const auto& out) {
    h.parallel_for(1000, [=](int i) {
      shared<T>{out[0]} += 2;
      shared<T>{out[1]}.fetch_sub(3);
      shared<T>{out[2]}.fetch_min(lowest + i);
      shared<T>{out[3]}.fetch_max(lowest + i);
      const shared<T> counter{out[4]};
      for (T seen = counter; !counter.compare_exchange_weak(seen, seen + 1);) {
      }
    });
  });
  EXPECT_THAT(cells, ElementsAre(2000, 0, lowest, lowest + 999, 1000));
}

TEST(atomic_ref, loses_no_update) {
  expect_no_update_is_lost<int>();
  expect_no_update_is_lost<float>();
  if (test_queue().get_device().has(sycl::aspect::atomic64)) expect_no_update_is_lost<unsigned long long>();
}

TEST(atomic_ref, operators_return_the_new_value_and_functions_the_old) {
  const auto cells = after(std::vector<int>(9), [](sycl::handler& h, const auto& out) {
    h.single_task([=] {
      const sycl::atomic_ref<int, memory_order::acq_rel, memory_scope::work_group> cell{out[0]};
      cell = std::numeric_limits<int>::max();
      out[1] = ++cell;
      out[2] = cell.exchange(12);
      out[3] = cell--;
      out[4] = cell &= 6;
      out[5] = cell.fetch_or(8);
      out[6] = cell ^= 3;
      int expected = 1;
      out[7] = cell.compare_exchange_strong(expected, 5, memory_order::release, memory_order::acquire);
      out[8] = expected;
    });
  });
  constexpr int wrapped = std::numeric_limits<int>::min();
  EXPECT_THAT(cells, ElementsAre(9, wrapped, wrapped, 12, 2, 2, 9, false, 9));
}

TEST(atomic_ref, a_pointer_in_local_memory_moves_by_elements) {
  if (!test_queue().get_device().has(sycl::aspect::atomic64)) GTEST_SKIP() << "the device has no 64-bit atomics";
  const auto cells = after(std::vector<int>(42), [](sycl::handler& h, const auto& out) {
    const sycl::local_accessor<int*> next{1, h};
    h.parallel_for(sycl::nd_range<1>{21, 21}, [=](sycl::nd_item<1> it) {
      if (it.get_group().leader()) next[0] = &out[0] + 42;
      sycl::group_barrier(it.get_group());
      *(shared<int*, sycl::addrspace_local>{next[0]} -= 2) = 1;
    });
  });
  EXPECT_EQ(cells, table(42, [](int i) { return 1 - i % 2; }));
}

TEST(legacy_atomic, works_through_members_and_free_functions) {
  const auto cells = after(std::vector<unsigned>(2), [](sycl::handler& h, const auto& out) {
    h.parallel_for(100, [=](unsigned i) {
      const sycl::global_ptr<unsigned> first = out;
      sycl::atomic<unsigned>(first).fetch_add(1);
      sycl::atomic_fetch_max(sycl::atomic<unsigned>(first + 1), i);
    });
  });
  EXPECT_THAT(cells, ElementsAre(100, 99));
}

TEST(multi_ptr, converts_implicitly_only_where_nothing_is_lost) {
  using global = sycl::raw_global_ptr<int>;
  using generic = sycl::raw_generic_ptr<int>;
  static_assert(std::is_convertible_v<global, sycl::decorated_global_ptr<const int>>);
  static_assert(std::is_convertible_v<global, sycl::raw_global_ptr<void>>);
  static_assert(!std::is_constructible_v<global, sycl::raw_global_ptr<const int>>);
  static_assert(!std::is_convertible_v<generic, global> && std::is_constructible_v<global, generic>);
  static_assert(!std::is_convertible_v<int*, global> && std::is_convertible_v<int*, sycl::global_ptr<int>>);
  static_assert(!std::is_constructible_v<global, sycl::accessor<int, 1, sycl::access_mode::read>>);
  static_assert(!std::is_constructible_v<global, sycl::local_accessor<int>>);

  int values[] = {1, 2, 3};
  generic pointer;
  EXPECT_TRUE(pointer == nullptr);
  pointer = sycl::khr::static_addrspace_cast<sycl::addrspace_private>(values);
  EXPECT_EQ(*pointer++, 1);
  EXPECT_EQ(pointer[1], 3);
  EXPECT_EQ(*pointer--, 2);
  EXPECT_TRUE(nullptr < pointer && pointer < pointer + 1 && pointer.get() == values);
}

TEST(span, keeps_a_fixed_extent_through_its_parts) {
  int values[] = {1, 2, 3, 4};
  const sycl::span whole{values};
  static_assert(decltype(whole.subspan<1>())::extent == 3 && decltype(sycl::as_bytes(whole))::extent == 16);
  static_assert(!std::is_convertible_v<std::vector<int>&, sycl::span<int, 4>>);
  static_assert(!std::is_constructible_v<sycl::span<int>, std::vector<int>>);
  EXPECT_EQ(whole.subspan<1>().front(), 2);
  EXPECT_EQ(whole.last<3>().first(2).back(), 3);
  EXPECT_EQ(*sycl::span<const int>(whole).rbegin(), 4);
  EXPECT_TRUE(sycl::span<int>(values, 0).empty());
}

}  // namespace
