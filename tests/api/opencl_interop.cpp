// OpenCL's own programs, kernels, buffers, images and events, in SYCL.
#include <sycl/backend/opencl.hpp>

#include "common.hpp"

namespace {

using sycl::errc;
using sycl::opencl::get_reference_count;
using testing::ElementsAre;
using enum sycl::bundle_state;
constexpr sycl::backend opencl = sycl::backend::opencl;

class opencl_interop : public testing::Test {
 protected:
  cl_program program_of(const char* source) {
    return clCreateProgramWithSource(native_context, 1, &source, nullptr, nullptr);
  }
  static sycl::kernel only_kernel(const sycl::kernel_bundle<executable>& bundle) {
    EXPECT_EQ(bundle.get_kernel_ids().size(), 1U);
    return bundle.get_kernel(bundle.get_kernel_ids().at(0));
  }
  sycl::kernel kernel_of(const char* source) {
    return only_kernel(sycl::make_kernel_bundle<opencl, executable>(program_of(source), context));
  }
  cl_mem buffer_of(std::vector<int> values) {
    return clCreateBuffer(native_context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int), values.data(), nullptr);
  }
  std::vector<int> read(cl_mem memory, std::size_t count) {
    std::vector<int> values(count);
    clEnqueueReadBuffer(native_queue, memory, CL_TRUE, 0, count * sizeof(int), values.data(), 0, nullptr, nullptr);
    return values;
  }

  sycl::queue queue = in_order_queue();
  sycl::context context = queue.get_context();
  cl_context native_context = sycl::get_native<opencl>(context);
  cl_command_queue native_queue = sycl::get_native<opencl>(sycl::queue{context, queue.get_device()});
};

