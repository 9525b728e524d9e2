// Runs a lane's commands in order, and shares out the large ones.
#include "host/timeline.hpp"

#include <sched.h>

#include <algorithm>

#include "common/clock.hpp"

namespace sickle::plugin {
namespace {

/// A command that ends sooner is only slowed by the cache traffic of sharing it.
constexpr uint64_t brief_nanoseconds = 3'000;
/// A piece is this fraction of what is left of a share: few pieces in all, and small ones to even out the end.
constexpr uint64_t piece_divisor = 4;

uint32_t this_cores_rank() {
  const std::vector<uint32_t>& ranks = this_machine().core_rank;
  const auto cpu = std::size_t(sched_getcpu());
  return cpu < ranks.size() ? ranks[cpu] : 0;
}

sickle_kernel kernel_of(const command& what) {
  return what.kind == command_kind::launch ? static_cast<const launch_command&>(what).kernel : nullptr;
}

}  // namespace

timeline::timeline() : shares_(this_machine().cores) {}

bool timeline::try_claim() {
  if (claimed_.load(std::memory_order_relaxed) || claimed_.exchange(true)) return false;
  note_acquire(&queued_);
  note_acquire(&done_);
  return true;
}

void timeline::release() {
  claimed_.store(false);
  if (wake_at_.load() != nobody_sleeps) wake_sleepers();
}

std::optional<timeline_point> timeline::obstacle(uint64_t limit) {
  if (done() >= limit) return std::nullopt;
  const command& next = commands_.front();
  if (next.kind != command_kind::await) return std::nullopt;
  const timeline_point point = static_cast<const await_command&>(next).point;
  return is_reached(point) ? std::nullopt : std::optional(point);
}

std::optional<timeline::split_command> timeline::run(uint64_t limit) {
  while (done() < limit && !obstacle(limit)) {
    const command& next = commands_.front();
    if (next.times) next.times->start = monotonic_nanoseconds();
    const uint64_t units = count_units(next);
    if (units > 1) return split(next, units);
    run_units(next, 0, units);
    retire(next);
  }
  release();
  return std::nullopt;
}

void timeline::retire(const command& finished) {
  if (finished.times) finished.times->end = monotonic_nanoseconds();
  commands_.pop();
  note_release(&done_);
  if (done_.fetch_add(1) + 1 >= wake_at_.load()) wake_sleepers();
}

timeline::split_command timeline::split(const command& next, uint64_t units) {
  const sickle_kernel_t* kernel = kernel_of(next);
  const bool is_brief = kernel && units <= kernel->brief_group_count.load(std::memory_order_relaxed);
  const auto count =
      uint32_t(std::min<uint64_t>({units, shares_.size(), thread_limit_.load(std::memory_order_relaxed)}));
  split_ = &next;
  split_at_ = monotonic_nanoseconds();
  unfinished_units_.store(units, std::memory_order_relaxed);
  share_count_.store(count, std::memory_order_relaxed);
  if (!is_brief) invites_help_.store(true, std::memory_order_relaxed);
  note_release(&split_);
  uint64_t first_unit = 0;
  for (uint32_t index = 0; index < count; ++index) {
    share& part = shares_[index];
    const uint64_t length = units / count + (index < units % count);
    const uint64_t begin = part.end.load(std::memory_order_relaxed);
    part.to_unit = first_unit - begin;
    part.end.store(begin + length, std::memory_order_release);
    first_unit += length;
  }
  return {units, is_brief};
}

bool timeline::has_pieces() const {
  return std::any_of(shares_.begin(), shares_.begin() + share_count_.load(std::memory_order_relaxed),
                     [](const share& part) { return part.taken.load() != part.end.load(); });
}

bool timeline::invite_help() {
  if (!has_pieces()) return false;
  invites_help_.store(true, std::memory_order_relaxed);
  return true;
}

timeline::piece timeline::run_piece(uint64_t limit) {
  const uint32_t count = share_count_.load(std::memory_order_relaxed);
  const uint32_t home = this_cores_rank();
  const bool is_limited = thread_limit_.load(std::memory_order_relaxed) < shares_.size();
  for (uint32_t step = 0; step < count; ++step) {
    share& part = shares_[(home + step) % count];
    const uint64_t end = part.end.load();
    // If a piece before `end` can be taken below, its command is the one that is running here.
    if (done() >= limit) break;
    for (uint64_t taken = part.taken.load(); int64_t(end - taken) > 0;) {
      const uint64_t length = is_limited ? end - taken : (end - taken + piece_divisor - 1) / piece_divisor;
      if (!part.taken.compare_exchange_weak(taken, taken + length)) continue;
      note_acquire(&split_);
      run_units(*split_, taken + part.to_unit, taken + part.to_unit + length);
      note_release(&unfinished_units_);
      if (unfinished_units_.fetch_sub(length) != length) return piece::ran;
      finish_split();
      return piece::ran_last;
    }
  }
  return piece::none;
}

void timeline::finish_split() {
  note_acquire(&unfinished_units_);
  note_acquire(&queued_);
  share_count_.store(0, std::memory_order_relaxed);
  if (invites_help_.load(std::memory_order_relaxed)) invites_help_.store(false, std::memory_order_relaxed);
  if (sickle_kernel kernel = kernel_of(*split_)) {
    const bool was_brief = monotonic_nanoseconds() - split_at_ < brief_nanoseconds;
    kernel->brief_group_count.store(was_brief ? count_units(*split_) : 0, std::memory_order_relaxed);
  }
  retire(*split_);
}

void timeline::sleep(uint64_t position) {
  std::unique_lock lock(sleep_mutex_);
  wake_at_.store(std::min(wake_at_.load(), position));
  if (done() < position && claimed_.load()) sleepers_.wait(lock);
}

void timeline::wake_sleepers() {
  {
    const std::lock_guard lock(sleep_mutex_);
    wake_at_.store(nobody_sleeps);
  }
  sleepers_.notify_all();
}

}  // namespace sickle::plugin
