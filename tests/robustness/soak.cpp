// Eight threads submit commands of every kind, and the memory in use stays flat.
// usage: soak [COMMANDS]
#include <unistd.h>

#include <barrier>
#include <fstream>
#include <iostream>
#include <thread>

#include <sycl/sycl.hpp>

#include "heap.hpp"

namespace {

constexpr long thread_count = 8, sample_count = 10;
constexpr long commands_per_round = 1000;
/// Pools and lanes keep what the fullest moment needed. A leak of 16 bytes a command passes this in the shortest run.
constexpr long allowed_growth = 2 << 20;

/// Never waits for a queue, so the lanes must let go of finished commands by themselves.
class submitter {
 public:
  submitter(sycl::queue& shared_queue, sycl::buffer<long>& shared_one)
      : shared_queue_(shared_queue), shared_one_(shared_one) {
    own_queue_.memset(counter_, 0, sizeof(long));
    shared_queue_.fill(sycl::accessor{total_}, 0L);
  }

  void run_round() {
    constexpr long usm_kernels = 700, accessor_kernels = commands_per_round - usm_kernels - 4;
    for (long left = usm_kernels; left != 0; --left) own_queue_.single_task([counter = counter_] { ++*counter; });
    for (long left = accessor_kernels; left != 0; --left) add_one(shared_queue_, total_);
    shared_queue_.submit(
        [&](sycl::handler& group) { group.host_task([total = sycl::accessor{total_, group}] { ++total[0]; }); });

    long home = 0;
    {
      sycl::queue passing_queue{sycl::property::queue::in_order{}};
      sycl::buffer<long> passing_buffer{&home, 1};
      add_one(passing_queue, passing_buffer);
    }
    long* const passing_memory = sycl::malloc_device<long>(1, own_queue_);
    long counted = 0;
    own_queue_.copy(counter_, passing_memory, 1);
    const sycl::event copied = own_queue_.copy(passing_memory, &counted, 1);
    sycl::free(passing_memory, own_queue_);
    copied.wait();

    ++rounds_;
    is_right &= home == 1 && counted == rounds_ * usm_kernels &&
                total_.get_host_access(sycl::read_only)[0] == rounds_ * (accessor_kernels + 1);
  }

  bool is_right = true;

 private:
  void add_one(sycl::queue& queue, sycl::buffer<long>& target) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor to{target, group};
      const sycl::accessor one{shared_one_, group, sycl::read_only};
      group.single_task([=] { to[0] += one[0]; });
    });
  }

  sycl::queue& shared_queue_;
  sycl::buffer<long>& shared_one_;
  sycl::queue own_queue_{sycl::property::queue::in_order{}};
  long* counter_ = sycl::malloc_device<long>(1, own_queue_);
  sycl::buffer<long> total_{1};
  long rounds_ = 0;
};

std::size_t resident_bytes() {
  std::size_t all = 0, resident = 0;
  std::ifstream{"/proc/self/statm"} >> all >> resident;
  return resident * getpagesize();
}

}  // namespace

int main(int argc, char** argv) {
  const long commands = argc > 1 ? std::stol(argv[1]) : 400'000;
  const long rounds_per_sample = std::max(commands / (thread_count * sample_count * commands_per_round), 1L);
  sycl::queue shared_queue;
  const long one = 1;
  sycl::buffer<long> shared_one{&one, 1};

  std::vector<long> heap;
  std::barrier pause{thread_count, [&]() noexcept {
                       heap.push_back(heap_in_use());
                       std::cout << heap.size() * rounds_per_sample * thread_count * commands_per_round
                                 << " commands: " << heap.back() / 1024 << " KiB of heap in use, "
                                 << resident_bytes() / 1024 << " KiB resident" << '\n'
                                 << std::flush;
                     }};
  std::atomic<bool> is_right = true;
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (long thread = 0; thread < thread_count; ++thread)
      threads.emplace_back([&] {
        submitter self{shared_queue, shared_one};
        for (long sample = 0; sample < sample_count; ++sample) {
          for (long round = 0; round < rounds_per_sample; ++round) self.run_round();
          pause.arrive_and_wait();
        }
        if (!self.is_right) is_right = false;
      });
  }
  const bool is_flat = heap.back() <= heap[sample_count / 2 - 1] + allowed_growth;
  std::cout << (is_right ? "results are right" : "RESULTS ARE WRONG") << ", and memory "
            << (is_flat ? "is flat" : "GROWS") << '\n';
  return is_right && is_flat ? 0 : 1;
}
