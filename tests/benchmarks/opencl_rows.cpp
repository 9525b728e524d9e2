// The submission rows as bare OpenCL calls, on the first device: an in-order queue, SVM, and no events.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "row.hpp"

namespace {

/// Any failure shows as a wrong count. Its handles go with the process, which runs one row.
class device_counter {
 public:
  device_counter() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    const char* source = "kernel void bump(global long* count) { ++*count; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    kernel_ = clCreateKernel(program, "bump", nullptr);
    const long zero = 0;
    address_ = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof zero, 0);
    clEnqueueSVMMemcpy(queue_, CL_TRUE, address_, &zero, sizeof zero, 0, nullptr, nullptr);
  }

  void bump() {
    const std::size_t one = 1;
    clSetKernelArgSVMPointer(kernel_, 0, address_);
    clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &one, &one, 0, nullptr, nullptr);
  }
  void wait() { clFinish(queue_); }
  long value() {
    long count = 0;
    clEnqueueSVMMemcpy(queue_, CL_TRUE, &count, address_, sizeof count, 0, nullptr, nullptr);
    return count;
  }

 private:
  cl_command_queue queue_;
  cl_kernel kernel_;
  void* address_;
};

/// `length` launches, with a wait after every `stride` of them.
void measure_launches(benchmark::State& state, int length, int stride) {
  device_counter counter;
  const auto batch = [&] {
    for (int done = 0; done < length; done += stride) {
      for (int i = 0; i < stride; ++i) counter.bump();
      counter.wait();
    }
  };
  row::measure(state, length, batch, [&](long batches) { return counter.value() == batches * length; });
}

}  // namespace

ROW(submit_and_wait) { measure_launches(state, row::round_trips, 1); }

ROW(tiny_kernel_usm) { measure_launches(state, row::chain_length, row::chain_length); }

BENCHMARK_MAIN();
