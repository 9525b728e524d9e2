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

timeline::timeline() : m_shares(this_machine().cores) {}

bool timeline::try_claim() {
  if (m_claimed.load(std::memory_order_relaxed) || m_claimed.exchange(true)) return false;
  note_acquire(&m_queued);
  note_acquire(&m_done);
  return true;
}

void timeline::release() {
  m_claimed.store(false);
  if (m_wake_at.load() != nobody_sleeps) wake_sleepers();
}

std::optional<timeline_point> timeline::obstacle(uint64_t limit) {
  if (done() >= limit) return std::nullopt;
  const command& next = m_commands.front();
  if (next.kind != command_kind::await) return std::nullopt;
  const timeline_point point = static_cast<const await_command&>(next).point;
  return is_reached(point) ? std::nullopt : std::optional(point);
}

std::optional<timeline::split_command> timeline::run(uint64_t limit) {
  while (done() < limit && !obstacle(limit)) {
    const command& next = m_commands.front();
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
  m_commands.pop();
  note_release(&m_done);
  if (m_done.fetch_add(1) + 1 >= m_wake_at.load()) wake_sleepers();
}

timeline::split_command timeline::split(const command& next, uint64_t units) {
  const sickle_kernel_t* kernel = kernel_of(next);
  const bool is_brief = kernel && units <= kernel->brief_group_count.load(std::memory_order_relaxed);
  const auto count =
      uint32_t(std::min<uint64_t>({units, m_shares.size(), m_thread_limit.load(std::memory_order_relaxed)}));
  m_split = &next;
  m_split_at = monotonic_nanoseconds();
  m_unfinished_units.store(units, std::memory_order_relaxed);
  m_share_count.store(count, std::memory_order_relaxed);
  if (!is_brief) m_invites_help.store(true, std::memory_order_relaxed);
  note_release(&m_split);
  uint64_t first_unit = 0;
  for (uint32_t index = 0; index < count; ++index) {
    share& part = m_shares[index];
    const uint64_t length = units / count + (index < units % count);
    const uint64_t begin = part.end.load(std::memory_order_relaxed);
    part.to_unit = first_unit - begin;
    part.end.store(begin + length, std::memory_order_release);
    first_unit += length;
  }
  return {units, is_brief};
}

bool timeline::has_pieces() const {
  return std::any_of(m_shares.begin(), m_shares.begin() + m_share_count.load(std::memory_order_relaxed),
                     [](const share& part) { return part.taken.load() != part.end.load(); });
}

bool timeline::invite_help() {
  if (!has_pieces()) return false;
  m_invites_help.store(true, std::memory_order_relaxed);
  return true;
}

timeline::piece timeline::run_piece(uint64_t limit) {
  const uint32_t count = m_share_count.load(std::memory_order_relaxed);
  const uint32_t home = this_cores_rank();
  const bool is_limited = m_thread_limit.load(std::memory_order_relaxed) < m_shares.size();
  for (uint32_t step = 0; step < count; ++step) {
    share& part = m_shares[(home + step) % count];
    const uint64_t end = part.end.load();
    // If a piece before `end` can be taken below, its command is the one that is running here.
    if (done() >= limit) break;
    for (uint64_t taken = part.taken.load(); int64_t(end - taken) > 0;) {
      const uint64_t length = is_limited ? end - taken : (end - taken + piece_divisor - 1) / piece_divisor;
      if (!part.taken.compare_exchange_weak(taken, taken + length)) continue;
      note_acquire(&m_split);
      run_units(*m_split, taken + part.to_unit, taken + part.to_unit + length);
      note_release(&m_unfinished_units);
      if (m_unfinished_units.fetch_sub(length) != length) return piece::ran;
      finish_split();
      return piece::ran_last;
    }
  }
  return piece::none;
}

void timeline::finish_split() {
  note_acquire(&m_unfinished_units);
  note_acquire(&m_queued);
  m_share_count.store(0, std::memory_order_relaxed);
  if (m_invites_help.load(std::memory_order_relaxed)) m_invites_help.store(false, std::memory_order_relaxed);
  if (sickle_kernel kernel = kernel_of(*m_split)) {
    const bool was_brief = monotonic_nanoseconds() - m_split_at < brief_nanoseconds;
    kernel->brief_group_count.store(was_brief ? count_units(*m_split) : 0, std::memory_order_relaxed);
  }
  retire(*m_split);
}

void timeline::sleep(uint64_t position) {
  std::unique_lock lock(m_sleep_mutex);
  m_wake_at.store(std::min(m_wake_at.load(), position));
  if (done() < position && m_claimed.load()) m_sleepers.wait(lock);
}

void timeline::wake_sleepers() {
  {
    const std::lock_guard lock(m_sleep_mutex);
    m_wake_at.store(nobody_sleeps);
  }
  m_sleepers.notify_all();
}

}  // namespace sickle::plugin
