// What the kernels that generate_kernels writes are built on: their memory, their variables and their launches.
#pragma once

#include <cstdio>
#include <cstring>
#include <vector>

#include <sycl/sycl.hpp>

namespace random_kernel {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr u32 most_items = 2048, most_group_items = 1024, input_length = 8 * most_items, output_rows = 12,
              counters = 16;

/// Each work-item writes its own elements only, and each counter takes one commutative operation.
struct memory {
  u8 in8[input_length];
  u16 in16[input_length];
  u32 in32[input_length];
  u64 in64[input_length];
  u8 out8[output_rows * most_items];
  u32 out32[output_rows * most_items];
  u64 out64[output_rows * most_items];
  sycl::uint4 quads[most_items];
  u32 results[most_items];
  u32 counter[counters];
  float real_counter;
};

struct record {
  u64 wide;
  u32 word;
  u8 byte;
};

inline u32 mix(u64 seen, u64 value) { return u32((seen * 0x9e3779b97f4a7c15 + value) * 0xff51afd7ed558ccd >> 32); }

inline void stir(sycl::uint4& quad, sycl::uint4 added) {
  quad = sycl::uint4{quad[3], quad[2], quad[1], quad[0]} + added;
}

template <typename T>
auto atomic(T& value) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>(value);
}

class runner {
 public:
  runner() : memory_(sycl::malloc_shared<memory>(1, queue)) {}
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner() { sycl::free(memory_, queue); }

  /// Prints a digest of all that `launch(memory, argument)` writes.
  template <typename Launch>
  void run(int kernel, std::size_t shape, const Launch& launch) {
    std::memset(static_cast<void*>(memory_), 0, sizeof(memory));
    for (u32 i = 0; i < input_length; ++i) {
      const u32 value = mix(kernel, i);
      memory_->in8[i] = u8(value);
      memory_->in16[i] = u16(value >> 3);
      memory_->in32[i] = value;
      memory_->in64[i] = u64{value} * value;
    }
    launch(memory_, mix(kernel, shape));
    queue.wait_and_throw();
    u32 digest = 0;
    std::vector<u32> words(sizeof(memory) / sizeof(u32));
    std::memcpy(words.data(), memory_, sizeof(memory));
    for (const u32 word : words) digest = mix(digest, word);
    std::printf("kernel %d, shape %zu: %08x\n", kernel, shape, digest);
  }

  /// Full strips, ragged ones, and rows narrower than any vector.
  template <int Dimensions>
  static std::vector<sycl::range<Dimensions>> group_sizes() {
    if constexpr (Dimensions == 1) return {1, 7, 16, 24, 32, 64, 100, 256, 544};
    if constexpr (Dimensions == 2) return {{4, 16}, {3, 5}, {8, 8}, {3, 32}, {16, 1}, {2, 37}, {1, 64}};
    if constexpr (Dimensions == 3) return {{2, 2, 32}, {3, 2, 5}, {1, 4, 8}, {3, 1, 16}, {5, 3, 1}};
  }

  template <int Dimensions>
  static sycl::range<Dimensions> group_counts() {
    if constexpr (Dimensions == 1) return {3};
    if constexpr (Dimensions == 2) return {2, 3};
    if constexpr (Dimensions == 3) return {2, 1, 2};
  }

  sycl::queue queue;

 private:
  memory* memory_;
};

}  // namespace random_kernel
