// Rows that time loops of small commands, in standard SYCL 2020. Each time is for one command.
#include <sycl/sycl.hpp>

#include "row.hpp"
#include "sycl_array.hpp"
#include "time_steps.hpp"

namespace {

using row::cells;

/// `end_step` follows each step's kernels, and `extra` says how many commands it adds.
template <typename EndStep>
void measure_usm_steps(benchmark::State& state, unsigned steps, int extra, EndStep end_step) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const auto count = [](std::size_t i) { return i; };
  const row::device_array<unsigned> states{queue, cells, count}, fluxes{queue, cells, count};
  const auto batch = [&, values = states.get(), flux = fluxes.get()] {
    for (unsigned step = 0; step < steps; ++step) {
      queue.parallel_for(cells, [=](std::size_t i) { flux[i] = row::flux_of(values[i], values[(i + 1) % cells]); });
      queue.parallel_for(cells, [=](std::size_t i) { flux[i] = row::forced(flux[i], step); });
      queue.parallel_for(cells, [=](std::size_t i) { values[i] = row::advanced(values[i], flux[i]); });
      end_step(queue, values, flux);
    }
    queue.wait();
  };
  row::measure(state, (3 + extra) * steps, batch,
               [&](long batches) { return states.contents() == row::state_after(batches, steps); });
}

template <unsigned Kernel>
void launch_one_of_four(sycl::queue& queue, unsigned* value) {
  queue.single_task([=] { *value = row::advanced(*value, Kernel); });
}

}  // namespace

ROW(time_steps_usm) {
  measure_usm_steps(state, row::time_steps, 0, [](sycl::queue&, unsigned*, unsigned*) {});
}

ROW(time_steps_with_waits) {
  measure_usm_steps(state, row::round_trips, 0, [](sycl::queue& queue, unsigned*, unsigned*) { queue.wait(); });
}

ROW(time_steps_with_copies) {
  measure_usm_steps(state, row::round_trips, 3, [](sycl::queue& queue, unsigned* values, unsigned* spare) {
    queue.copy(values, spare, cells);
    queue.memset(values, 0, cells * sizeof(unsigned));
    queue.copy(spare, values, cells);
  });
}

ROW(time_steps_buffers) {
  sycl::queue queue;
  const std::vector<unsigned> start = row::state_after(0, 0);
  sycl::buffer<unsigned> states{start.begin(), start.end()}, fluxes{cells};
  const auto batch = [&] {
    for (unsigned step = 0; step < row::time_steps; ++step) {
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor values{states, group, sycl::read_only};
        const sycl::accessor flux{fluxes, group, sycl::write_only, sycl::no_init};
        group.parallel_for(cells, [=](std::size_t i) { flux[i] = row::flux_of(values[i], values[(i + 1) % cells]); });
      });
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor flux{fluxes, group};
        group.parallel_for(cells, [=](std::size_t i) { flux[i] = row::forced(flux[i], step); });
      });
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor values{states, group};
        const sycl::accessor flux{fluxes, group, sycl::read_only};
        group.parallel_for(cells, [=](std::size_t i) { values[i] = row::advanced(values[i], flux[i]); });
      });
    }
    queue.wait();
  };
  row::measure(state, 3 * row::time_steps, batch, [&](long batches) {
    const sycl::host_accessor values{states, sycl::read_only};
    return std::vector<unsigned>(values.begin(), values.end()) == row::state_after(batches, row::time_steps);
  });
}

ROW(irregular_kernels) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const row::device_array<unsigned> value{queue, 1, [](std::size_t) { return 0; }};
  const std::array launch{launch_one_of_four<0>, launch_one_of_four<1>, launch_one_of_four<2>, launch_one_of_four<3>};
  row::irregular_order order;
  const auto batch = [&] {
    for (unsigned i = 0; i < row::time_steps; ++i) launch[order.next()](queue, value.get());
    queue.wait();
  };
  row::measure(state, row::time_steps, batch, [&](long) { return value.contents()[0] == order.result(); });
}
