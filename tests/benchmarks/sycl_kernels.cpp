// Rows that time kernels, in standard SYCL 2020.
#include <vector>

#include <sycl/sycl.hpp>

#include "row.hpp"
#include "sycl_array.hpp"

namespace {

using device_array = row::device_array<float>;

struct sawtooth {
  float operator()(std::size_t i) const { return static_cast<float>(i % 7); }
};

constexpr std::size_t length = row::stream_length;
constexpr std::size_t group_size = 256;

/// `launch(queue, values, sums)` leaves partial sums of the values in the first `partials` sums.
template <typename Launch>
void measure_sum(benchmark::State& state, std::size_t partials, Launch launch) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array values{queue, length, sawtooth{}}, sums{queue, partials, sawtooth{}};
  row::measure(
      state, 1, [&] { launch(queue, values.get(), sums.get()).wait(); },
      [&](long) {
        double total = 0;
        for (const float partial : sums.contents()) total += partial;
        return row::is_close(total, 3.0 * length, 1e-3);
      });
}

constexpr std::size_t order = 1024, tile = 16;

template <typename Launch>
void measure_matmul(benchmark::State& state, Launch launch) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array a{queue, order * order, sawtooth{}}, b{queue, order * order, sawtooth{}},
      c{queue, order * order, sawtooth{}};
  const auto batch = [&] {
    queue.submit([&](sycl::handler& group) { launch(group, a.get(), b.get(), c.get()); }).wait();
  };
  row::measure(state, 1, batch, [&](long) {
    const std::vector<float> product = c.contents();
    for (std::size_t at = 0; at < product.size(); at += 97) {
      float expected = 0;
      for (std::size_t k = 0; k < order; ++k)
        expected += sawtooth{}(at / order * order + k) * sawtooth{}(k * order + at % order);
      if (product[at] != expected) return false;
    }
    return true;
  });
}

template <typename T>
T normal_distribution(T x) {
  const T k = 1 / (1 + T(0.2316419) * sycl::fabs(x));
  const T series =
      k * (T(0.31938153) + k * (T(-0.356563782) + k * (T(1.781477937) + k * (T(-1.821255978) + k * T(1.330274429)))));
  const T tail = T(0.39894228) * sycl::exp(T(-0.5) * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

template <typename T>
T call_price(T spot, T years) {
  constexpr T strike = 20, rate = T(0.02), volatility = T(0.3);
  const T spread = volatility * sycl::sqrt(years);
  const T d = (sycl::log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
  return spot * normal_distribution(d) - strike * sycl::exp(-rate * years) * normal_distribution(d - spread);
}

}  // namespace

ROW(triad) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array a{queue, length, sawtooth{}}, b{queue, length, sawtooth{}}, c{queue, length, sawtooth{}};
  const auto batch = [&] {
    queue.parallel_for(length, [a = a.get(), b = b.get(), c = c.get()](std::size_t i) { a[i] = b[i] + 3 * c[i]; })
        .wait();
  };
  row::measure(state, 1, batch, [&](long) { return row::is_triad_of_sawtooth(a.contents()); });
}

ROW(reduction) {
  measure_sum(state, 1, [](sycl::queue& queue, const float* values, float* sum) {
    return queue.parallel_for(
        sycl::range<1>{length},
        sycl::reduction(sum, sycl::plus<float>{}, sycl::property::reduction::initialize_to_identity{}),
        [=](sycl::id<1> i, auto& total) { total += values[i]; });
  });
}

ROW(tree_reduction) {
  measure_sum(state, length / group_size, [](sycl::queue& queue, const float* values, float* sums) {
    return queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<float> shared{group_size, group};
      group.parallel_for(sycl::nd_range<1>{length, group_size}, [=](sycl::nd_item<1> item) {
        const std::size_t own = item.get_local_id(0);
        shared[own] = values[item.get_global_id(0)];
        for (std::size_t half = group_size / 2; half > 0; half /= 2) {
          sycl::group_barrier(item.get_group());
          if (own < half) shared[own] += shared[own + half];
        }
        if (own == 0) sums[item.get_group(0)] = shared[0];
      });
    });
  });
}

