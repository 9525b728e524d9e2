// Brings the work-items' partial results together within the launch that made them.
// Each group leaves its partials in the launch's scratch and counts itself in; the last to arrive combines them.
// The order depends on the geometry alone, so results repeat from run to run.
#pragma once

#include <sycl/detail/launch.hpp>
#include <sycl/reducer.hpp>

namespace sycl::detail {

/// The runtime keeps a launch with scratch within this, which spares a GPU registers.
using group_index = std::uint32_t;

/// Stands in for work_group_collectives where a group is one work-item, and a barrier would cost a switch of stacks.
struct lone_work_item {
  static std::uint32_t rank() { return 0; }
  static std::uint32_t size() { return 1; }
  static bool broadcast(bool value, std::uint32_t /*source*/) { return value; }
  template <typename T, typename Combine>
  static T reduce(const T& value, const Combine& /*combine*/) {
    return value;
  }
};

/// The bytes of scratch that a group needs for one of Reductions. Rounding keeps every reduction's array aligned.
template <typename Reduction, typename... Reductions>
constexpr std::size_t scratch_share() {
  struct alignas(typename Reductions::partial...) unit {};
  static_assert(alignof(unit) <= scratch_header_size, "a reduction's type may be aligned to at most 256 bytes");
  const std::size_t bytes = sizeof(typename Reduction::partial) * Reduction::count;
  return (bytes / alignof(unit) + (bytes % alignof(unit) != 0 || bytes == 0)) * alignof(unit);
}

/// One work-item's partial results for one reduction. They are an object of their own: one that held a pointer to
/// itself could not live in registers.
template <typename Reduction>
struct partial_results {
  using partial = typename Reduction::partial;

  explicit partial_results(const Reduction& reduction) {
    for (std::size_t i = 0; i != Reduction::count; ++i) {
      ::new (static_cast<void*>(values + i)) partial(reduction.rule.start);
    }
  }

  union {
    partial values[Reduction::count == 0 ? 1 : Reduction::count];
  };
};

/// Ties a work-item's partial results to their reduction and to its share of the scratch.
template <typename Reduction>
class reduction_state {
  using partial = typename Reduction::partial;

 public:
  reduction_state(const Reduction& reduction, partial_results<Reduction>&& results)
      : reduction_(reduction), partials_(results.values), reducer_(partials_, reduction.rule) {}

  typename Reduction::reducer_type& reducer() { return reducer_; }

  /// Takes `bytes` for each group from `scratch`. A variable's partials lie together, by group.
  void claim(char*& scratch, std::size_t bytes, group_index groups) {
    stored_ = reinterpret_cast<partial*>(scratch);
    scratch += bytes * groups;
  }

  /// Combines the group's partials: into the variables if `final`, and else into the scratch of group `slot`.
  template <typename Team>
  void deposit(bool final, group_index slot, group_index groups) {
    for (std::size_t i = 0; i != Reduction::count; ++i) {
      const partial total = Team::reduce(partials_[i], reduction_.rule.combine);
      if (Team::rank() != 0) continue;
      if (final) {
        reduction_.publish(i, total);
      } else {
        ::new (static_cast<void*>(stored_ + i * groups + slot)) partial(total);
      }
    }
  }

  /// Replaces the partials by this work-item's share of those in `count` slots.
  template <typename Team>
  void collect(group_index first_slot, group_index count, group_index stride, group_index groups) {
    for (std::size_t i = 0; i != Reduction::count; ++i) {
      const partial* const slots = stored_ + i * groups + first_slot;
      partial total = reduction_.rule.start;
      for (group_index k = Team::rank(); k < count; k += Team::size()) {
        total = reduction_.rule.combine(total, slots[k * stride]);
      }
      partials_[i] = total;
    }
  }

 private:
  const Reduction& reduction_;
  partial* partials_;
  partial* stored_ = nullptr;
  typename Reduction::reducer_type reducer_;
};

/// Whether this group is the last of `expected` to get here. If so, it sees what their leaders wrote before.
template <typename Team>
bool arrives_last(std::uint32_t* counter, group_index expected) {
  bool last = false;
  if (Team::rank() == 0) {
    last = __sickle_atomic_rmw_u32(counter, atomic_op_add, 1, order_acq_rel, scope_device) == expected - 1;
    if (last) __sickle_atomic_store_u32(counter, 0, order_relaxed, scope_device);
  }
  if (!Team::broadcast(last, 0)) return false;
  __sickle_fence(order_acquire, scope_device);
  return true;
}

/// Every work-item of the launch calls this once, after its last contribution.
template <typename Team, typename... Reductions>
void finish_reductions(void* scratch, reduction_state<Reductions>&... states) {
  const auto groups = static_cast<group_index>(group_linear_count());
  auto* const counters = static_cast<std::uint32_t*>(scratch);
  char* unclaimed = static_cast<char*>(scratch) + scratch_header_size;
  (states.claim(unclaimed, scratch_share<Reductions, Reductions...>(), groups), ...);

  // One group would be slow to combine a million partials, so there are two levels: blocks of 2^shift groups, each
  // with a counter, and then the blocks, whose counter follows theirs.
  constexpr int min_shift = 12, block_bits = 5;
  static_assert(((1 << block_bits) + 1) * sizeof(std::uint32_t) <= scratch_header_size);
  const int bits = 32 - __builtin_clz((groups - 1) | 1);
  const int shift = bits > min_shift + block_bits ? bits - block_bits : min_shift;
  const group_index width = group_index{1} << shift, blocks = ((groups - 1) >> shift) + 1;

  // A level's participants own every stride-th slot from `first`; the last to arrive goes on as the owner of `first`.
  auto slot = static_cast<group_index>(group_linear_id());
  group_index first = slot >> shift << shift, count = smaller(width, groups - first), stride = 1;
  std::uint32_t counter = slot >> shift;
  for (int levels_left = groups == 1 ? 0 : blocks == 1 ? 1 : 2;; --levels_left) {
    (states.template deposit<Team>(levels_left == 0, slot, groups), ...);
    if (levels_left == 0 || !arrives_last<Team>(counters + counter, count)) return;
    (states.template collect<Team>(first, count, stride, groups), ...);
    slot = first;
    first = 0;
    count = blocks;
    stride = width;
    counter = 1 << block_bits;
  }
}

}  // namespace sycl::detail
