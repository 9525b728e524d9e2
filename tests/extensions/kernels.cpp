// The types, group functions and properties that DPC++'s extensions give kernels.
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/half_type.hpp>

#include "api/common.hpp"
#include "kernels/harness.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace syclex = oneapi::experimental;
using oneapi::bfloat16;
using testing::Each;
using testing::ElementsAre;

const sycl::nd_range<1> two_groups(128, 64);

TEST(bfloat16, a_float_rounds_to_the_nearest_and_a_tie_to_even) {
  const std::vector<std::uint32_t> floats = {0x3f807fff, 0x3f808000, 0x3f808001, 0x3f818000, 0x7f7fffff,
                                             0xff800000, 0x80000000, 0x00018000, 0x7fffffff, 0x7f800001};
  const auto rounded = after(floats, [&](sycl::handler& h, const auto& bits) {
    h.parallel_for(floats.size(), [=](sycl::id<1> i) {
      const bfloat16 narrow = sycl::bit_cast<float>(bits[i]);
      bits[i] = syclex::isnan(narrow) ? 1 : sycl::bit_cast<std::uint16_t>(narrow);
    });
  });
  EXPECT_THAT(rounded, ElementsAre(0x3f80, 0x3f80, 0x3f81, 0x3f82, 0x7f80, 0xff80, 0x8000, 2, 1, 1));
}

TEST(bfloat16, it_computes_alone_and_in_containers) {
  static_assert(std::is_same_v<decltype(bfloat16() * 2.0), bfloat16> && std::is_trivially_copyable_v<bfloat16>);
  static_assert(sycl::half(bfloat16(1.5F)) == 1.5F && bfloat16(sycl::half(2.5F)) == 2.5F);
  static_assert(bfloat16(1) + std::numeric_limits<bfloat16>::epsilon() == 1.0078125F);
  expect_in_each_work_item(two_groups, [](sycl::nd_item<1> it, int& failed) {
    bfloat16 x = it.get_local_range(0);
    KERNEL_CHECK(failed, x * 4 + 1 == 256 && x * 4 + 2 == 258 && 1 / x == 0.015625F && -x < x);
    const bfloat16 before = x++, after = --x;
    x /= 4;
    KERNEL_CHECK(failed, before == 64 && after == 64 && x == 16);
    KERNEL_CHECK(failed, syclex::sqrt(x) == 4 && syclex::log2(x) == 4 && syclex::fma(x, x, -x) == 240);
    KERNEL_CHECK(failed, syclex::exp(x / 16) == 2.71875F);
    KERNEL_CHECK(failed, syclex::fmax(x, std::numeric_limits<bfloat16>::quiet_NaN()) == x);
    const sycl::vec<bfloat16, 2> pair = sycl::vec<bfloat16, 2>(x, -3) * bfloat16(2);
    KERNEL_CHECK(failed, syclex::fabs(pair).convert<int>()[1] == 6);
    KERNEL_CHECK(failed, sycl::float2(float(x) + 0.01F).convert<bfloat16, sycl::rounding_mode::rtp>()[0] == 16.125F);
    KERNEL_CHECK(failed, syclex::floor(sycl::marray<bfloat16, 3>(x) / bfloat16(3))[2] == 5);
    KERNEL_CHECK(failed,
                 sycl::exclusive_scan_over_group(it.get_group(), bfloat16(1), oneapi::plus<>()) == it.get_local_id(0));
  });
}

namespace library {
template <typename To, typename From>
constexpr To bit_cast(const From& /*from*/) {
  return 1;
}
static_assert(bit_cast<std::uint16_t>(sycl::half(0)) == 1, "a library's own bit_cast wins over SYCL's");
}  // namespace library

TEST(dot_acc, bytes_have_the_sign_of_their_word) {
  expect_in_each_work_item(sycl::nd_range<1>(1, 1), [](sycl::nd_item<1> it, int& failed) {
    const unsigned word = 0xff020304 + it.get_local_id(0);
    KERNEL_CHECK(failed, oneapi::dot_acc(int(word), 0x01010102, 100) == 112);
    KERNEL_CHECK(failed, oneapi::dot_acc(word, 0x01010102, 100) == 368);
    KERNEL_CHECK(failed, oneapi::dot_acc(sycl::char4(-1), sycl::uchar4(200), 0) == -800);
  });
}

TEST(this_work_item, both_spellings_agree_with_the_kernels_own_item) {
  expect_in_each_work_item(sycl::nd_range<2>({4, 6}, {2, 3}), [](sycl::nd_item<2> it, int& failed) {
    namespace current = oneapi::this_work_item;
    KERNEL_CHECK(failed, current::get_nd_item<2>() == it && syclex::this_nd_item<2>() == it);
    KERNEL_CHECK(failed, current::get_work_group<2>() == it.get_group() && syclex::this_group<2>() == it.get_group());
    KERNEL_CHECK(failed,
                 current::get_sub_group() == it.get_sub_group() && syclex::this_sub_group() == it.get_sub_group());
  });
}

