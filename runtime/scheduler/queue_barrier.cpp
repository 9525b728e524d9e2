// The members of queue_state that keep an out-of-order queue's barrier.
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {

std::uint64_t queue_state::add_unfinished(command_list<command_ref>& work) {
  // Held commands first: one that leaves them meanwhile is then found on its lane.
  std::unique_lock lock{lock_};
  const std::uint64_t ticket = last_ticket_;
  for (auto each = held_.rbegin(); each != held_.rend() && each->ticket > barrier_ticket_; ++each)
    work.emplace_back(&*each);
  lock.unlock();

  for (std::size_t index = 0; index < device.shared_lane_count(); ++index)
    if (command_ref last = device.shared_lane(index).command_at(shared_positions_[index], this))
      work.push_back(std::move(last));
  return ticket;
}

void queue_state::set_barrier(const command_ref& barrier, std::uint64_t ticket) {
  command_ref previous = barrier;
  const std::scoped_lock lock{lock_};
  barrier_.swap(previous);
  barrier_ticket_ = std::max(barrier_ticket_, ticket);
  has_barrier_.store(true, std::memory_order_release);
  // Another thread may have set one since this was appended.
  access_tracker<command_ref>::add(barrier->predecessors, previous);
}

void queue_state::follow_barrier(command& next) {
  command_ref passed;
  const std::scoped_lock lock{lock_};
  if (barrier_ && !barrier_->is_known_complete()) {
    access_tracker<command_ref>::add(next.predecessors, barrier_);
  } else {
    passed.swap(barrier_);
    has_barrier_.store(false, std::memory_order_relaxed);
  }
}

}  // namespace sycl::detail
