// Work-groups, with barriers and sub-group exchanges on fibers.
//
// A group starts as a plain call on the thread's own stack. Only when a work-item suspends does a fiber call the entry
// again, for the items that have not started. Nothing counts arrivals: when no item is ready to run, each started item
// has either returned or suspended, so those that wait may go on. Items that return early therefore hold nobody up.
#include "host/work_group.hpp"

#include <pthread.h>

#include <bit>
#include <boost/context/detail/fcontext.hpp>
#include <cstdlib>
#include <deque>
#include <memory>
#include <utility>

#include "common/error.hpp"
#include "host/fiber_stack.hpp"

namespace sickle::plugin {
namespace {

namespace context = boost::context::detail;

/// A stack on which work-items run, and where to resume it.
struct strand {
  context::fcontext_t resume_point = nullptr;
  strand* next = nullptr;
};

class strand_queue {
 public:
  bool empty() const { return m_first == nullptr; }
  void push(strand* last) {
    last->next = nullptr;
    (m_first ? m_last->next : m_first) = last;
    m_last = last;
  }
  strand* pop() { return std::exchange(m_first, m_first->next); }

 private:
  strand* m_first = nullptr;
  strand* m_last = nullptr;
};

/// One per thread that runs kernels.
class group_runner : sickle_host_group {
 public:
  group_runner() : sickle_host_group{} {
    local_memory = m_local_memory;
    group_scratch = m_group_scratch;
    group_barrier = [](sickle_host_group* group, uint32_t /*item*/) { of(group).suspend(of(group).m_at_barrier); };
    sub_group_barrier = [](sickle_host_group* group, uint32_t /*item*/) { of(group).suspend(of(group).m_at_exchange); };
    shuffle = [](sickle_host_group* group, uint32_t item, uint64_t value, uint32_t source_lane) {
      return of(group).exchange_values(item, value, source_lane);
    };
    ballot = [](sickle_host_group* group, uint32_t item, uint32_t predicate) {
      return of(group).exchange_votes(item, predicate != 0);
    };
    item_storage = [](sickle_host_group* group, uint64_t size) { return of(group).storage_of(size); };
  }

  void run(sickle_host_entry entry, const void* closure, const group_grid& grid, uint64_t begin, uint64_t end) {
    m_entry = entry;
    m_closure = closure;
    sub_group_size = grid.sub_group_size;
    item_count = uint32_t{grid.local_size[0]} * grid.local_size[1] * grid.local_size[2];
    uint64_t rest = begin;
    for (int axis = 0; axis < 3; ++axis) {
      const uint64_t count = group_count[axis] = grid.group_count[axis];
      local_size[axis] = grid.local_size[axis];
      group_id[axis] = rest < count ? rest : rest % count;
      rest = rest < count ? 0 : rest / count;
    }
    for (uint64_t group = begin; group < end; ++group) {
      next_item = 0;
      entry(closure, this);
      if (m_has_suspended) finish_suspended_items();
      for (int axis = 0; axis < 3 && ++group_id[axis] == group_count[axis]; ++axis) group_id[axis] = 0;
    }
  }

 private:
  struct fiber : strand {
    fiber_stack stack;
  };

  struct tally {
    uint64_t round;
    uint64_t votes;
  };

  static group_runner& of(sickle_host_group* group) { return static_cast<group_runner&>(*group); }

  [[noreturn]] static void fiber_main(context::transfer_t first) {
    auto& self = *static_cast<group_runner*>(first.data);
    self.m_previous->resume_point = first.fctx;
    for (;;) {
      self.m_entry(self.m_closure, &self);
      // Last in, first out, so that small groups keep to the same few stacks.
      self.m_running->next = std::exchange(self.m_idle, self.m_running);
      self.switch_to(self.choose_next());
    }
  }

  strand* idle_fiber() {
    if (m_idle) return std::exchange(m_idle, m_idle->next);
    fiber& made = m_fibers.emplace_back();
    made.resume_point = context::make_fcontext(made.stack.top(), fiber_stack::usable_size, fiber_main);
    return &made;
  }

