// A stretch of code under a lane's lock.
#pragma once

#include <boost/container/static_vector.hpp>

#include "runtime/scheduler/lane.hpp"

namespace sycl::detail {

/// What it retires may run the program's destructors, so that is let go after unlocking.
class lane::section {
 public:
  explicit section(lane& locked) : lock_(locked.mutex_) {}
  section(const section&) = delete;
  section& operator=(const section&) = delete;
  ~section() {
    lock_.unlock();
    for (const command_ref& complete : retired) {
      complete->function.reset();
      complete->kept_alive.reset();
    }
  }

  command_ref old_tail;
  command_list<command_ref> retired;
  boost::container::static_vector<command_ref, max_batch_length> no_longer_held;

 private:
  std::unique_lock<spin_lock> lock_;
};

}  // namespace sycl::detail
