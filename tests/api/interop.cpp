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
using backends = testing::Types<on<backend::cuda>, on<backend::hip>, on<backend::opencl>>;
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
  const auto native = sycl::get_native<ours>(slow);
  if constexpr (ours == backend::opencl) {
    append_to(other, number.get(), 1, sycl::make_event<ours>(native.at(0), other.get_context()));
  } else {
    append_to(other, number.get(), 1, sycl::make_event<ours>(native, other.get_context()));
  }
  other.wait();
  EXPECT_EQ(download(other, number.get(), 1)[0], 999991);
}

struct host_core_count {
  using return_type = unsigned;
  static constexpr sycl::backend backend = sycl::backend::host;
  static unsigned query(const sycl::device& device) { return device.get_info<sycl::info::device::max_compute_units>(); }
};

TEST(backend_info, a_descriptor_answers_only_on_its_own_backend) {
  const sycl::device device;
  if (device.get_backend() == backend::host) {
    EXPECT_EQ(device.get_backend_info<host_core_count>(), host_core_count::query(device));
  } else {
    EXPECT_THAT([&] { device.get_backend_info<host_core_count>(); }, fails_with(errc::backend_mismatch));
  }
}

}  // namespace
