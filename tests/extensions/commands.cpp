// What DPC++'s extensions add to queues and devices.
#include <dlfcn.h>

#include <atomic>
#include <climits>

#include <sycl/ext/oneapi/backend/hip.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/ext/oneapi/experimental/backend/cuda.hpp>

#include "api/common.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace syclex = oneapi::experimental;
namespace intel_info = sycl::ext::intel::info::device;
using sycl::aspect;
using sycl::backend;
using sycl::errc;
using testing::Each;
using testing::ElementsAre;

/// Slowly, so that a command that does not wait for it finds another value.
sycl::event count_up_to(sycl::queue& queue, int* number, int last) {
  return queue.single_task([=] {
    for (int step = last - 200'000; step <= last; ++step) *static_cast<volatile int*>(number) = step;
  });
}

TEST(barrier, it_parts_all_earlier_commands_from_all_later_ones) {
  sycl::queue queue;
  const auto cells = make_usm<int>(queue, 8);
  int* const cell = cells.get();
  gate held;
  const sycl::event task = held.submit(queue);
  queue.single_task(task, [=] { cell[0] = 5; });
  for (int i = 1; i < 4; ++i) count_up_to(queue, cell + i, 5);
  const sycl::event barrier = queue.ext_oneapi_submit_barrier();
  for (int i = 0; i < 4; ++i) queue.single_task([=] { cell[4 + i] = cell[i] + 1; });
  EXPECT_FALSE(is_complete(barrier) || queue.ext_oneapi_empty());
  held.open();
  queue.submit([](sycl::handler& group) { group.ext_oneapi_barrier(); }).wait();
  EXPECT_THAT(std::vector(cell + 4, cell + 8), Each(6));
}

TEST(barrier, it_waits_for_commands_whose_events_are_gone) {
  for (sycl::queue queue : {sycl::queue{}, in_order_queue()}) {
    const auto cells = make_usm<int>(queue, 6);
    for (int i = 0; i < 6; ++i) count_up_to(queue, &cells[i], 5);
    queue.ext_oneapi_submit_barrier().wait();
    EXPECT_THAT(std::vector(&cells[0], &cells[0] + 6), Each(5));
  }
}

TEST(barrier, with_a_list_it_waits_for_that_alone) {
  sycl::queue queue, other;
  const auto cells = make_usm<int>(queue, 2);
  gate unlisted;
  unlisted.submit(queue);
  queue.ext_oneapi_submit_barrier({count_up_to(other, &cells[0], 5)});
  queue.single_task([cell = cells.get()] { cell[1] = cell[0]; }).wait();
  EXPECT_EQ(cells[1], 5);
}

/// Calls a function of a vendor's library that a plugin has loaded.
template <typename... Arguments>
int call(const char* library, const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), name))(arguments...);
}

const char* hip_library() {
  for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6"})
    if (dlopen(name, RTLD_NOW | RTLD_NOLOAD) != nullptr) return name;
  return "libamdhip64.so.5";
}

int copy_natively(sycl::interop_handle handle, int* to, const int* from) {
  constexpr std::size_t size = sizeof(int);
  switch (handle.get_backend()) {
    case backend::ext_oneapi_cuda:
      return call("libcuda.so.1", "cuMemcpyAsync", to, from, size, handle.get_native_queue<backend::ext_oneapi_cuda>());
    case backend::ext_oneapi_hip:
      return call(hip_library(), "hipMemcpyAsync", to, from, size, 4,
                  handle.get_native_queue<backend::ext_oneapi_hip>());
    case backend::opencl:
      return call("libOpenCL.so.1", "clEnqueueSVMMemcpy", handle.get_native_queue<backend::opencl>(), 0U, to, from,
                  size, 0U, nullptr, nullptr);
    case backend::ext_oneapi_level_zero:
      return call("libze_loader.so.1", "zeCommandListAppendMemoryCopy",
                  handle.get_native_queue<backend::ext_oneapi_level_zero>(), to, from, size, nullptr, 0U, nullptr);
    default: *to = *from; return 0;
  }
}

bool has_native_queues(const sycl::queue& queue) {
  return testing::Value(queue.get_backend(),
                        testing::AnyOf(backend::cuda, backend::hip, backend::opencl, backend::level_zero));
}

TEST(native_command, its_work_keeps_its_place_and_the_host_waits_for_nothing) {
  for (sycl::queue queue : {sycl::queue{}, in_order_queue()}) {
    const auto cells = make_usm<int>(queue, 3, sycl::usm::alloc::device);
    const auto flag = make_usm<int>(queue, 1);
    std::atomic<int> status = -1;
    int* const cell = cells.get();
    const auto finish = [=] { cell[2] = cell[1] + 1; };
    queue.single_task(finish).wait();  // Loading a kernel may wait for the device.

    const sycl::event blocked = queue.single_task([=, go = flag.get()] {
      while (*static_cast<volatile int*>(go) == 0) {
      }
      cell[0] = 41;
    });
    const sycl::event native = queue.submit([&](sycl::handler& group) {
      group.depends_on(blocked);
      group.ext_codeplay_enqueue_native_command(
          [=, &status](sycl::interop_handle handle) { status = copy_natively(handle, cell + 1, cell); });
    });
    const sycl::event last = queue.single_task(native, finish);
    EXPECT_EQ(status, has_native_queues(queue) ? 0 : -1);
    EXPECT_FALSE(is_complete(native));
    __atomic_store_n(flag.get(), 1, __ATOMIC_SEQ_CST);
    sycl::event::wait({last});
    EXPECT_THAT(download(queue, cell, 3), ElementsAre(41, 41, 42));
  }
}

