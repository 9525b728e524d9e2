// OpenMP, and a header that only the compiler's wrapper knows of, in a file that either compiler may get.
#include <omp.h>
#include <wrapped.h>

#if defined(WANTS_SYCL) != defined(SYCL_LANGUAGE_VERSION)
#error The wrong compiler got this file.
#endif

/// It is 3 only if the threads' numbers come from the library that started them.
float factor() {
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += omp_get_thread_num();
  return sum * wrapped_factor;
}
