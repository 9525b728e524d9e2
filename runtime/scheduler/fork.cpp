#include "runtime/scheduler/fork.hpp"

#include <pthread.h>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {

void watch_for_fork() {
  pthread_atfork(nullptr, nullptr, [] { raise_alert(alert::forked); });
}

void fail_after_fork() {
  fail(errc::runtime,
       "SYCL cannot be used in a process that was forked after its parent had used SYCL: fork before the first SYCL "
       "call, or exec in the child");
}

}  // namespace sycl::detail
