// Which CPUs share a cache or a NUMA node, and keeping a thread to some of them.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <sycl/plugin.h>

#include <array>

namespace sickle::plugin {

/// Linux takes up to 8192 CPUs.
using cpu_mask = std::array<cpu_set_t, 8>;

/// Keeps this thread to the CPUs while it lasts.
class confinement {
 public:
  explicit confinement(const cpu_mask& cpus);
  confinement(const confinement&) = delete;
  confinement& operator=(const confinement&) = delete;
  ~confinement();

  /// Gives a thread that this one has just started the CPUs that it would have had anyway.
  static void exempt(pthread_t started);

 private:
  cpu_mask before_;
  bool has_moved_;
};

extern const sickle_affinity_extension affinity_table;

}  // namespace sickle::plugin
