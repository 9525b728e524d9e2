// Times streaming kernels beside the device's own copy, and hierarchical kernels beside nd_range ones.
// bandwidth [MIB]: prints medians, with every result checked.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

constexpr int rounds = 7, launches = 10;
constexpr std::size_t group_size = 256;

class bench {
 public:
  explicit bench(std::size_t bytes) : bytes_(bytes) {}
  bench(const bench&) = delete;
  bench& operator=(const bench&) = delete;
  ~bench() {
    for (void* memory : {source_, target_, result_}) sycl::free(memory, queue_);
  }

  void copy() {
    fill<float>();
    copy_rate_ = 2.0 * bytes_ / time([&] { queue_.memcpy(target_, source_, bytes_); });
    report("copy", 2.0 * bytes_ / copy_rate_, 2, true);
  }

  /// `shortfall` makes the length odd.
  template <typename T>
  void scale(const char* name, T factor, std::size_t shortfall) {
    T* const a = fill<T>();
    const std::size_t count = bytes_ / sizeof(T) - shortfall;
    const double seconds = time([&] { queue_.parallel_for(count, [=](std::size_t i) { a[i] *= factor; }); });
    T power = 1;
    for (int launch = 0; launch <= rounds * launches; ++launch) power *= factor;
    const std::vector<T> seen = read(a, count + shortfall);
    bool is_right = true;
    for (std::size_t i = 0; i < seen.size(); ++i) is_right &= seen[i] == T(initial<T>(i) * (i < count ? power : T(1)));
    report(name, seconds, 2, is_right);
  }

  template <typename T, typename Sum>
  void sum(const char* name) {
    const T* const a = fill<T>();
    auto* const total = static_cast<Sum*>(result_);
    const std::size_t count = bytes_ / sizeof(T);
    const double seconds = time([&] {
      queue_.parallel_for(
          count, sycl::reduction(total, sycl::plus<Sum>{}, sycl::property::reduction::initialize_to_identity{}),
          [=](std::size_t i, auto& partial) { partial += a[i]; });
    });
    report(name, seconds, 1, is_total(read(total, 1)[0], count));
  }

  /// `launch(handler, values, sums)` leaves the sum of each work-group's values.
  template <typename Launch>
  void sum_by_group(const char* name, Launch launch) {
    const float* const a = fill<float>();
    auto* const sums = static_cast<float*>(target_);
    const std::size_t count = bytes_ / sizeof(float);
    const double seconds = time([&] { queue_.submit([&](sycl::handler& group) { launch(group, count, a, sums); }); });
    const std::vector<float> seen = read(sums, count / group_size);
    report(name, seconds, 1, is_total(std::accumulate(seen.begin(), seen.end(), 0.0), count));
  }

  bool has_failed = false;

 private:
  template <typename T>
  static T initial(std::size_t i) {
    return T(i % 7);
  }

  static bool is_total(double seen, std::size_t count) { return std::abs(seen / (3.0 * count) - 1) < 1e-4; }

  template <typename T>
  T* fill() {
    auto* const a = static_cast<T*>(source_);
    queue_.parallel_for(bytes_ / sizeof(T), [=](std::size_t i) { a[i] = initial<T>(i); });
    return a;
  }

  template <typename T>
  std::vector<T> read(const T* from, std::size_t count) {
    std::vector<T> values(count);
    queue_.copy(from, values.data(), count).wait();
    return values;
  }

  template <typename Launch>
  double time(Launch launch) {
    launch();
    queue_.wait();
    std::vector<double> samples(rounds);
    for (double& sample : samples) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < launches; ++i) launch();
      queue_.wait();
      sample = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launches;
    }
    std::sort(samples.begin(), samples.end());
    return samples[rounds / 2];
  }

  void report(const char* name, double seconds, int passes, bool is_right) {
    const double rate = double(passes) * bytes_ / seconds;
    std::printf("%-28s %9.1f us %7.0f GB/s %5.2f of copy%s\n", name, seconds * 1e6, rate / 1e9, rate / copy_rate_,
                is_right ? "" : "  WRONG");
    has_failed |= !is_right;
  }

  sycl::queue queue_{sycl::property::queue::in_order{}};
  const std::size_t bytes_;
  void* const source_ = sycl::malloc_device(bytes_, queue_);
  void* const target_ = sycl::malloc_device(bytes_, queue_);
  void* const result_ = sycl::malloc_device(sizeof(double), queue_);
  double copy_rate_ = 0;
};

void sum_over_group(sycl::handler& group, std::size_t count, const float* a, float* sums) {
  group.parallel_for(sycl::nd_range<1>{count, group_size}, [=](sycl::nd_item<1> item) {
    const float sum = sycl::reduce_over_group(item.get_group(), a[item.get_global_id(0)], sycl::plus<>{});
    if (item.get_local_id(0) == 0) sums[item.get_group(0)] = sum;
  });
}

void sum_by_tree(sycl::handler& group, std::size_t count, const float* a, float* sums) {
  const sycl::local_accessor<float> parts{group_size, group};
  group.parallel_for(sycl::nd_range<1>{count, group_size}, [=](sycl::nd_item<1> item) {
    const std::size_t own = item.get_local_id(0);
    parts[own] = a[item.get_global_id(0)];
    for (std::size_t half = group_size / 2; half != 0; half /= 2) {
      sycl::group_barrier(item.get_group());
      if (own < half) parts[own] += parts[own + half];
    }
    if (own == 0) sums[item.get_group(0)] = parts[0];
  });
}

void sum_by_hierarchy(sycl::handler& group, std::size_t count, const float* a, float* sums) {
  group.parallel_for_work_group(sycl::range{count / group_size}, sycl::range{group_size}, [=](sycl::group<1> team) {
    float parts[group_size];
    team.parallel_for_work_item([&](sycl::h_item<1> item) { parts[item.get_local_id(0)] = a[item.get_global_id(0)]; });
    for (std::size_t half = group_size / 2; half != 0; half /= 2)
      team.parallel_for_work_item([&](sycl::h_item<1> item) {
        if (const std::size_t own = item.get_local_id(0); own < half) parts[own] += parts[own + half];
      });
    sums[team[0]] = parts[0];
  });
}

}  // namespace

int main(int count, char** arguments) {
  const long mebibytes = count > 1 ? std::strtol(arguments[1], nullptr, 10) : 1024;
  if (count > 2 || mebibytes < 1) {
    std::fputs("usage: bandwidth [MIB]\n", stderr);
    return 2;
  }
  bench rows{std::size_t(mebibytes) << 20};
  rows.copy();
  rows.scale<float>("scale floats", -2.0F, 0);
  rows.scale<float>("scale floats, odd length", -2.0F, 57);
  rows.scale<unsigned char>("scale bytes", 3, 0);
  rows.scale<unsigned char>("scale bytes, odd length", 3, 35);
  rows.sum<float, float>("sum floats");
  rows.sum<float, double>("sum floats into a double");
  rows.sum<unsigned char, std::uint64_t>("sum bytes into 64 bits");
  rows.sum_by_group("reduce_over_group", sum_over_group);
  rows.sum_by_group("tree, nd_range", sum_by_tree);
  rows.sum_by_group("tree, hierarchical", sum_by_hierarchy);
  return rows.has_failed ? 1 : 0;
}
