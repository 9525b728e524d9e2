// One program on the host, OpenCL and Level Zero at once. The last two have memories of their own here.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <gmock/gmock.h>
#include <level_zero/ze_api.h>
#include <sycl/plugin.h>

#include <mutex>
#include <sycl/sycl.hpp>

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

std::mutex copies_mutex;
std::vector<std::string> copies;

/// Those since the last call.
std::vector<std::string> take_copies() {
  const std::scoped_lock lock{copies_mutex};
  return std::exchange(copies, {});
}

sycl::queue queue_on(sycl::backend backend, const sycl::property_list& properties = {}) {
  return sycl::queue{[=](const sycl::device& device) { return device.get_backend() == backend ? 1 : -1; }, properties};
}

/// Each step appends a digit to every element, so the result spells out which steps ran, and in what order.
class three_backends : public testing::Test {
 protected:
  static void kernel_appends(sycl::queue& queue, sycl::buffer<long>& numbers, int digit) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor data{numbers, group};
      group.parallel_for(numbers.get_range(), [=](sycl::id<1> at) { data[at] = data[at] * 10 + digit; });
    });
  }

  /// It works on the program's own array, so the runtime made no copy on the host either.
  void host_task_appends(sycl::queue& queue, sycl::buffer<long>& numbers, int digit) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor data{numbers, group, sycl::read_write_host_task};
      group.host_task([=, home = values.data()] {
        EXPECT_EQ(&data[0], home);
        for (long& value : data) value = value * 10 + digit;
      });
    });
  }

  static void kernel_reads(sycl::queue& queue, sycl::buffer<long>& numbers) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor data{numbers, group, sycl::read_only};
      group.single_task([=] { static_cast<void>(data[0]); });
    });
  }

  void SetUp() override { take_copies(); }

  std::vector<long> values = std::vector<long>(1000, 0);
  sycl::queue host = queue_on(sycl::backend::host);
  sycl::queue opencl = queue_on(sycl::backend::opencl);
  sycl::queue level_zero = queue_on(sycl::backend::level_zero);
};

TEST_F(three_backends, pass_a_buffer_along_with_host_tasks_between_and_copy_it_only_to_cross) {
  {
    sycl::buffer numbers{values};
    kernel_appends(opencl, numbers, 1);
    kernel_appends(opencl, numbers, 2);
    host_task_appends(opencl, numbers, 3);
    kernel_appends(level_zero, numbers, 4);
    kernel_appends(level_zero, numbers, 5);
    host_task_appends(level_zero, numbers, 6);
    kernel_appends(host, numbers, 7);
    host_task_appends(opencl, numbers, 8);
  }
  EXPECT_THAT(values, Each(12345678));
  EXPECT_THAT(take_copies(), ElementsAre("8000 bytes to opencl", "8000 bytes from opencl", "8000 bytes to level_zero",
                                         "8000 bytes from level_zero"));
}

TEST_F(three_backends, keep_their_copies_until_someone_writes) {
  sycl::buffer numbers{values};
  kernel_appends(level_zero, numbers, 1);
  kernel_reads(opencl, numbers);
  opencl.wait();
  EXPECT_THAT(take_copies(),
              ElementsAre("8000 bytes to level_zero", "8000 bytes from level_zero", "8000 bytes to opencl"));

  for (sycl::queue* queue : {&host, &level_zero, &opencl}) kernel_reads(*queue, numbers);
  EXPECT_EQ(sycl::host_accessor(numbers, sycl::read_only)[999], 1);
  kernel_appends(opencl, numbers, 2);
  opencl.wait();
  EXPECT_THAT(take_copies(), IsEmpty());

  EXPECT_EQ(sycl::host_accessor(numbers, sycl::read_only)[999], 12);
  EXPECT_THAT(take_copies(), ElementsAre("8000 bytes from opencl"));
}

