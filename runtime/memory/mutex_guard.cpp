#include "runtime/memory/mutex_guard.hpp"

#include <set>

#include "runtime/scheduler/scheduler.hpp"

namespace sycl::detail {

mutex_guard::mutex_guard(std::vector<buffer_state*> buffers, const command_list<command_ref>& predecessors,
                         const queue_ref& queue, command_list<command_ref>& to_schedule)
    : buffers_(std::move(buffers)) {
  std::ranges::sort(buffers_);
  buffers_.erase(std::ranges::unique(buffers_).begin(), buffers_.end());
  opener_->predecessors = predecessors;
  access_all(opener_, queue, to_schedule);
}

void mutex_guard::access_all(const command_ref& holder, const queue_ref& queue,
                             command_list<command_ref>& to_schedule) const {
  for (buffer_state* buffer : buffers_) {
    const buffer_access whole{0, buffer->size, memory_id::host, true, false};
    buffer->storage().prepare(whole, queue, *holder, to_schedule);
    buffer->storage().commit(whole, holder);
  }
}

void mutex_guard::close(const queue_ref& queue, command_list<command_ref>& to_schedule) {
  const command_ref closer = command::make(nullptr, queue);  // As the last writer, it names the queue for errors.
  closer->predecessors.push_back(opener_);
  access_all(closer, queue, to_schedule);

  std::set<std::mutex*> mutexes;  // Sorted, so that no two guards wait for each other.
  for (const buffer_state* buffer : buffers_) mutexes.insert(buffer->mutex());
  to_schedule.push_back(make_chore(opener_->predecessors, [opener = opener_, closer, mutexes] {
    for (std::mutex* mutex : mutexes) mutex->lock();
    opener->forget_predecessors();
    finish(*opener);
    wait_for_predecessors(*closer);
    for (std::mutex* mutex : mutexes) mutex->unlock();
    finish(*closer);
  }));
}

}  // namespace sycl::detail