TEST_F(opencl_interop, a_kernel_takes_accessors_local_memory_pointers_cl_mem_and_values) {
  const sycl::kernel reverse = kernel_of(R"(
    kernel void reverse(global int* values, local int* tile, global int* usm, global int* memory, int scale) {
      tile[get_local_id(0)] = values[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      values[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] * scale + *usm + *memory;
    })");
  EXPECT_EQ(reverse.get_info<sycl::info::kernel::num_args>(), 5U);
  EXPECT_STREQ(reverse.get_kernel_bundle().get_kernel_ids().at(0).get_name(), "reverse");

  const auto usm = make_usm<int>(queue, 1, sycl::usm::alloc::device);
  queue.fill(usm.get(), 1, 1);
  const std::vector<int> start = counting(4);
  sycl::buffer<int> values{start.begin(), start.end()};
  queue.submit([&](sycl::handler& group) {
    group.set_args(sycl::accessor{values, group}, sycl::local_accessor<int>{2, group}, usm.get(), buffer_of({2}), 10);
    group.parallel_for(sycl::nd_range<1>{4, 2}, reverse);
  });
  EXPECT_THAT(contents(values), ElementsAre(13, 3, 33, 23));

  const auto too_many = [&](sycl::handler& group) {
    group.set_arg(5, 0);
    group.single_task(reverse);
  };
  EXPECT_THAT([&] { queue.submit(too_many); }, fails_with(errc::kernel_argument));
}

TEST_F(opencl_interop, the_last_dimension_of_a_range_is_opencls_first) {
  const sycl::kernel sizes = kernel_of(
      "kernel void sizes(global int* out) { for (int d = 0; d < 2; ++d) out[d] = get_global_size(d) * get_work_dim(); "
      "}");
  sycl::buffer<int> out{2};
  queue.submit([&](sycl::handler& group) {
    group.set_arg(0, sycl::accessor{out, group});
    group.parallel_for(sycl::range{3, 5}, sizes);
  });
  EXPECT_THAT(contents(out), ElementsAre(10, 6));
}

TEST_F(opencl_interop, programs_are_compiled_and_linked_as_bundles) {
  const char* const caller = "int answer(void); kernel void ask(global int* out) { *out = answer(); }";
  const char* const callee = "int answer(void) { return 42; }";
  const auto compiled = sycl::compile(sycl::make_kernel_bundle<opencl, input>(program_of(caller), context));
  const auto library = sycl::make_kernel_bundle<opencl, object>(program_of(callee), context);
  for (const auto& linked : {sycl::link({compiled, library}),
                             sycl::opencl::create_bundle<executable>(context, context.get_devices(),
                                                                     {program_of(caller), program_of(callee)})}) {
    sycl::buffer<int> out{1};
    queue.submit([&](sycl::handler& group) {
      group.set_arg(0, sycl::accessor{out, group});
      group.single_task(only_kernel(linked));
    });
    EXPECT_THAT(contents(out), ElementsAre(42));
    EXPECT_THAT(([&] { sycl::make_kernel_bundle<opencl, input>(sycl::get_native<opencl>(linked).at(0), context); }),
                fails_with(errc::invalid));
  }
}

TEST_F(opencl_interop, a_failed_build_gives_the_log_and_opencls_code) {
  try {
    sycl::build(sycl::make_kernel_bundle<opencl, input>(program_of("kernel void k() { misspelt(); }"), context));
    ADD_FAILURE() << "it was built";
  } catch (const sycl::exception& error) {
    EXPECT_EQ(error.code(), errc::build);
    EXPECT_THAT(error.what(), testing::HasSubstr("misspelt"));
    EXPECT_EQ(sycl::opencl::get_error_code(error), CL_BUILD_PROGRAM_FAILURE);
  }
}

TEST_F(opencl_interop, objects_are_retained_for_as_long_as_sycl_has_them) {
  const cl_kernel native = sycl::get_native<opencl>(kernel_of("kernel void k() {}"));
  EXPECT_EQ(get_reference_count(native), 1U);
  {
    const auto bundle = sycl::opencl::create_bundle(context, context.get_devices(), std::vector{native});
    EXPECT_EQ(get_reference_count(native), 2U);
  }
  EXPECT_EQ(get_reference_count(native), 1U);
}

TEST_F(opencl_interop, a_buffer_starts_from_its_cl_mem_when_that_is_available_and_ends_in_it) {
  const cl_mem memory = buffer_of({0, 0});
  const cl_event ready = clCreateUserEvent(native_context, nullptr);
  {
    auto buffer = sycl::make_buffer<opencl, int>(memory, context, sycl::make_event<opencl>({ready, ready}, context));
    const sycl::event appended = append_digit(queue, buffer, 3);
    const int late[] = {1, 2};
    clEnqueueWriteBuffer(native_queue, memory, CL_TRUE, 0, sizeof late, late, 0, nullptr, nullptr);
    clFinish(native_queue);
    EXPECT_FALSE(is_complete(appended));
    clSetUserEventStatus(ready, CL_COMPLETE);
    EXPECT_THAT(read(sycl::get_native<opencl>(buffer).at(0), 2), ElementsAre(13, 23));
    append_digit(queue, buffer, 4);
  }
  EXPECT_THAT(read(memory, 2), ElementsAre(134, 234));
  EXPECT_THAT(([&] { sycl::make_buffer<opencl, sycl::int4>(memory, context); }), fails_with(errc::invalid));
  EXPECT_THAT(([&] { sycl::make_unsampled_image<opencl, 2>(memory, context); }), fails_with(errc::invalid));
}

TEST_F(opencl_interop, an_image_starts_from_its_cl_mem_and_ends_in_it) {
  std::vector<int> pixels = counting(24);
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 3;
  shape.image_height = 2;
  const cl_mem memory = clCreateImage(native_context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data(), nullptr);
  if (memory == nullptr) GTEST_SKIP() << "the driver has no such images";

  const sycl::image_sampler nearest{sycl::addressing_mode::clamp, sycl::coordinate_normalization_mode::unnormalized,
                                    sycl::filtering_mode::nearest};
  auto sampled = sycl::make_sampled_image<opencl, 2>(memory, context, nearest);
  EXPECT_EQ(sampled.get_host_access<sycl::int4>().read(sycl::float2{1.5F, 1.5F}).x(), 16);
  {
    auto image = sycl::make_unsampled_image<opencl, 2>(memory, context);
    EXPECT_EQ(image.get_range(), sycl::range(3, 2));
    image.get_host_access<sycl::int4>().write(sycl::int2{2, 0}, sycl::int4{-1});
  }
  const std::size_t origin[3]{}, all[3]{3, 2, 1};
  clEnqueueReadImage(native_queue, memory, CL_TRUE, origin, all, 0, 0, pixels.data(), 0, nullptr, nullptr);
  EXPECT_THAT(std::vector(&pixels[7], &pixels[13]), ElementsAre(7, -1, -1, -1, -1, 12));
}

TEST_F(opencl_interop, a_host_task_writes_a_buffer_through_a_cl_mem) {
  std::vector<int> values = counting(4);
  {
    sycl::buffer<int> misaligned{&values[1], 3};
    queue.submit([&](sycl::handler& group) {
      group.host_task([access = sycl::accessor{misaligned, group}](const sycl::interop_handle& handle) {
        const cl_command_queue on = handle.get_native_queue<opencl>();
        const cl_mem memory = handle.get_native_mem<opencl>(access).at(0);
        clEnqueueCopyBuffer(on, memory, memory, 0, 2 * sizeof(int), sizeof(int), 0, nullptr, nullptr);
        clFinish(on);
      });
    });
  }
  EXPECT_THAT(values, ElementsAre(0, 1, 2, 1));
}

TEST_F(opencl_interop, an_event_that_never_completes_holds_up_neither_get_native_nor_the_exit) {
  const cl_event never = clCreateUserEvent(native_context, nullptr);
  EXPECT_THAT(sycl::get_native<opencl>(sycl::make_event<opencl>(never, context)), ElementsAre(never));
}

TEST_F(opencl_interop, extensions_are_the_drivers) {
  EXPECT_TRUE(sycl::opencl::has_extension(queue.get_device().get_platform(), "cl_khr_icd"));
  EXPECT_EQ(sycl::opencl::has_extension(queue.get_device(), "cl_khr_fp64"), queue.get_device().has(sycl::aspect::fp64));
  EXPECT_FALSE(sycl::opencl::has_extension(queue.get_device(), "cl_khr"));
}

}  // namespace