TEST_F(three_backends, do_not_fetch_what_is_about_to_be_overwritten) {
  {
    sycl::buffer numbers{values};
    for (sycl::queue* queue : {&opencl, &level_zero}) {
      queue->submit([&](sycl::handler& group) {
        group.fill(sycl::accessor{numbers, group, sycl::write_only, sycl::no_init}, queue == &opencl ? 1L : 2L);
      });
    }
  }
  EXPECT_THAT(values, Each(2));
  EXPECT_THAT(take_copies(), ElementsAre("8000 bytes from level_zero"));
}

/// `fill_natively(queue, cell)` queues a command of the backend's own that stores `native_value`.
constexpr int native_value = 5;
void expect_native_commands_keep_their_place(sycl::backend backend, auto fill_natively) {
  sycl::queue queue = queue_on(backend, {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}});
  int* const cell = sycl::malloc_shared<int>(1, queue);
  for (int round = 0; round < 20; ++round) {
    queue.single_task([=] { *cell = 1; });
    fill_natively(queue, cell);
    queue.single_task([=] { *cell += 2; }).wait();
    ASSERT_EQ(*cell, native_value + 2);
    fill_natively(queue, cell);
    queue.wait();
    ASSERT_EQ(*cell, native_value);
  }
  sycl::free(cell, queue);
}

TEST(native_queue, of_opencl_runs_the_programs_commands_in_order_with_ours) {
  expect_native_commands_keep_their_place(sycl::backend::opencl, [](sycl::queue& queue, int* cell) {
    EXPECT_EQ(clEnqueueSVMMemcpy(sycl::get_native<sycl::backend::opencl>(queue), CL_FALSE, cell, &native_value,
                                 sizeof *cell, 0, nullptr, nullptr),
              CL_SUCCESS);
  });
}

TEST(native_queue, of_the_programs_own_opencl_context_runs_kernels_after_its_event) {
  constexpr auto opencl = sycl::backend::opencl;
  const sycl::device device = queue_on(opencl).get_device();
  EXPECT_EQ(sycl::make_platform<opencl>(sycl::get_native<opencl>(device.get_platform())), device.get_platform());
  cl_device_id id = sycl::get_native<opencl>(device);
  cl_context own_context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue own_queue = clCreateCommandQueueWithProperties(own_context, id, nullptr, nullptr);
  cl_event go = clCreateUserEvent(own_context, nullptr);

  EXPECT_THROW(sycl::make_queue<opencl>(own_queue, sycl::context{device}), sycl::exception);
  const sycl::context context = sycl::make_context<opencl>(own_context);
  sycl::queue queue = sycl::make_queue<opencl>(own_queue, context);
  clReleaseCommandQueue(own_queue);
  clReleaseContext(own_context);

  int* const cell = sycl::malloc_host<int>(1, queue);
  queue.single_task(sycl::make_event<opencl>(go, context), [=] { *cell += 1; });
  *cell = native_value;
  EXPECT_FALSE(queue.khr_empty());
  clSetUserEventStatus(go, CL_COMPLETE);
  clReleaseEvent(go);
  queue.wait();
  EXPECT_EQ(*cell, native_value + 1);
  sycl::free(cell, queue);
}

TEST(native_queue, of_level_zero_runs_the_programs_commands_in_order_with_ours) {
  expect_native_commands_keep_their_place(sycl::backend::level_zero, [](sycl::queue& queue, int* cell) {
    EXPECT_EQ(zeCommandListAppendMemoryCopy(sycl::get_native<sycl::backend::level_zero>(queue), cell, &native_value,
                                            sizeof *cell, nullptr, 0, nullptr),
              ZE_RESULT_SUCCESS);
  });
}

}  // namespace

/// Called by spy_plugin.c.
extern "C" [[gnu::visibility("default")]] void note_copy(const char* backend, const sickle_copy* copy) {
  const char* const direction = copy->source_kind == SICKLE_MEMORY_PAGEABLE        ? " bytes to "
                                : copy->destination_kind == SICKLE_MEMORY_PAGEABLE ? " bytes from "
                                                                                   : " bytes within ";
  const std::scoped_lock lock{copies_mutex};
  copies.push_back(std::to_string(copy->extent[0] * copy->extent[1] * copy->extent[2]) + direction + backend);
}
