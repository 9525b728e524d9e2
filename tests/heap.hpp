// How much of the heap a test's process uses.
#pragma once

#include <malloc.h>

/// In bytes. A build from conda-forge has glibc 2.28's headers, whose count is good to 2 GiB.
inline long heap_in_use() {
#if __GLIBC_PREREQ(2, 33)
  const auto usage = mallinfo2();
#else
  const auto usage = mallinfo();
#endif
  return static_cast<long>(usage.uordblks) + static_cast<long>(usage.hblkhd);
}
