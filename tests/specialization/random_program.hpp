// What the programs that generate_programs writes are built on: their arrays, and the steps that each kernel takes.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <sycl/sycl.hpp>

namespace random_program {

using u32 = std::uint32_t;
using sycl::group_barrier;

constexpr int group_size = 64, most_items = 5120, length = most_items + 16;
constexpr sycl::specialization_id<int> rounds{2};

/// Any of a, b, c and *hidden may be the same array. No kernel writes `in`.
template <typename T>
struct arguments {
  T *a, *b, *c;
  const T* in;
  T* const* hidden;
  T* total;
  int n, step;
  std::size_t shift;
  float scale;

  sycl::nd_range<1> groups() const { return {std::size_t(n + group_size - 1) / group_size * group_size, group_size}; }
};

template <typename T>
class runner {
 public:
  runner() {
    std::vector<T> initial(length);
    u32 seed = 1;
    for (T*& array : arrays_) {
      for (T& value : initial) value = T(float((seed = seed * 1664525 + 1013904223) >> 16) / 517);
      array = sycl::malloc_device<T>(length, queue_);
      queue_.copy(initial.data(), array, length).wait();
    }
  }
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner() {
    for (T* array : arrays_) sycl::free(array, queue_);
    sycl::free(hidden_, queue_);
  }

  /// Changes one thing after another that a variant may have relied on, and prints a digest after each change.
  template <typename Kernel>
  void run(int number, const Kernel& kernel) {
    const auto [a, b, c, in, spare] = arrays_;
    const arguments<T> first{a, b, c, in, hidden_, spare + most_items, most_items - 13, 0, 0, 0.37F};
    const auto phase = [&](const char* name, arguments<T> given, T* hidden, int launches = 1) {
      queue_.copy(&hidden, hidden_, 1).wait();
      for (; launches-- != 0; ++given.step) queue_.submit([&](sycl::handler& handler) { kernel(handler, given); });
      std::printf("kernel %d, %s: %08x\n", number, name, digest());
    };
    arguments<T> aliased = first, moved = first, shorter = first;
    aliased.b = a;
    moved.in += 1, moved.c += 3, moved.shift = 2;
    shorter.n = 1024, shorter.scale = 1;
    phase("apart", first, spare);
    phase("aliased through memory", first, a);
    phase("aliased", aliased, c);
    phase("unaligned", moved, spare);
    phase("shorter", shorter, b);
    phase("counting", first, spare, 300);
  }

 private:
  u32 digest() {
    u32 sum = 0;
    std::vector<unsigned char> bytes(length * sizeof(T));
    for (const T* array : arrays_) {
      queue_.memcpy(bytes.data(), array, bytes.size());
      queue_.wait_and_throw();
      for (const unsigned char byte : bytes) sum = (sum ^ byte) * 16777619;
    }
    return sum;
  }

  sycl::queue queue_{sycl::property::queue::in_order{}};
  T* arrays_[5] = {};
  T** hidden_ = sycl::malloc_device<T*>(1, queue_);
};

/// With the status that tells CTest to skip.
inline void exit_without_device() {
  if (sycl::device::get_devices().empty()) std::exit(77);
}

/// Keeps values finite and in the range of every element type, and every bit of them in play.
template <typename T>
T fit(float value) {
  const float part = value * (1.0F / 128);
  return T((part - sycl::floor(part)) * 127);
}

}  // namespace random_program
