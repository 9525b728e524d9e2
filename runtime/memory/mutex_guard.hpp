// The use_mutex property: holds the program's mutexes while a command uses the memory that they guard.
#pragma once

#include "runtime/memory/buffer_state.hpp"

namespace sycl::detail {

/// Two accesses on the host frame the command. The first takes in what the program wrote; the second shows it what
/// the command wrote. One worker makes both, as a mutex is unlocked by the thread that locked it.
class mutex_guard {
 public:
  /// These two need the buffers' locks. The mutexes are taken once `predecessors` are complete.
  mutex_guard(std::vector<buffer_state*> buffers, const command_list<command_ref>& predecessors, const queue_ref& queue,
              command_list<command_ref>& to_schedule);
  void close(const queue_ref& queue, command_list<command_ref>& to_schedule);

 private:
  void access_all(const command_ref& holder, const queue_ref& queue, command_list<command_ref>& to_schedule) const;

  std::vector<buffer_state*> buffers_;
  command_ref opener_ = command::make(nullptr);
};

}  // namespace sycl::detail
