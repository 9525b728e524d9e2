// What a submit costs, in time and memory, as commands pile up behind something that has not finished.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <future>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

using clock_type = std::chrono::steady_clock;

constexpr long window = 10'000, backlog = 1'000'000, windows_compared = 5;

long resident_bytes() {
  long mapped = 0, resident = 0;
  std::ifstream{"/proc/self/statm"} >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// Host memory that a kernel can poll, or a host task can wait on, until the program opens it.
class gate {
 public:
  explicit gate(sycl::queue& queue) : queue_(queue), flag_(sycl::malloc_host<int>(1, queue)) { *flag_ = 0; }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() { sycl::free(flag_, queue_); }

  void hold(sycl::handler& group, bool on_device) {
    if (on_device) {
      group.single_task([flag = flag_] {
        while (system_atomic{*flag}.load() == 0) {
        }
      });
    } else {
      group.host_task([this] { opened_.get_future().wait(); });
    }
  }
  void open() {
    system_atomic{*flag_}.store(1);
    opened_.set_value();
  }

 private:
  using system_atomic = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>;
  sycl::queue& queue_;
  int* flag_;
  std::promise<void> opened_;
};

enum class shape { usm_chain, buffer_chain, readers };

/// Returns whether every command ran.
bool measure(shape kind, bool behind_kernel) {
  sycl::queue queue = kind == shape::usm_chain ? sycl::queue{sycl::property::queue::in_order{}} : sycl::queue{};
  const int one = 1;
  sycl::buffer<int> input{&one, 1};
  int* const count = sycl::malloc_device<int>(1, queue);
  queue.memset(count, 0, sizeof(int)).wait();

  const auto add = [count](int amount) {
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>{* count} += amount;
  };
  const auto submit = [&] {
    queue.submit([&](sycl::handler& group) {
      if (kind == shape::usm_chain) return group.single_task([=] { add(1); });
      if (kind == shape::readers)
        return group.single_task([=, in = sycl::accessor{input, group, sycl::read_only}] { add(in[0]); });
      group.single_task([=, in = sycl::accessor{input, group, sycl::read_write}] { add(in[0]); });
    });
  };
  submit();
  queue.wait();

  gate blocker{queue};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor held{input, group, sycl::read_write};
    blocker.hold(group, behind_kernel);
  });
  const long resident_before = resident_bytes();
  std::vector<double> costs;
  for (long pending = 0; pending < backlog + window * windows_compared; pending += window) {
    const auto start = clock_type::now();
    for (long i = 0; i < window; ++i) submit();
    costs.push_back(std::chrono::duration<double, std::nano>(clock_type::now() - start).count() / window);
  }
  const long submitted = static_cast<long>(costs.size()) * window;
  const long bytes_each = (resident_bytes() - resident_before) / submitted;
  blocker.open();
  queue.wait();

  std::printf("%8.0f %10.0f %10ld\n", median({costs.begin() + 1, costs.begin() + 1 + windows_compared}),
              median({costs.end() - windows_compared, costs.end()}), bytes_each);
  int seen = 0;
  queue.copy(count, &seen, 1).wait();
  sycl::free(count, queue);
  return seen == submitted + 1;
}

/// Returns whether every command ran.
bool measure_completed() {
  sycl::queue queue;
  const long zero = 0;
  sycl::buffer<long> count{&zero, 1};
  constexpr long total = 10'000'000;
  for (long done = 1; done <= total; ++done) {
    queue.submit([&](sycl::handler& group) { group.single_task([sum = sycl::accessor{count, group}] { ++sum[0]; }); });
    if (done % window == 0) queue.wait();
    if (done == total / 10 || done == total)
      std::printf("%ld KiB resident after %ld commands\n", resident_bytes() >> 10, done);
  }
  return sycl::host_accessor{count}[0] == total;
}

}  // namespace

// One measurement to a process, so that memory which an earlier one freed hides nothing.
int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::vector<std::string> shapes{"usm-chain", "buffer-chain", "readers"};
  bool is_right = false;
  if (words == std::vector<std::string>{"completed"}) {
    is_right = measure_completed();
  } else if (const auto found = std::find(shapes.begin(), shapes.end(), words.empty() ? "" : words[0]);
             found != shapes.end() && words.size() == 2 && (words[1] == "kernel" || words[1] == "host-task")) {
    std::printf("%-12s behind a %-9s (ns at 10,000 pending, ns at 1,000,000, bytes each):", words[0].c_str(),
                words[1].c_str());
    is_right = measure(static_cast<shape>(found - shapes.begin()), words[1] == "kernel");
  } else {
    std::fputs("usage: backlog usm-chain|buffer-chain|readers kernel|host-task, or: backlog completed\n", stderr);
    return 2;
  }
  if (!is_right) std::fputs("wrong result\n", stderr);
  return is_right ? 0 : 1;
}