TEST(native_command, what_it_throws_is_an_asynchronous_error) {
  std::size_t errors = 0;
  sycl::queue queue{[&](const sycl::exception_list& list) { errors += list.size(); }};
  queue.submit([](sycl::handler& group) {
    group.ext_codeplay_enqueue_native_command([](sycl::interop_handle) { throw std::runtime_error("refused"); });
  });
  queue.wait_and_throw();
  EXPECT_EQ(errors, 1);
}

TEST(enqueue_functions, they_submit_to_a_queue_or_fill_a_handler) {
  const sycl::queue queue{{oneapi::property::queue::priority_high{}, oneapi::property::queue::discard_events{}}};
  EXPECT_TRUE(queue.has_property<oneapi::property::queue::priority_high>());
  EXPECT_FALSE(queue.has_property<sycl::ext::intel::property::queue::immediate_command_list>());
  sycl::queue same = queue;
  const auto cells = make_usm<int>(same, 5, sycl::usm::alloc::shared);
  int* const cell = cells.get();
  syclex::fill(queue, cell, 1, 4);
  syclex::barrier(queue);
  syclex::submit(queue, [&](sycl::handler& group) {
    syclex::nd_launch(group, sycl::nd_range<1>(4, 2),
                      [=](sycl::nd_item<1> it) { cell[it.get_global_id(0)] += it.get_group(0); });
  });
  syclex::barrier(queue);
  syclex::parallel_for(
      queue, sycl::range<1>(4), [=](sycl::id<1> i, auto& sum) { sum += cell[i]; },
      sycl::reduction(cell + 4, sycl::plus<>()));
  same.wait();
  EXPECT_THAT(download(same, cell, 5), ElementsAre(1, 1, 2, 2, 6));
}

TEST(memcpy2d, it_leaves_the_gaps_between_rows_alone) {
  sycl::queue queue = in_order_queue();
  const auto rows = make_usm<int>(queue, 8, sycl::usm::alloc::device);
  const std::vector<int> source = counting(6);
  queue.ext_oneapi_fill2d(rows.get() + 2, 4, 9, 1, 2);
  queue.ext_oneapi_copy2d(source.data() + 1, 3, rows.get(), 4, 2, 2);
  EXPECT_THAT(download(queue, rows.get(), 8), ElementsAre(1, 2, 9, 0, 4, 5, 9, 0));
  EXPECT_THAT([&] { queue.ext_oneapi_memcpy2d(rows.get(), 4, source.data(), 8, 8, 2); },
              fails_with(errc::invalid, "pitch"));
}

TEST(device_info, free_memory_falls_with_an_allocation) {
  sycl::queue queue;
  const sycl::device device = queue.get_device();
  const auto free_memory = [&] { return device.get_info<intel_info::free_memory>(); };
  if (!device.has(aspect::ext_intel_free_memory)) {
    EXPECT_THAT(device.get_backend(), testing::Not(testing::AnyOf(backend::host, backend::cuda, backend::hip)));
    EXPECT_THAT(free_memory, fails_with(errc::feature_not_supported, "aspect::ext_intel_free_memory"));
    return;
  }
  constexpr std::size_t size = 1 << 30;
  const std::uint64_t total = device.get_info<sycl::info::device::global_mem_size>();
  EXPECT_THAT(free_memory(), testing::AllOf(testing::Gt(0), testing::Lt(total)));
  // The host's pages count only once they are touched.
  if (device.is_cpu()) return;
  const auto block = make_usm<char>(queue, size, sycl::usm::alloc::device);
  EXPECT_LE(free_memory(), total - size);
}

