// Native handles, out of SYCL objects and back into new ones.
#include "common.hpp"

namespace {

using sycl::backend;
using sycl::errc;

template <typename Backend>
class interop : public testing::Test {
 protected:
  void SetUp() override {
    if (queue.get_backend() == Backend::value) return;
    EXPECT_THAT([&] { sycl::get_native<Backend::value>(queue); }, fails_with(errc::backend_mismatch));
    EXPECT_THAT(([&] { sycl::make_queue<Backend::value>({}, queue.get_context()); }),
                fails_with(errc::backend_mismatch));
    GTEST_SKIP() << "the device is another backend's";
  }

  sycl::queue queue = in_order_queue();
};

template <backend Backend>
using on = std::integral_constant<backend, Backend>;
using backends = testing::Types<on<backend::cuda>, on<backend::hip>, on<backend::opencl>, on<backend::level_zero>>;
TYPED_TEST_SUITE(interop, backends);

void append_to(sycl::queue& queue, int* number, int digit, const sycl::event& after = {}) {
  queue.single_task(after, [=] { *number = *number * 10 + digit; });
}

TYPED_TEST(interop, objects_made_from_native_handles_share_memory_and_order) {
  constexpr backend ours = TypeParam::value;
  sycl::queue& queue = this->queue;
  EXPECT_EQ(sycl::make_device<ours>(sycl::get_native<ours>(queue.get_device())), queue.get_device());
  const sycl::context context = sycl::make_context<ours>(sycl::get_native<ours>(queue.get_context()));
  sycl::queue twin = sycl::make_queue<ours>(sycl::get_native<ours>(queue), context);
  EXPECT_EQ(sycl::get_native<ours>(twin), sycl::get_native<ours>(queue));

  const auto number = make_usm<int>(queue, 1, sycl::usm::alloc::device);
  EXPECT_EQ(sycl::get_pointer_type(number.get(), context), sycl::usm::alloc::device);
  for (int digit = 1; digit <= 6; ++digit) append_to(digit % 2 == 0 ? queue : twin, number.get(), digit);
  twin.wait();
  EXPECT_EQ(download(queue, number.get(), 1)[0], 123456);
}

TYPED_TEST(interop, an_event_made_from_a_native_one_orders_commands) {
  constexpr backend ours = TypeParam::value;
  sycl::queue other;
  const auto number = make_usm<int>(other, 1, sycl::usm::alloc::device);
  const sycl::event slow = this->queue.single_task([out = number.get()] {
    for (int step = 0; step < 100'000; ++step) *static_cast<volatile int*>(out) = step;
  });
  append_to(other, number.get(), 1, sycl::make_event<ours>(sycl::get_native<ours>(slow), other.get_context()));
  other.wait();
  EXPECT_EQ(download(other, number.get(), 1)[0], 999991);
}

/// The function object of a single task is its native kernel's first argument.
struct append_one_digit {
  int* number;
  int digit;
  void operator()() const { *number = *number * 10 + digit; }
};

TYPED_TEST(interop, a_kernel_made_from_a_native_one_takes_arguments_by_position) {
  constexpr backend ours = TypeParam::value;
  if (ours == backend::hip) GTEST_SKIP() << "HIP takes no arguments by position";
  sycl::queue& queue = this->queue;
  const auto number = make_usm<int>(queue, 1, sycl::usm::alloc::device);
  queue.single_task(append_one_digit{number.get(), 1});
  const sycl::kernel own =
      sycl::get_kernel_bundle<append_one_digit, sycl::bundle_state::executable>(queue.get_context())
          .template get_kernel<append_one_digit>();
  EXPECT_THAT([&] { queue.submit([&](sycl::handler& group) { group.single_task(own); }); }, fails_with(errc::invalid));

  const sycl::kernel foreign = sycl::make_kernel<ours>(sycl::get_native<ours>(own), queue.get_context());
  EXPECT_EQ(sycl::get_native<ours>(foreign), sycl::get_native<ours>(own));
  queue.submit([&](sycl::handler& group) {
    group.set_arg(0, append_one_digit{number.get(), 2});
    group.single_task(foreign);
  });
  EXPECT_EQ(download(queue, number.get(), 1)[0], 12);
  EXPECT_THAT(([&] { queue.parallel_for(sycl::nd_range<1>{5, 4}, foreign); }), fails_with(errc::nd_range));
}

TEST(context_bound, another_context_can_still_use_the_buffer) {
  sycl::queue home, away{sycl::context{home.get_device()}, home.get_device()};
  int value = 0;
  sycl::buffer<int> bound{&value, 1, {sycl::property::buffer::context_bound{home.get_context()}}};
  append_digit(home, bound, 1);
  append_digit(away, bound, 2);
  EXPECT_THAT(contents(bound), testing::ElementsAre(12));
}

struct host_core_count {
  using return_type = unsigned;
  static constexpr sycl::backend backend = sycl::backend::host;
  static unsigned query(const sycl::device& device) { return device.get_info<sycl::info::device::max_compute_units>(); }
};

TEST(backend_info, opencls_descriptors_are_refused_on_other_backends) {
  const auto profile = [] { return sycl::device{}.get_info<sycl::info::device::profile>(); };
  if (sycl::device{}.get_backend() == backend::opencl) {
    EXPECT_EQ(profile(), "FULL_PROFILE");
  } else {
    EXPECT_THAT(profile, fails_with(errc::invalid));
  }
}

TEST(backend_info, a_descriptor_answers_only_on_its_own_backend) {
  const sycl::device device;
  if (device.get_backend() == backend::host) {
    EXPECT_EQ(device.get_backend_info<host_core_count>(), host_core_count::query(device));
  } else {
    EXPECT_THAT([&] { device.get_backend_info<host_core_count>(); }, fails_with(errc::backend_mismatch));
  }
}

}  // namespace