ROW(reduce_over_group) {
  measure_sum(state, length / group_size, [](sycl::queue& queue, const float* values, float* sums) {
    return queue.parallel_for(sycl::nd_range<1>{length, group_size}, [=](sycl::nd_item<1> item) {
      const float sum = sycl::reduce_over_group(item.get_group(), values[item.get_global_id(0)], sycl::plus<float>{});
      if (item.get_local_id(0) == 0) sums[item.get_group(0)] = sum;
    });
  });
}

ROW(matmul_nd_range) {
  measure_matmul(state, [](sycl::handler& group, const float* a, const float* b, float* c) {
    const sycl::local_accessor<float, 2> left{{tile, tile}, group}, right{{tile, tile}, group};
    group.parallel_for(sycl::nd_range<2>{{order, order}, {tile, tile}}, [=](sycl::nd_item<2> item) {
      const std::size_t y = item.get_local_id(0), x = item.get_local_id(1);
      const std::size_t line = item.get_global_id(0), column = item.get_global_id(1);
      float sum = 0;
      for (std::size_t start = 0; start < order; start += tile) {
        left[y][x] = a[line * order + start + x];
        right[y][x] = b[(start + y) * order + column];
        sycl::group_barrier(item.get_group());
        for (std::size_t k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
        sycl::group_barrier(item.get_group());
      }
      c[line * order + column] = sum;
    });
  });
}

ROW(matmul_hierarchical) {
  measure_matmul(state, [](sycl::handler& group, const float* a, const float* b, float* c) {
    const sycl::range<2> tiles{order / tile, order / tile}, items{tile, tile};
    group.parallel_for_work_group(tiles, items, [=](sycl::group<2> team) {
      float left[tile][tile], right[tile][tile];
      sycl::private_memory<float, 2> sum{team};
      team.parallel_for_work_item([&](sycl::h_item<2> item) { sum(item) = 0; });
      for (std::size_t start = 0; start < order; start += tile) {
        team.parallel_for_work_item([&](sycl::h_item<2> item) {
          const std::size_t y = item.get_local_id(0), x = item.get_local_id(1);
          left[y][x] = a[item.get_global_id(0) * order + start + x];
          right[y][x] = b[(start + y) * order + item.get_global_id(1)];
        });
        team.parallel_for_work_item([&](sycl::h_item<2> item) {
          for (std::size_t k = 0; k < tile; ++k)
            sum(item) += left[item.get_local_id(0)][k] * right[k][item.get_local_id(1)];
        });
      }
      team.parallel_for_work_item(
          [&](sycl::h_item<2> item) { c[item.get_global_id(0) * order + item.get_global_id(1)] = sum(item); });
    });
  });
}

ROW(black_scholes) {
  constexpr std::size_t options = length / 4;
  const auto spot_of = [](std::size_t i) { return 18 + static_cast<float>(i % 101) / 10; };
  const auto years_of = [](std::size_t i) { return 0.5F + static_cast<float>(i % 13) / 4; };
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array spots{queue, options, spot_of}, years{queue, options, years_of},
      prices{queue, options, sawtooth{}};
  const auto batch = [&] {
    queue
        .parallel_for(options, [spots = spots.get(), years = years.get(),
                                prices = prices.get()](std::size_t i) { prices[i] = call_price(spots[i], years[i]); })
        .wait();
  };
  row::measure(state, 1, batch, [&](long) {
    const std::vector<float> seen = prices.contents();
    for (std::size_t i = 0; i < options; i += 997)
      if (!row::is_close(seen[i], call_price<double>(spot_of(i), years_of(i)), 1e-3)) return false;
    return true;
  });
}