  strand* choose_next() {
    if (m_ready.empty()) {
      const bool all_started = next_item >= item_count;
      if (!m_at_exchange.empty() && (all_started || lane_of(next_item) == 0)) {
        std::swap(m_ready, m_at_exchange);
        ++m_round;
      } else if (!all_started) {
        return idle_fiber();
      } else if (!m_at_barrier.empty()) {
        std::swap(m_ready, m_at_barrier);
      } else {
        return &m_thread;
      }
    }
    return m_ready.pop();
  }

  void switch_to(strand* next) {
    if (next == m_running) return;
    m_previous = std::exchange(m_running, next);
    const context::transfer_t back = context::jump_fcontext(next->resume_point, this);
    m_previous->resume_point = back.fctx;
  }

  void suspend(strand_queue& queue) noexcept {
    m_has_suspended = true;
    queue.push(m_running);
    switch_to(choose_next());
  }

  void finish_suspended_items() {
    switch_to(choose_next());
    m_has_suspended = false;
  }

  void* storage_of(uint64_t size) {
    if (size > m_storage_size) {
      m_storage_size = std::bit_ceil(std::max<uint64_t>(size, SICKLE_HOST_STORAGE_ALIGNMENT));
      m_storage.reset(std::aligned_alloc(SICKLE_HOST_STORAGE_ALIGNMENT, m_storage_size));
      if (!m_storage) fail(SICKLE_OUT_OF_MEMORY, "no memory is left for private variables; use smaller work-groups");
    }
    return m_storage.get();
  }

  uint32_t lane_of(uint32_t item) const { return item & (sub_group_size - 1); }

  // An item may write for the next round before its neighbours have read this one's, so rounds alternate between two
  // sets of slots.
  uint64_t exchange_values(uint32_t item, uint64_t value, uint32_t source_lane) {
    uint64_t* values = m_values[m_round % 2];
    values[item] = value;
    suspend(m_at_exchange);
    return values[item - lane_of(item) + lane_of(source_lane)];
  }

  uint64_t exchange_votes(uint32_t item, bool vote) {
    tally& count = m_tallies[m_round % 2][(item - lane_of(item)) / min_sub_group_size];
    if (count.round != m_round) count = {m_round, 0};
    count.votes |= uint64_t{vote} << lane_of(item);
    suspend(m_at_exchange);
    return count.votes;
  }

  sickle_host_entry m_entry = nullptr;
  const void* m_closure = nullptr;
  bool m_has_suspended = false;

  strand m_thread;
  strand* m_running = &m_thread;
  strand* m_previous = nullptr;
  strand* m_idle = nullptr;
  strand_queue m_ready, m_at_barrier, m_at_exchange;
  std::deque<fiber> m_fibers;

  std::unique_ptr<void, decltype([](void* memory) { std::free(memory); })> m_storage;
  uint64_t m_storage_size = 0;

  uint64_t m_round = 0;
  tally m_tallies[2][max_group_size / min_sub_group_size] = {};
  uint64_t m_values[2][max_group_size];
  alignas(128) std::byte m_group_scratch[SICKLE_GROUP_SCRATCH_SIZE];
  alignas(128) std::byte m_local_memory[local_memory_capacity];
};

/// Not a thread_local object, which the main thread would destroy before static destructors wait for kernels.
group_runner& this_threads_runner() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* runner) { delete static_cast<group_runner*>(runner); });
    return made;
  }();
  auto* runner = static_cast<group_runner*>(pthread_getspecific(key));
  if (!runner) {
    runner = new group_runner;
    pthread_setspecific(key, runner);
  }
  return *runner;
}

}  // namespace

void run_groups(sickle_host_entry entry, const void* closure, const group_grid& grid, uint64_t begin, uint64_t end) {
  this_threads_runner().run(entry, closure, grid, begin, end);
}

}  // namespace sickle::plugin
