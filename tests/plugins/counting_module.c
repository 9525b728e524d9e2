/* An x86-64 module whose kernel tells how often this copy of it has run. */
#include <sycl/detail/host_abi.h>

__attribute__((visibility("default"))) void count(const void* closure, sickle_host_group* group) {
  static int calls;
  (void)group;
  **(int* const*)closure = ++calls;
}