TEST(device_info, a_device_has_a_uuid_or_says_that_it_has_none) {
  const sycl::device device;
  if (device.get_backend() == backend::cuda) {
    unsigned char expected[16] = {};
    ASSERT_EQ(call("libcuda.so.1", "cuDeviceGetUuid_v2", +expected, sycl::get_native<backend::cuda>(device)), 0);
    EXPECT_THAT(device.get_info<intel_info::uuid>(), testing::ElementsAreArray(expected));
    EXPECT_THAT(device.get_info<intel_info::pci_address>(),
                testing::MatchesRegex("[0-9a-f]{4}(:[0-9a-f]{2}){2}\\.[0-7]"));
    EXPECT_GE(device.get_info<intel_info::memory_bus_width>(), 32);
    EXPECT_THAT(device.get_info<intel_info::memory_clock_rate>(),
                testing::AllOf(testing::Gt(100), testing::Lt(100'000)));
  } else if (device.has(aspect::ext_intel_device_info_uuid)) {
    EXPECT_THAT(device.get_info<intel_info::uuid>(), testing::Contains(testing::Ne(0)));
  } else {
    EXPECT_THAT([&] { device.get_info<intel_info::uuid>(); }, fails_with(errc::feature_not_supported));
  }
}

TEST(device_info, the_architecture_is_the_one_that_code_is_made_for) {
  using syclex::architecture;
  const sycl::device device;
  const architecture own = device.get_info<syclex::info::device::architecture>();
  EXPECT_EQ(device.ext_oneapi_architecture_is(architecture::x86_64), device.is_cpu());
  if (device.get_backend() != backend::cuda) return;
  EXPECT_EQ(own == architecture::nvidia_gpu_sm_90, device.get_info<sycl::info::device::version>() == "9.0");
  EXPECT_TRUE(device.ext_oneapi_architecture_is(syclex::arch_category::nvidia_gpu));
  EXPECT_FALSE(device.ext_oneapi_architecture_is(syclex::arch_category::intel_gpu));
}

TEST(aspects, a_program_can_list_their_names) {
  std::vector<std::pair<aspect, std::string>> names;
#define __SYCL_ASPECT(name, number) names.emplace_back(aspect::name, #name);
#include <sycl/info/aspects.def>
#include <sycl/info/aspects_deprecated.def>
#undef __SYCL_ASPECT
  EXPECT_THAT(names, testing::Contains(testing::Pair(aspect::fp64, "fp64")));
}

class resident;

TEST(launch_queries, resident_groups_depend_on_what_each_takes) {
  sycl::queue queue;
  const sycl::device device = queue.get_device();
  queue.parallel_for<resident>(sycl::nd_range<1>(1, 1), [](sycl::nd_item<1>) {}).wait();
  const sycl::kernel_id id = sycl::get_kernel_id<resident>();
  const sycl::kernel kernel =
      sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(), {device}, {id}).get_kernel(id);
  const auto count = [&](std::size_t local_memory) {
    return kernel.ext_oneapi_get_info<syclex::info::kernel_queue_specific::max_num_work_groups>(queue, 32,
                                                                                                local_memory);
  };
  const std::size_t units = device.get_info<sycl::info::device::max_compute_units>();
  const std::size_t room = device.get_info<sycl::info::device::local_mem_size>();
  EXPECT_GE(count(0), device.get_backend() == backend::cuda ? 2 * units : units);
  EXPECT_GE(count(room / 4 * 3), units);
  EXPECT_EQ(count(room + 1), 0);
}

TEST(launch_queries, the_limits_on_work_groups_fit_an_int) {
  const sycl::id<3> most = sycl::device{}.get_info<syclex::info::device::max_work_groups<3>>();
  for (int d = 0; d < 3; ++d) EXPECT_THAT(most[d], testing::AllOf(testing::Ge(65535), testing::Le(INT_MAX)));
}

TEST(peer_access, a_device_is_not_its_own_peer) {
  const sycl::device device;
  EXPECT_FALSE(device.ext_oneapi_can_access_peer(device));
  EXPECT_THAT([&] { device.ext_oneapi_enable_peer_access(device); }, fails_with(errc::feature_not_supported));
  EXPECT_THAT([&] { device.ext_oneapi_disable_peer_access(device); }, fails_with(errc::invalid, "not enabled"));
}

TEST(peer_access, once_enabled_a_kernel_reads_the_peers_memory) {
  std::vector<sycl::device> devices = sycl::platform{}.get_devices();
  if (devices.size() == 1 && devices[0].get_info<sycl::info::device::partition_max_sub_devices>() > 1)
    devices = devices[0].create_sub_devices<sycl::info::partition_property::partition_equally>(1);
  if (devices.size() < 2 || !devices[0].ext_oneapi_can_access_peer(devices[1])) GTEST_SKIP() << "no device has a peer";
  sycl::queue here{devices[0]}, there{devices[1]};
  const auto theirs = make_usm<int>(there, 1, sycl::usm::alloc::device);
  const auto ours = make_usm<int>(here, 1);
  devices[0].ext_oneapi_enable_peer_access(devices[1]);
  EXPECT_THAT([&] { devices[0].ext_oneapi_enable_peer_access(devices[1]); }, fails_with(errc::invalid, "already"));
  EXPECT_THAT([&] { devices[1].ext_oneapi_disable_peer_access(devices[0]); }, fails_with(errc::invalid));
  here.single_task(there.fill(theirs.get(), 7, 1), [to = ours.get(), from = theirs.get()] { *to = *from; }).wait();
  devices[0].ext_oneapi_disable_peer_access(devices[1]);
  EXPECT_EQ(ours[0], 7);
}

}  // namespace