TEST(group_ballot, it_has_a_bit_for_each_vote) {
  expect_in_each_work_item(two_groups, [](sycl::nd_item<1> it, int& failed) {
    const sycl::sub_group sub = it.get_sub_group();
    const unsigned size = sub.get_local_linear_range(), own = sub.get_local_linear_id();
    const oneapi::sub_group_mask odd = oneapi::group_ballot(sub, own % 2 == 1), all = oneapi::group_ballot(sub);
    std::uint64_t bits = 0;
    odd.extract_bits(bits);
    KERNEL_CHECK(failed, bits == 0xaaaaaaaaaaaaaaaa >> (64 - size) && odd.size() == size && odd[own] == (own % 2 == 1));
    KERNEL_CHECK(failed, odd.count() == size / 2 && odd.find_low() == 1 && odd.find_high() == size - 1);
    KERNEL_CHECK(failed, all.all() && (~all).none() && (odd | odd >> 1) == all && (odd << 1).count() == size / 2 - 1);
  });
}

TEST(sub_group_mask, its_bits_change_one_by_one_or_in_words) {
  oneapi::sub_group_mask mask;
  EXPECT_EQ(mask.find_low(), mask.size());
  mask.set();
  mask.insert_bits(std::uint8_t{0x81}, 4);
  mask.insert_bits(sycl::marray<std::int16_t, 2>(-2, 0), 40);
  mask[1].flip();
  mask.reset_low();
  mask.reset_high();
  sycl::marray<std::uint32_t, 3> words;
  mask.extract_bits(words);
  EXPECT_THAT(words, ElementsAre(0xfffff81c, 0x007ffeff, 0));
}

TEST(opportunistic_group, its_leader_can_reserve_for_its_members) {
  const auto taken = after(std::vector<int>(44), [](sycl::handler& h, const auto& cells) {
    h.parallel_for(two_groups, [=](sycl::nd_item<1> it) {
      if (it.get_global_id(0) % 3 != 0) return;
      const auto g = syclex::this_kernel::get_opportunistic_group();
      const int count = sycl::reduce_over_group(g, 1, sycl::plus<>());
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> next{cells[43]};
      const int first = sycl::group_broadcast(g, g.leader() ? next.fetch_add(count) : 0);
      cells[first + sycl::exclusive_scan_over_group(g, 1, sycl::plus<>())] += 43;
    });
  });
  EXPECT_THAT(taken, Each(43));
}

TEST(group_load, blocks_go_in_and_stripes_come_out) {
  const auto moved = after(counting(8), [](sycl::handler& h, const auto& cells) {
    h.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1> it) {
      int own[2];
      syclex::group_load(it.get_group(), &cells[0], sycl::span{own}, syclex::properties{syclex::alignment<4>});
      syclex::group_store(it.get_group(), sycl::int2(own[0], own[1]), cells.begin(),
                          syclex::properties{syclex::contiguous_memory, syclex::data_placement_striped});
      long one = 0;
      syclex::group_load(it.get_group(), cells.begin() + 4, one);
      syclex::group_store(it.get_group(), int(one * 10), cells.begin() + 4);
    });
  });
  EXPECT_THAT(moved, ElementsAre(0, 2, 4, 6, 10, 30, 50, 70));
}

TEST(printf, a_kernel_prints_under_either_name) {
  testing::internal::CaptureStdout();
  test_queue()
      .single_task([number = 42] {
        syclex::printf("%d and %s, ", number, "text");
        printf("%.2f\n", float(number) / 8);
      })
      .wait();
  std::fflush(stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "42 and text, 5.25\n");
}

TEST(clock, it_advances_or_the_kernel_is_refused) {
  const auto time_a_loop = [] {
    return after(std::vector<std::uint64_t>(2), [](sycl::handler& h, const auto& ticks) {
      h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
        for (std::uint64_t& tick : ticks) tick = syclex::clock<syclex::clock_scope::work_group>();
      });
    });
  };
  if (test_queue().get_device().has(sycl::aspect::ext_oneapi_clock_work_group)) {
    const auto ticks = time_a_loop();
    EXPECT_LT(ticks[0], ticks[1]);
  } else {
    EXPECT_THAT(time_a_loop, fails_with(sycl::errc::kernel_not_supported, "ext_oneapi_clock_work_group"));
  }
}

#ifdef __SYCL_SINGLE_SOURCE__

struct in_groups_of_eight {
  void operator()(sycl::nd_item<1> /*item*/) const {}
  auto get(syclex::properties_tag) const { return syclex::properties{syclex::work_group_size<8>}; }
};

TEST(kernel_properties, they_bind_a_launch_as_attributes_do) {
  sycl::queue& queue = test_queue();
  const sycl::nd_range<1> fitting(16, 8), unfitting(16, 4);
  queue.parallel_for(fitting, in_groups_of_eight{}).wait();
  EXPECT_THAT([&] { queue.parallel_for(unfitting, in_groups_of_eight{}); }, fails_with(sycl::errc::nd_range));
  EXPECT_THAT([&] { syclex::nd_launch(queue, syclex::launch_config{unfitting}, in_groups_of_eight{}); },
              fails_with(sycl::errc::nd_range));
  const syclex::properties impossible{syclex::device_has<sycl::aspect::cpu, sycl::aspect::gpu>};
  EXPECT_THAT([&] { queue.single_task(impossible, [] {}); }, fails_with(sycl::errc::kernel_not_supported));

  if (!testing::Value(queue.get_device().get_info<sycl::info::device::sub_group_sizes>(), testing::Contains(32)))
    return;
  const auto sizes = after(std::vector<int>(128), [](sycl::handler& h, const auto& out) {
    h.parallel_for(two_groups, syclex::properties{syclex::sub_group_size<32>},
                   [=](sycl::nd_item<1> it) { out[it.get_global_id()] = it.get_sub_group().get_local_linear_range(); });
  });
  EXPECT_THAT(sizes, Each(32));
}

#endif

}  // namespace
