// The kernels that the rules run. They use the device built-ins directly, so the check needs no libsycl.
#pragma once

#include <sycl/detail/kernel_record.hpp>

namespace sickle::check::kernels {

/// Computes for a while, and only then stores `value`.
struct delay {
  uint32_t* cell;
  uint64_t rounds;
  uint32_t value;
  void operator()() const;
};

/// An update whose result tells in which order several ran.
struct step {
  uint32_t* cell;
  uint32_t addend;
  static uint32_t apply(uint32_t before, uint32_t addend) { return before * 31 + addend; }
  void operator()() const;
};

/// Each work-item adds 1 to the cell that its ids select, and to `total`.
struct census {
  uint32_t* cells;
  uint32_t* total;
  void operator()() const;
};

/// Each group reverses its ids, through the last words of its local memory and then through its scratch memory.
struct reverse {
  uint32_t* out;
  uint32_t local_words;
  void operator()() const;
};

struct exchange {
  struct report {
    uint32_t width, lane, next_lane, even_lanes;
  };
  report* out;
  void operator()() const;
};

/// Copies out the bytes of its closure.
struct echo {
  uint8_t bytes[701];
  uint8_t* out;
  const void* dangling;
  void operator()() const;
};

/// Sums a linked list, whose head hides in an integer.
struct walk {
  struct node {
    const node* next;
    uint32_t value;
  };
  uint64_t head;
  uint32_t* sum;
  void operator()() const;
};

template <typename Kernel>
const sycl::detail::kernel_record& record();

}  // namespace sickle::check::kernels
