#include "runtime/memory/memory_pressure.hpp"

#include "runtime/memory/resident_buffers.hpp"
#include "runtime/scheduler/backend_context.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

/// For work behind a host task or a host accessor, which may be waiting for this very thread.
constexpr auto patience = 10s;

bool ends_unaided(command& awaited) {
  return !is_or_waits_for(
      awaited, [](const command& held) { return held.is_host_task() || held.is_host_access() || !held.is_linked; });
}

}  // namespace

memory_pressure::memory_pressure(executor& device, sickle_memory_kind kind)
    : device_(device), evicts_(kind != SICKLE_MEMORY_HOST), sharers_{&device}, deadline_(clock::now() + patience) {
  const device_state& root = device.device().root();
  for (backend_context* context : backend_context::all())
    if (std::ranges::count(context->devices(), &root) != 0) sharers_.push_back(&context->executor_for(root));
}

bool memory_pressure::relieve() {
  if (std::exchange(has_trimmed_, true)) {
    if (evicts_ && resident_buffers::get().evict_one(device_.device())) {
      awaited_.reset();
      is_last_try_ = false;
      deadline_ = clock::now() + patience;
    } else if (!wait_for_work() && std::exchange(is_last_try_, true)) {  // Another thread may just have freed some.
      return false;
    }
  }
  for (executor* sharer : sharers_) sharer->memory().empty_cache();
  return true;
}

bool memory_pressure::wait_for_work() {
  std::vector<command_ref> work;
  bool has_hope = evicts_ && resident_buffers::get().add_users(device_.device(), work);
  for (executor* sharer : sharers_) {
    const command_list<command_ref> unfinished = sharer->owner().unfinished_work();  // This also asks the lanes.
    if (sharer->memory().deferred_blocks == 0) continue;
    has_hope = true;
    work.insert(work.end(), unfinished.begin(), unfinished.end());
  }
  if (!has_hope) return false;

  if (!awaited_) awaited_ = std::move(work);
  std::erase_if(*awaited_, [](const command_ref& each) { return each->is_known_complete(); });
  const auto next = std::ranges::find_if(*awaited_, [](const command_ref& each) { return ends_unaided(*each); });
  if (next != awaited_->end()) {
    wait_for(**next);
    deadline_ = clock::now() + patience;
    return true;
  }
  if (is_raised(alert::short_of_threads) && worker_pool::get().help()) return true;
  const auto left = deadline_ - clock::now();
  std::this_thread::sleep_for(std::max<clock::duration>((patience - left) / 8, 50us));
  return left > 0s;
}

}  // namespace sycl::detail
