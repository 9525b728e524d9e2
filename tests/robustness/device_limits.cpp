// On a device with its own memory: a working set of twice what is free completes. On CUDA, a kernel then faults.
#include <algorithm>
#include <iostream>

#include <sycl/ext/sickle/device_report.hpp>
#include <sycl/sycl.hpp>

namespace {

bool is_right = true;

void expect(bool holds, const char* rule) {
  std::cout << (holds ? "holds: " : "BROKEN: ") << rule << '\n' << std::flush;
  is_right &= holds;
}

template <typename Call>
std::string error_of(Call call) {
  try {
    call();
    return "";
  } catch (const sycl::exception& error) {
    return error.what();
  }
}

void increment(sycl::queue& queue, sycl::buffer<int>& values, sycl::buffer<long>& total) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor each{values, group};
    group.parallel_for(values.get_range(), sycl::reduction(total, group, sycl::plus<>{}),
                       [=](sycl::id<1> i, auto& sum) { sum += ++each[i]; });
  });
}

/// Leaves between four and five `step`s of the device's memory free.
void* fill_device(const sycl::queue& queue, std::size_t step) {
  for (std::size_t size = queue.get_device().get_info<sycl::info::device::global_mem_size>(); size > 4 * step;
       size -= step) {
    if (void* const largest = sycl::malloc_device(size, queue)) {
      sycl::free(largest, queue);
      return sycl::malloc_device(size - 4 * step, queue);
    }
  }
  return nullptr;
}

void exceed_memory(sycl::queue& queue) {
  const std::size_t step =
      std::min<std::size_t>(queue.get_device().get_info<sycl::info::device::global_mem_size>() / 64, 64 << 20);
  const std::size_t length = step / 2 / sizeof(int);
  constexpr int buffer_count = 20, rounds = 3;
  long sum = 0;
  std::vector<std::vector<int>> homes(buffer_count);
  {
    sycl::buffer<long> total{&sum, 1};
    void* const ballast = fill_device(queue, step);
    expect(ballast != nullptr && sycl::malloc_device(6 * step, queue) == nullptr, "the device is nearly full");
    std::vector<sycl::buffer<int>> buffers;
    buffers.reserve(buffer_count);
    for (int number = 0; std::vector<int>& home : homes) {
      home.assign(length, number++);
      buffers.emplace_back(home);
    }
    for (int round = 0; round < rounds; ++round)
      for (sycl::buffer<int>& each : buffers) increment(queue, each, total);
    queue.wait_and_throw();
    sycl::free(ballast, queue);
  }
  long expected = 0;
  bool are_whole = true;
  for (int number = 0; number < buffer_count; ++number) {
    are_whole &= std::ranges::count(homes[number], number + rounds) == static_cast<long>(length);
    for (int round = 1; round <= rounds; ++round) expected += static_cast<long>(length) * (number + round);
  }
  expect(are_whole && sum == expected, "a working set of twice the free memory completes");
}

void fault(sycl::queue& queue, const std::string& errors) {
  sycl::buffer<int> only_there{1}, at_home_too{1};
  queue.fill(sycl::accessor{only_there}, 1);
  queue.fill(sycl::accessor{at_home_too}, 2);
  queue.wait();
  at_home_too.get_host_access(sycl::read_only);
  queue.single_task<class stray_write>([nowhere = reinterpret_cast<volatile int*>(16)] { *nowhere = 1; });
  queue.wait_and_throw();
  std::cout << errors << '\n' << std::flush;
  expect(errors.find("is lost") != std::string::npos && errors.find("stray_write") != std::string::npos,
         "the handler hears of the loss, and of the kernel in flight");
  for (int time = 0; time < 2; ++time)
    expect(error_of([&] { only_there.get_host_access(); }).find("is lost") != std::string::npos,
           "data that was only there is lost on every access");
  expect(!error_of([&] { queue.fill(sycl::accessor{at_home_too}, 3); }).empty(), "the device refuses more work");

  sycl::queue host{sycl::cpu_selector_v};
  host.submit([&](sycl::handler& group) {
    group.single_task([value = sycl::accessor{at_home_too, group}] { value[0] *= 21; });
  });
  expect(at_home_too.get_host_access()[0] == 42, "other devices go on, with the data that the host had");
}

}  // namespace

int main() {
  if (sycl::device::get_devices(sycl::info::device_type::gpu).empty()) return 77;  // Skipped.
  std::string errors;
  sycl::queue queue{sycl::gpu_selector_v, [&](const sycl::exception_list& list) {
                      for (const std::exception_ptr& each : list)
                        errors += error_of([&] { std::rethrow_exception(each); });
                    }};
  exceed_memory(queue);
  expect(errors.empty(), "there was no asynchronous error");
  if (sycl::ext::sickle::device_label(queue.get_device()).starts_with("cuda")) fault(queue, errors);
  return is_right ? 0 : 1;
}
