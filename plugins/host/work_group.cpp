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
  bool empty() const { return first_ == nullptr; }
  void push(strand* last) {
    last->next = nullptr;
    (first_ ? last_->next : first_) = last;
    last_ = last;
  }
  strand* pop() { return std::exchange(first_, first_->next); }

 private:
  strand* first_ = nullptr;
  strand* last_ = nullptr;
};

/// One per thread that runs kernels.
class group_runner : sickle_host_group {
 public:
  group_runner() : sickle_host_group{} {
    local_memory = local_memory_;
    group_scratch = group_scratch_;
    group_barrier = [](sickle_host_group* group, uint32_t /*item*/) { of(group).suspend(of(group).at_barrier_); };
    sub_group_barrier = [](sickle_host_group* group, uint32_t /*item*/) { of(group).suspend(of(group).at_exchange_); };
    shuffle = [](sickle_host_group* group, uint32_t item, uint64_t value, uint32_t source_lane) {
      return of(group).exchange_values(item, value, source_lane);
    };
    ballot = [](sickle_host_group* group, uint32_t item, uint32_t predicate) {
      return of(group).exchange_votes(item, predicate != 0);
    };
    item_storage = [](sickle_host_group* group, uint64_t size) { return of(group).storage_of(size); };
  }

  void run(sickle_host_entry entry, const void* closure, const group_grid& grid, uint64_t begin, uint64_t end) {
    entry_ = entry;
    closure_ = closure;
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
      if (has_suspended_) finish_suspended_items();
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
    self.previous_->resume_point = first.fctx;
    for (;;) {
      self.entry_(self.closure_, &self);
      // Last in, first out, so that small groups keep to the same few stacks.
      self.running_->next = std::exchange(self.idle_, self.running_);
      self.switch_to(self.choose_next());
    }
  }

  strand* idle_fiber() {
    if (idle_) return std::exchange(idle_, idle_->next);
    fiber& made = fibers_.emplace_back();
    made.resume_point = context::make_fcontext(made.stack.top(), fiber_stack::usable_size, fiber_main);
    return &made;
  }

  strand* choose_next() {
    if (ready_.empty()) {
      const bool all_started = next_item >= item_count;
      if (!at_exchange_.empty() && (all_started || lane_of(next_item) == 0)) {
        std::swap(ready_, at_exchange_);
        ++round_;
      } else if (!all_started) {
        return idle_fiber();
      } else if (!at_barrier_.empty()) {
        std::swap(ready_, at_barrier_);
      } else {
        return &thread_;
      }
    }
    return ready_.pop();
  }

  void switch_to(strand* next) {
    if (next == running_) return;
    previous_ = std::exchange(running_, next);
    const context::transfer_t back = context::jump_fcontext(next->resume_point, this);
    previous_->resume_point = back.fctx;
  }

  void suspend(strand_queue& queue) noexcept {
    has_suspended_ = true;
    queue.push(running_);
    switch_to(choose_next());
  }

  void finish_suspended_items() {
    switch_to(choose_next());
    has_suspended_ = false;
  }

  void* storage_of(uint64_t size) {
    if (size > storage_size_) {
      storage_size_ = std::bit_ceil(std::max<uint64_t>(size, SICKLE_HOST_STORAGE_ALIGNMENT));
      storage_.reset(std::aligned_alloc(SICKLE_HOST_STORAGE_ALIGNMENT, storage_size_));
      if (!storage_) fail(SICKLE_OUT_OF_MEMORY, "no memory is left for private variables; use smaller work-groups");
    }
    return storage_.get();
  }

  uint32_t lane_of(uint32_t item) const { return item & (sub_group_size - 1); }

  // An item may write for the next round before its neighbours have read this one's, so rounds alternate between two
  // sets of slots.
  uint64_t exchange_values(uint32_t item, uint64_t value, uint32_t source_lane) {
    uint64_t* values = values_[round_ % 2];
    values[item] = value;
    suspend(at_exchange_);
    return values[item - lane_of(item) + lane_of(source_lane)];
  }

  uint64_t exchange_votes(uint32_t item, bool vote) {
    tally& count = tallies_[round_ % 2][(item - lane_of(item)) / min_sub_group_size];
    if (count.round != round_) count = {round_, 0};
    count.votes |= uint64_t{vote} << lane_of(item);
    suspend(at_exchange_);
    return count.votes;
  }

  sickle_host_entry entry_ = nullptr;
  const void* closure_ = nullptr;
  bool has_suspended_ = false;

  strand thread_;
  strand* running_ = &thread_;
  strand* previous_ = nullptr;
  strand* idle_ = nullptr;
  strand_queue ready_, at_barrier_, at_exchange_;
  std::deque<fiber> fibers_;

  std::unique_ptr<void, decltype([](void* memory) { std::free(memory); })> storage_;
  uint64_t storage_size_ = 0;

  uint64_t round_ = 0;
  tally tallies_[2][max_group_size / min_sub_group_size] = {};
  uint64_t values_[2][max_group_size];
  alignas(128) std::byte group_scratch_[SICKLE_GROUP_SCRATCH_SIZE];
  alignas(128) std::byte local_memory_[local_memory_capacity];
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
