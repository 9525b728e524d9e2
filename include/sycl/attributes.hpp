// SYCL_EXTERNAL. Kernel attributes need no header: sycl++ reads them itself.
#pragma once

#ifdef __SYCL_SINGLE_SOURCE__
#define SYCL_EXTERNAL __attribute__((annotate("SYCL_EXTERNAL")))
#else
#define SYCL_EXTERNAL
#endif
