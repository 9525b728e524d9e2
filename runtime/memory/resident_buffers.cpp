#include "runtime/memory/resident_buffers.hpp"

#include "runtime/scheduler/command_group.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl::detail {

resident_buffers& resident_buffers::get() {
  static auto* const instance = new resident_buffers;
  return *instance;
}

void resident_buffers::add(buffer_storage& buffer) {
  const std::scoped_lock lock{mutex_};
  buffers_.push_back(buffer);
}

void resident_buffers::remove(buffer_storage& buffer) {
  const std::scoped_lock lock{mutex_};
  buffers_.erase(buffers_.iterator_to(buffer));
}

/// The clock algorithm: a buffer that was used since the last look is passed over once.
bool resident_buffers::evict_one(const device_state& device) {
  std::unique_lock lock{mutex_};
  for (std::size_t looks = 2 * buffers_.size(); looks != 0 && !buffers_.empty(); --looks) {
    buffer_storage& oldest = buffers_.front();
    buffers_.splice(buffers_.end(), buffers_, buffers_.begin());
    if (!oldest.is_on(device) || oldest.take_recent_use()) continue;
    std::unique_lock claim = oldest.claim_if_idle();
    if (!claim) continue;
    lock.unlock();
    if (oldest.evict(device)) return true;
    claim.unlock();
    lock.lock();
  }
  return false;
}

bool resident_buffers::add_users(const device_state& device, std::vector<command_ref>& users) {
  constexpr std::size_t enough = 64;
  bool has_any = false;
  const std::scoped_lock lock{mutex_};
  for (buffer_storage& buffer : buffers_) {
    if (!buffer.is_on(device) || buffer.is_allocating_here() || command_group::is_required_here(buffer)) continue;
    const command_list<command_ref> found = buffer.users();
    // One that is idle and was not evicted has only just fallen idle, or is pinned, or cannot be moved.
    has_any |= !found.empty() || !buffer.has_resisted_eviction();
    users.insert(users.end(), found.begin(), found.end());
    if (users.size() >= enough) break;
  }
  return has_any;
}

void resident_buffers::bring_all_home() {
  command_list<command_ref> transfers;
  {
    const std::scoped_lock lock{mutex_};
    for (buffer_storage& buffer : buffers_) buffer.fetch_if_owed(transfers);
  }
  std::ranges::for_each(transfers, schedule);
}

}  // namespace sycl::detail
