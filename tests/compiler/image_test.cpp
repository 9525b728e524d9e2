// What the kernel image says of each kernel. Nothing here runs one.
#include <gmock/gmock.h>

#include <span>

#include <sycl/sycl.hpp>

// Linters read this file without sycl++, and so without its attributes.
#ifndef __SYCL_SINGLE_SOURCE__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#pragma clang diagnostic ignored "-Wunused"
#endif

namespace {

using testing::ElementsAre;

template <typename Name = void, typename Body>
const sickle_image_kernel& described(const Body& /*body*/) {
  const auto& record = sycl::detail::record_of<std::conditional_t<std::is_void_v<Name>, Body, Name>, Body>;
  return record.image->kernels[record.index];
}

TEST(image, kernels_have_names_for_people) {
  EXPECT_STREQ(described<class blur>([] {}).name, "blur");
  EXPECT_EQ(described([] {}).name, "the lambda at image_test.cpp:" + std::to_string(__LINE__));
}

struct base {
  int* first;
};
struct nested : base {
  long number;
  struct {
    char tag;
    float* pointer;
  } pairs[2];
  void operator()() const {}
};

TEST(image, pointers_are_found_in_bases_members_and_arrays) {
  const sickle_image_kernel& kernel = described(nested{});
  EXPECT_THAT(std::vector(kernel.pointer_offsets, kernel.pointer_offsets + kernel.pointer_count),
              ElementsAre(0, 24, 40));
}

TEST(image, a_kernel_needs_only_the_optional_types_that_it_uses) {
  float* x = nullptr;
  long* counter = nullptr;
  using atomic = sycl::atomic_ref<long, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  EXPECT_EQ(described([=] { std::printf("%f", x[0] * float(0.1)); }).needs, 0);
  EXPECT_EQ(described([=] { x[0] = x[0] * 0.1; }).needs, SICKLE_NEEDS_FP64);
  EXPECT_EQ(described([=] { x[0] = sycl::half(x[0]) * sycl::half(x[1]); }).needs, SICKLE_NEEDS_FP16);
  EXPECT_EQ(described([=] { atomic(counter[0]) += 1; }).needs, SICKLE_NEEDS_ATOMIC64);
}

TEST(image, a_lambda_takes_attributes_after_its_parameters) {
  const sickle_image_kernel& kernel = described(
      []() noexcept [[sycl::reqd_work_group_size(2, 4), sycl::work_group_size_hint(1)]] [[intel::reqd_sub_group_size(
          8)]] [[sycl::vec_type_hint(sycl::vec<int, 4>)]] {});
  EXPECT_THAT(kernel.required_local_size, ElementsAre(4, 2, 1));
  EXPECT_EQ(kernel.required_local_dimensions, 2);
  EXPECT_EQ(kernel.required_sub_group_size, 8);
  EXPECT_THAT(described([] {}).required_local_size, ElementsAre(0, 0, 0));
}

template <int Size>
struct attributed_before {
  [[sycl::reqd_work_group_size(Size, 2, 3)]] void operator()() const {}
};
struct attributed_at_name {
  void operator() [[sycl::reqd_sub_group_size(32)]] () const {}
};

TEST(image, a_functor_takes_attributes_before_or_after_its_name) {
  EXPECT_THAT(described(attributed_before<5>()).required_local_size, ElementsAre(3, 2, 5));
  EXPECT_EQ(described(attributed_at_name()).required_sub_group_size, 32);
}

template <typename Traits>
struct launcher {
  template <int Factor>
  static const sickle_image_kernel& kernel() {
    using local_traits = Traits;
    constexpr int scaled = Factor * Traits::value;
    return [](auto depth) -> const sickle_image_kernel& {
      constexpr int inner = decltype(depth)::value;
      const auto generic = [](auto) [[sycl::reqd_work_group_size(local_traits::value, scaled, inner)]] {};
      return described([=] { generic(0); });
    }(std::integral_constant<int, 7>());
  }
};

TEST(image, attribute_arguments_may_depend_on_enclosing_templates) {
  using two = launcher<std::integral_constant<int, 2>>;
  EXPECT_THAT(two::kernel<3>().required_local_size, ElementsAre(7, 6, 2));
  EXPECT_THAT(two::kernel<4>().required_local_size, ElementsAre(7, 8, 2));
}

[[sycl::device_has(sycl::aspect::fp16)]] void needs_halves() {}

TEST(image, a_kernel_requires_its_own_aspects_and_its_callees) {
  const auto bit = [](sycl::aspect aspect) { return uint64_t{1} << int(aspect); };
  EXPECT_EQ(described([]() [[sycl::device_has()]] {}).required_aspects, 0);
  EXPECT_EQ(
      described([]() [[sycl::device_has(sycl::aspect::gpu, sycl::aspect::fp64)]] { needs_halves(); }).required_aspects,
      bit(sycl::aspect::gpu) | bit(sycl::aspect::fp64) | bit(sycl::aspect::fp16));
}

int device_has(int reqd_work_group_size) { return reqd_work_group_size; }

TEST(image, attribute_names_stay_free_for_other_uses) { EXPECT_EQ(device_has(3), 3); }

}  // namespace
