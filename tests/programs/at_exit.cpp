// main returns with work pending: it all runs, and a static buffer is still written back.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <CL/sycl.hpp>

namespace {

constexpr int size = 4096, rounds = 50;
int data[size];
int tasks_run = 0;
bool has_device = false;

/// Made before the buffer, so destroyed after it.
struct final_check {
  ~final_check() {
    const bool is_right = std::vector<int>(data, data + size) == std::vector<int>(size, rounds) && tasks_run == 1;
    if (!has_device) return;
    std::puts(is_right ? "all work was done" : "work was lost");
    if (!is_right) std::abort();
  }
} const check;

cl::sycl::buffer<int> static_buffer{data, size};

}  // namespace

int main() {
  using namespace cl::sycl;
  has_device = !device::get_devices().empty();
  if (!has_device) return 77;  // Skipped.
  queue q{default_selector{}, property::queue::in_order{}};
  std::printf("on %s: ", ext::sickle::backend_name(q.get_backend()));
  for (int round = 0; round < rounds; ++round)
    q.submit([](handler& group) {
      const auto values = static_buffer.get_access<access::mode::read_write, access::target::global_buffer>(group);
      const accessor<int, 1, access::mode::read_write, access::target::local> tile{range<1>{32}, group};
      group.parallel_for<class rotate_and_count>(nd_range<1>{size, 32}, [=](nd_item<1> item) {
        tile[item.get_local_id(0)] = values[item.get_global_id(0)];
        item.barrier(access::fence_space::local_space);
        values[item.get_global_id(0)] = tile[(item.get_local_id(0) + 1) % 32] + 1;
      });
    });
  q.submit([](handler& group) { group.host_task([] { ++tasks_run; }); });
}
