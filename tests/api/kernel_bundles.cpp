// Kernel ids, bundles and kernel queries.
#include <gmock/gmock.h>

#include <sycl/sycl.hpp>

#include "errors.hpp"

class never_launched;

/// Defined with the tests of specialization constants.
class in_another_file;

namespace {

using enum sycl::bundle_state;
using sycl::errc;
using testing::Contains;
using testing::ElementsAre;

struct writes_seven {
  int* result;
  void operator()() const { *result = 7; }
};

struct needs_groups_of_8_by_2 {
  [[sycl::reqd_work_group_size(8, 2)]] void operator()(sycl::nd_item<2> /*item*/) const {}
};

struct needs_a_custom_device {
  [[sycl::device_has(sycl::aspect::custom)]] void operator()() const {}
};

const sycl::kernel_id found_before_main = sycl::get_kernel_id<never_launched>();

class bundles : public testing::Test {
 protected:
  sycl::queue queue;
  sycl::context context = queue.get_context();
  sycl::device device = queue.get_device();
};

}  // namespace

void define_kernels(sycl::queue& queue) {
  queue.single_task<never_launched>([] {});
  queue.parallel_for(sycl::nd_range<2>({8, 2}, {8, 2}), needs_groups_of_8_by_2{});
  queue.single_task(needs_a_custom_device{});
}

TEST_F(bundles, a_kernel_has_an_id_before_main_and_without_a_launch) {
  EXPECT_EQ(found_before_main, sycl::get_kernel_id<never_launched>());
  EXPECT_STREQ(found_before_main.get_name(), "never_launched");
  EXPECT_THAT(sycl::get_kernel_ids(), Contains(found_before_main));
  EXPECT_NE(found_before_main, sycl::get_kernel_id<in_another_file>());
}

TEST_F(bundles, a_name_that_no_kernel_has_is_refused) {
  EXPECT_THAT([] { sycl::get_kernel_id<class misspelt>(); }, fails_with(errc::invalid, "misspelt"));
}

TEST_F(bundles, a_bundle_keeps_its_kernels_through_compile_link_and_join) {
  const auto first = sycl::get_kernel_bundle<writes_seven, input>(context);
  const auto second = sycl::get_kernel_bundle<never_launched, input>(context);
  const auto linked = sycl::link({sycl::compile(first), sycl::compile(second)});
  EXPECT_EQ(linked, sycl::build(sycl::join<input>({second, first, second})));
  EXPECT_EQ(linked.end() - linked.begin(), 2);
  EXPECT_TRUE(linked.has_kernel<writes_seven>(device));
  EXPECT_FALSE(linked.has_kernel<in_another_file>());
  EXPECT_EQ(linked.get_kernel<writes_seven>().get_kernel_bundle(), linked);
  EXPECT_THAT([&] { linked.get_kernel<in_another_file>(); }, fails_with(errc::invalid));
}

TEST_F(bundles, joining_none_gives_an_empty_one) { EXPECT_TRUE(sycl::join<object>({}).empty()); }

TEST_F(bundles, a_selector_chooses_images) {
  const auto chosen = sycl::get_kernel_bundle<executable>(
      context, [](const auto& image) { return image.has_kernel(found_before_main); });
  EXPECT_THAT(chosen.get_kernel_ids(), ElementsAre(found_before_main));
}

TEST_F(bundles, bundles_do_not_cross_contexts_or_go_without_devices) {
  const auto ours = sycl::get_kernel_bundle<writes_seven, executable>(context);
  const auto theirs = sycl::get_kernel_bundle<writes_seven, executable>(sycl::context{device});
  EXPECT_NE(ours, theirs);
  EXPECT_THAT(([&] { sycl::join<executable>({ours, theirs}); }), fails_with(errc::invalid));
  EXPECT_THAT([&] { queue.submit([&](sycl::handler& group) { group.use_kernel_bundle(theirs); }); },
              fails_with(errc::invalid));
  EXPECT_THAT(([&] { sycl::has_kernel_bundle<input>(context, std::vector<sycl::device>{}); }),
              fails_with(errc::invalid));
}

TEST_F(bundles, a_command_group_launches_only_what_its_bundle_holds) {
  int* const result = sycl::malloc_shared<int>(1, queue);
  const auto launch_with = [&](const sycl::kernel_bundle<executable>& bundle) {
    queue
        .submit([&](sycl::handler& group) {
          group.use_kernel_bundle(bundle);
          group.single_task(writes_seven{result});
        })
        .wait();
  };
  EXPECT_THAT(([&] { launch_with(sycl::get_kernel_bundle<never_launched, executable>(context)); }),
              fails_with(errc::kernel_not_supported));
  launch_with(sycl::get_kernel_bundle<writes_seven, executable>(context));
  EXPECT_EQ(*result, 7);
  sycl::free(result, queue);
}

TEST_F(bundles, a_fill_needs_no_kernel_in_the_bundle) {
  auto* const result = sycl::malloc_shared<long>(1, queue);
  queue
      .submit([&](sycl::handler& group) {
        group.use_kernel_bundle(sycl::get_kernel_bundle<never_launched, executable>(context));
        group.fill(result, 5L, 1);
      })
      .wait();
  EXPECT_EQ(*result, 5);
  sycl::free(result, queue);
}

TEST_F(bundles, a_kernel_object_answers_queries_but_is_not_launched) {
  namespace info = sycl::info::kernel_device_specific;
  sycl::kernel kernel = sycl::get_kernel_bundle<writes_seven, executable>(context).get_kernel<writes_seven>();
  EXPECT_GE(kernel.get_info<info::work_group_size>(device),
            kernel.get_info<info::preferred_work_group_size_multiple>(device));
  EXPECT_THAT(device.get_info<sycl::info::device::sub_group_sizes>(),
              Contains(kernel.get_info<info::max_sub_group_size>(device)));
  EXPECT_THAT([&] { kernel.get_info<sycl::info::kernel::num_args>(); }, fails_with(errc::invalid));
  EXPECT_THAT(([&] { queue.submit([&](sycl::handler& group) { group.parallel_for(sycl::range<1>(1), kernel); }); }),
              fails_with(errc::invalid));
}

#ifdef __SYCL_SINGLE_SOURCE__

TEST_F(bundles, a_kernel_reports_its_attributes) {
  const auto kernel =
      sycl::get_kernel_bundle<needs_groups_of_8_by_2, executable>(context).get_kernel<needs_groups_of_8_by_2>();
  EXPECT_EQ(kernel.get_info<sycl::info::kernel::attributes>(), "reqd_work_group_size(8,2)");
  EXPECT_EQ(kernel.get_info<sycl::info::kernel_device_specific::compile_work_group_size>(device),
            sycl::range<3>(8, 2, 1));
}

TEST_F(bundles, a_kernel_that_the_device_cannot_run_stays_out) {
  EXPECT_FALSE(sycl::is_compatible<needs_a_custom_device>(device));
  EXPECT_FALSE((sycl::has_kernel_bundle<needs_a_custom_device, executable>(context)));
  EXPECT_FALSE(sycl::get_kernel_bundle<input>(context).has_kernel<needs_a_custom_device>());
  EXPECT_THAT(([&] { sycl::get_kernel_bundle<needs_a_custom_device, input>(context); }), fails_with(errc::invalid));
}

#endif
