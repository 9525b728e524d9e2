// Specialization constants, set on a handler or on a bundle.
#include <gmock/gmock.h>

#include <sycl/sycl.hpp>

#include "errors.hpp"

class in_another_file;

namespace {

using enum sycl::bundle_state;

struct alignas(64) weights {
  double values[20];
};

constexpr sycl::specialization_id<int> factor{3};
constexpr sycl::specialization_id<int> never_read{4};
constexpr sycl::specialization_id<weights> taps;
template <int N>
constexpr sycl::specialization_id<char> numbered{char{N}};

class specialization : public testing::Test {
 protected:
  ~specialization() override { sycl::free(result, queue); }

  void read_factor(sycl::handler& group) const {
    group.single_task<in_another_file>(
        [out = result](sycl::kernel_handler values) { *out = values.get_specialization_constant<factor>(); });
  }
  template <typename Function>
  int run(Function function) {
    *result = 0;
    queue.submit(function).wait();
    return *result;
  }

  sycl::queue queue;
  int* result = sycl::malloc_shared<int>(1, queue);
};

}  // namespace

TEST_F(specialization, a_value_lasts_for_one_command_group) {
  // More values than the runtime keeps tables for.
  for (int value = 0; value < 300; ++value) {
    ASSERT_EQ(value, run([&](sycl::handler& group) {
                group.set_specialization_constant<factor>(-1);
                group.set_specialization_constant<factor>(value);
                EXPECT_EQ(group.get_specialization_constant<factor>(), value);
                read_factor(group);
              }));
  }
  EXPECT_EQ(3, run([&](sycl::handler& group) { read_factor(group); }));
}

TEST_F(specialization, constants_of_any_size_and_of_one_template_stay_apart) {
  EXPECT_EQ(9 + 2 + 50, run([&](sycl::handler& group) {
              weights set{};
              set.values[19] = 50;
              group.set_specialization_constant<numbered<1>>(9);
              group.set_specialization_constant<taps>(set);
              group.single_task([out = result](sycl::kernel_handler values) {
                *out = values.get_specialization_constant<numbered<1>>() +
                       values.get_specialization_constant<numbered<2>>() +
                       static_cast<int>(values.get_specialization_constant<taps>().values[19]);
              });
            }));
}

TEST_F(specialization, every_form_of_launch_passes_a_kernel_handler) {
  const auto kernel = [out = result](auto /*item*/, sycl::kernel_handler values) {
    *out = values.get_specialization_constant<factor>();
  };
  const auto with_five = [&](auto launch) {
    return run([&](sycl::handler& group) {
      group.set_specialization_constant<factor>(5);
      launch(group);
    });
  };
  const sycl::range<1> one{1};
  EXPECT_EQ(5, with_five([&](sycl::handler& group) { group.parallel_for(one, kernel); }));
  EXPECT_EQ(5, with_five([&](sycl::handler& group) { group.parallel_for(one, sycl::id<1>{2}, kernel); }));
  EXPECT_EQ(5, with_five([&](sycl::handler& group) { group.parallel_for(sycl::nd_range{one, one}, kernel); }));
  EXPECT_EQ(5, with_five([&](sycl::handler& group) { group.parallel_for_work_group(one, kernel); }));
  EXPECT_EQ(50, with_five([&](sycl::handler& group) {
              group.parallel_for(10, sycl::reduction(result, sycl::plus<>()),
                                 [](sycl::id<1>, auto& sum, sycl::kernel_handler values) {
                                   sum += values.get_specialization_constant<factor>();
                                 });
            }));
}

TEST_F(specialization, a_bundle_fixes_its_values_when_it_is_compiled) {
  auto source = sycl::get_kernel_bundle<in_another_file, input>(queue.get_context());
  EXPECT_TRUE(source.has_specialization_constant<factor>());
  EXPECT_FALSE(source.has_specialization_constant<never_read>());
  source.set_specialization_constant<factor>(11);
  const auto compiled = sycl::compile(source);
  source.set_specialization_constant<factor>(12);

  EXPECT_EQ(11, run([&](sycl::handler& group) {
              group.use_kernel_bundle(sycl::link(compiled));
              EXPECT_THAT([&] { group.set_specialization_constant<factor>(1); }, fails_with(sycl::errc::invalid));
              read_factor(group);
            }));
}
