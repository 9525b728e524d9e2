// Scenes for sycl-inspect advise, trace and graph.
#include <unistd.h>

#include <numeric>
#include <optional>
#include <vector>

#include "scenes.hpp"

template <char... Letters>
struct odd_name;

namespace {

constexpr std::size_t side = 256, n = side * side;
constexpr int rounds = 20;

sycl::event add_one(sycl::queue& q, float* data) {
  return q.parallel_for(n, [=](std::size_t i) { data[i] += 1; });
}

void add_one(sycl::queue& q, sycl::buffer<float>& data) {
  q.submit([&](sycl::handler& h) {
    const sycl::accessor values{data, h};
    h.parallel_for(n, [=](std::size_t i) { values[i] += 1; });
  });
}

float* zeros(sycl::queue& q, std::size_t count = n) {
  auto* const data = sycl::malloc_device<float>(count, q);
  q.fill(data, 0.0F, count).wait();
  return data;
}

void buffer_in_a_loop(sycl::queue& q, bool faulty) {
  std::vector<float> data(n);
  for (int round = 0; round < (faulty ? rounds : 1); ++round) {
    sycl::buffer<float> grid{data};  // at: buffer_in_a_loop
    for (int step = 0; step < (faulty ? 1 : rounds); ++step) add_one(q, grid);
  }
  expect(data[n / 2] == rounds);
}

void copy_in_a_loop(sycl::queue& q, bool faulty) {
  std::vector<float> input(n);
  float* const data = zeros(q);
  for (int round = 0; round < rounds; ++round) {
    if (!faulty) ++input[n - 1];
    q.copy(input.data(), data, n).wait();  // at: copy_in_a_loop
    add_one(q, data);
  }
}

void allocation_in_a_loop(sycl::queue& q, bool faulty) {
  float* data = nullptr;
  for (int round = 0; round < rounds; ++round) {
    if (faulty) sycl::free(std::exchange(data, nullptr), q);
    if (data == nullptr) data = sycl::malloc_device<float>(n, q);  // at: allocation_in_a_loop
  }
}

void unread_copy(sycl::queue& q, bool faulty) {
  std::vector<float> result(n);
  float* const data = zeros(q);
  for (int round = 1; round <= rounds; ++round) {
    add_one(q, data);
    q.copy(data, result.data(), n).wait();  // at: unread_copy
    if (!faulty || round == rounds) expect(result[n / 2] == static_cast<float>(round));
  }
}

/// Only the system reads it.
void unread_or_saved(sycl::queue& q, bool faulty) {
  std::vector<float> result(n);
  {
    sycl::buffer<float> grid{result};  // at: unread_or_saved
    add_one(q, grid);
  }
  FILE* const file = std::tmpfile();
  expect(faulty || write(fileno(file), result.data(), n * sizeof(float)) == n * sizeof(float));
  std::fclose(file);
}

void row_by_row(sycl::queue& q, bool faulty) {
  std::vector<float> input(n);
  std::iota(input.begin(), input.end(), 0);
  float* const data = zeros(q);
  const std::size_t piece = faulty ? side : n;
  for (std::size_t at = 0; at < n; at += piece) q.copy(input.data() + at, data + at, piece);  // at: row_by_row
  q.wait();
}

void wait_between_kernels(sycl::queue& q, bool faulty) {
  float* const data = zeros(q);
  for (int round = 0; round < rounds; ++round) {
    add_one(q, data);
    if (faulty) q.wait();  // at: wait_between_kernels
  }
}

/// The host needs this wait if it can see a sum.
void wait_for_a_sum(sycl::queue& q, bool faulty) {
  auto* const sum = sycl::malloc<int>(1, q, faulty ? sycl::usm::alloc::device : sycl::usm::alloc::shared);
  for (int round = 0; round < rounds; ++round) q.single_task([=] { *sum = round; }).wait();  // at: wait_for_a_sum
}

void one_work_item(sycl::queue& q, bool faulty) {
  constexpr std::size_t count = 1 << 20;
  float* const data = zeros(q, count);
  const std::size_t items = faulty ? 1 : count;
  q.parallel_for(items, [=](std::size_t first) {  // at: one_work_item
    for (std::size_t i = first; i < count; i += items) data[i] = sycl::sqrt(data[i] + 1);
  });
}

void swapped_dimensions(sycl::queue& q, bool faulty) {
  float* const data = zeros(q);
  q.parallel_for(sycl::range{side, side}, [=](sycl::id<2> at) {
    const std::size_t row = faulty ? at[1] : at[0], column = faulty ? at[0] : at[1];
    if (row > 0 && column > 0) data[row * side + column] = 1;  // at: swapped_dimensions
  });
}

void run_for_each_work_item(sycl::queue& q, bool faulty) {
  float* const data = zeros(q);
  q.parallel_for(sycl::nd_range<1>{side, 64}, [=](sycl::nd_item<1> item) {
    const std::size_t i = item.get_global_id(0);
    for (std::size_t k = 0; k < side; ++k)
      data[faulty ? i * side + k : k * side + i] = 1;  // at: run_for_each_work_item
  });
}

/// A struct whose fields are all used wastes nothing.
void one_field_of_a_struct(sycl::queue& q, bool faulty) {
  struct particle {
    float x, y, z, mass, vx, vy, vz, charge;
  };
  auto* const particles = reinterpret_cast<particle*>(zeros(q, 8 * n));
  q.parallel_for(n, [=](std::size_t i) {
    particles[i].x = 1;  // at: one_field_of_a_struct
    if (!faulty) particles[i] = {1, 2, 3, 4, 5, 6, 7, 8};
  });
}

void slow_host(sycl::queue& q, bool faulty) {
  float* const data = zeros(q);
  for (int round = 0; round < rounds; ++round) {
    add_one(q, data).wait();  // at: slow_host
    if (faulty) usleep(10'000);
  }
}

void pipeline(sycl::queue& ordered, bool /*faulty*/) {
  sycl::queue q{ordered.get_device()};
  std::vector<float> zeros(n);
  sycl::buffer<float> input{zeros};
  sycl::buffer<float> output{n};
  for (int round = 0; round < rounds; ++round) {
    add_one(q, input);
    q.submit([&](sycl::handler& h) {  // at: pipeline
      const sycl::accessor from{input, h, sycl::read_only};
      const sycl::accessor to{output, h, sycl::write_only};
      h.parallel_for<odd_name<'"', '\\', '&'>>(n, [=](std::size_t i) { to[i] = from[i]; });
    });
    q.wait();
  }
  q.submit([&](sycl::handler& h) {
     h.host_task([total = sycl::accessor{output, h, sycl::read_only_host_task}] { expect(total[0] == rounds); });
   }).wait();
}

void many_commands(sycl::queue& q, bool faulty) {
  for (int round = 0; round < (faulty ? 400 : 100); ++round) {
    for (int step = 0; step < 1000; ++step) q.single_task([] {});
    q.wait();
  }
}

void many_launches(sycl::queue& q, bool /*faulty*/) {
  for (int step = 0; step < 3000; ++step) q.single_task([] {});
}

void crash(sycl::queue& q, bool /*faulty*/) {
  add_one(q, zeros(q)).wait();
  std::abort();
}

void odd_file(sycl::queue& q, bool faulty);

}  // namespace

int main(int count, char** words) {
  return play_scene(
      count, words,
      {SCENE(buffer_in_a_loop), SCENE(copy_in_a_loop), SCENE(allocation_in_a_loop), SCENE(unread_copy),
       SCENE(unread_or_saved), SCENE(row_by_row), SCENE(wait_between_kernels), SCENE(wait_for_a_sum),
       SCENE(one_work_item), SCENE(swapped_dimensions), SCENE(run_for_each_work_item), SCENE(one_field_of_a_struct),
       SCENE(slow_host), SCENE(pipeline), SCENE(many_commands), SCENE(many_launches), SCENE(crash), SCENE(odd_file)});
}

#line 1 "odd \"<b>\\N&amp;\033.cpp"
namespace {
void odd_file(sycl::queue& q, bool faulty) {
  float* const data = zeros(q);
  q.parallel_for(n, [=](std::size_t i) { data[i * side % n + faulty * n] = 1; }).wait();
}
}  // namespace
