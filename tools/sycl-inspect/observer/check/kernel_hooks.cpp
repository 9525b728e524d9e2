// What checked kernels call for barriers, and for each access that their own code cannot vouch for.
// One thread runs a whole work-group, each work-item up to its next barrier in turn.
#include <sycl/detail/host_abi.h>

#include "checker.hpp"

namespace sickle::inspect {
namespace {

using check::pointer_origin;
using check::site;
using check::work_item;

/// Lower addresses are a null pointer and an offset.
constexpr std::uintptr_t lowest_address = 1 << 20;

/// A work-item's access of some local memory.
struct visit {
  const site* where = nullptr;
  uint32_t phase = 0;
  uint32_t exchanges = 0;
  std::uint16_t linear_id = 0;
  std::uint16_t sub_group = 0;
};

struct local_cell {
  visit by_access[2];  ///< Indexed by site::writes.
};

/// Phases, the stretches between barriers, count on from group to group, so cells need no clearing.
struct group_state {
  uint32_t first_phase = 0;
  uint32_t latest_phase = 0;
  /// The first work-item to reach a barrier in the latest phase that has one.
  visit waiting;
  /// The first to return.
  int returned = -1;
  std::vector<local_cell> cells;
  uint64_t words = 0;

  /// Whole words need only their first byte's cell, and those lie together.
  local_cell& cell_at(uint64_t offset) { return cells[offset % 4 * words + offset / 4]; }
};

const checked_launch& launch_of(const work_item& item) { return *static_cast<const checked_launch*>(item.running); }
group_state& group_of(const work_item& item) { return *static_cast<group_state*>(item.group); }

visit visit_by(const work_item& item, const site* where) {
  return {where, item.phase, item.exchanges, static_cast<std::uint16_t>(item.linear_id),
          static_cast<std::uint16_t>(item.sub_group)};
}

party party_of(const work_item& item, const site* where, uint32_t linear_id) {
  party act = launch_of(item).act;
  act.work_item = linear_id;
  if (where != nullptr) {
    act.writes = where->writes;
    act.line = where->line;
  }
  return act;
}

[[gnu::cold]] void* refuse(const work_item& item, site& where, finding_note finding, const site* other = nullptr) {
  const bool follows_fault = launch_of(item).has_faulted.exchange(true, std::memory_order_relaxed);
  if (finding.what == fault::null_pointer && follows_fault) return nullptr;
  if (!__atomic_exchange_n(&where.is_reported, true, __ATOMIC_RELAXED))
    checker::get().report(finding, where.file, other != nullptr ? other->file : "");
  return nullptr;
}

finding_note finding_at(fault what, const work_item& item, const site& where, uint64_t offset = 0, uint64_t size = 0,
                        uint64_t extent = 0) {
  return {what, 0, party_of(item, &where, item.linear_id), {}, 0, 0, static_cast<std::int64_t>(offset), size, extent};
}

// ---- Barriers ----

void begin(work_item* item) {
  static thread_local group_state* state = nullptr;
  if (item->linear_id == 0) {
    if (state == nullptr) state = new group_state;
    const std::vector<address_range>& arrays = launch_of(*item).local_arrays;
    state->words = std::max(state->words, arrays.empty() ? 0 : (arrays.back().end + 3) / 4);
    state->cells.resize(4 * state->words);
    state->first_phase = ++state->latest_phase;
    state->returned = -1;
  }
  item->group = state;
  item->phase = state->first_phase;
}

/// `absent` is at the barrier `elsewhere`, or has returned if that is null.
[[gnu::cold]] void report_divergence(const work_item& item, const visit& present, uint32_t absent,
                                     const site* elsewhere) {
  finding_note finding = finding_at(fault::divergent_barrier, item, *present.where);
  finding.culprit.work_item = present.linear_id;
  finding.other = party_of(item, elsewhere, absent);
  refuse(item, *const_cast<site*>(present.where), finding, elsewhere);
}

void barrier(work_item* item, site* where) {
  group_state& group = group_of(*item);
  if (group.returned >= 0) report_divergence(*item, visit_by(*item, where), group.returned, nullptr);
  if (group.waiting.phase != item->phase) {
    group.waiting = visit_by(*item, where);
  } else if (group.waiting.where != where) {
    report_divergence(*item, group.waiting, item->linear_id, where);
  }
  group.latest_phase = std::max(group.latest_phase, ++item->phase);
  item->may_have_acquired = false;
}

void finish(work_item* item) {
  group_state& group = group_of(*item);
  if (group.waiting.phase == item->phase) report_divergence(*item, group.waiting, item->linear_id, nullptr);
  if (group.returned < 0) group.returned = item->linear_id;
}

// ---- Local memory ----

bool is_concurrent(const work_item& item, const visit& earlier) {
  return earlier.phase == item.phase && earlier.linear_id != item.linear_id &&
         (earlier.sub_group != item.sub_group || earlier.exchanges == item.exchanges);
}

void find_races(const work_item& item, site& where, const address_range& array, uint64_t offset, uint64_t size) {
  const uint64_t step = (offset | size) % 4 == 0 ? 4 : 1;
  for (uint64_t at = offset; at < offset + size; at += step) {
    local_cell& cell = group_of(item).cell_at(at);
    for (int wrote = where.writes ? 0 : 1; wrote < 2; ++wrote) {
      const visit& earlier = cell.by_access[wrote];
      if (!is_concurrent(item, earlier) || item.may_have_acquired || (where.is_atomic && earlier.where->is_atomic) ||
          where.is_reported)
        continue;
      finding_note finding =
          finding_at(fault::local_race, item, where, at - array.begin, size, array.end - array.begin);
      finding.other = party_of(item, earlier.where, earlier.linear_id);
      refuse(item, where, finding, earlier.where);
    }
    // Of several readers, one that a later writer would race with is the one to keep.
    visit& own = cell.by_access[where.writes];
    if (where.writes || !is_concurrent(item, own)) own = visit_by(item, &where);
  }
}

constexpr uint64_t no_base = UINT64_MAX;

/// Null if the access starts in no local_accessor, and its base is none's start.
const address_range* local_array_of(const work_item& item, uint64_t base, uint64_t offset) {
  const address_range* found = nullptr;
  for (const address_range& array : launch_of(item).local_arrays) {
    // An empty array starts where the next one does.
    if (array.begin == base && array.end != base) return &array;
    if (array.contains(offset) || (found == nullptr && array.begin == base)) found = &array;
  }
  return found;
}

void* access_local(const work_item& item, site& where, uint64_t base, uint64_t offset, void* address, uint64_t size) {
  const address_range* array = local_array_of(item, base, offset);
  const std::vector<address_range>& arrays = launch_of(item).local_arrays;
  if (array != nullptr && array->contains(offset) && size <= array->end - offset) {
    find_races(item, where, *array, offset, size);
    return address;
  }
  if (array == nullptr) {
    const auto after = std::ranges::upper_bound(arrays, offset, {}, &address_range::begin);
    array = arrays.empty() ? nullptr : static_cast<std::int64_t>(offset) < 0 ? &arrays.front() : &*std::prev(after);
  }
  const address_range near = array != nullptr ? *array : address_range{};
  return refuse(item, where,
                finding_at(fault::local_overrun, item, where, offset - near.begin, size, near.end - near.begin));
}

// ---- Other memory ----

void* access_block(const work_item& item, site& where, block& used, void* address, uint64_t size) {
  const checked_launch& launch = launch_of(item);
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const auto refuse_as = [&](fault what) {
    return refuse(item, where, finding_in(what, party_of(item, &where, item.linear_id), used, number, size));
  };
  if (launch.number > used.last_allowed)
    return refuse_as(used.is_usm ? fault::use_after_free : fault::use_after_buffer);
  if (!used.holds(number, size)) return refuse_as(used.is_usm ? fault::usm_overrun : fault::accessor_overrun);
  checker& self = checker::get();
  if (used.is_usm && !where.is_atomic)
    self.stamp(launch.number, used, number, size, party_of(item, &where, 0), where.file);
  return self.memory.storage_of(address);
}

/// Its variables, its group's scratch, the closure, and the constants of its module.
bool is_kernels_own(const work_item& item, const site& where, std::uintptr_t address) {
  const auto is_within = [&](const void* begin, const void* end) {
    return address_range{reinterpret_cast<std::uintptr_t>(begin), reinterpret_cast<std::uintptr_t>(end)}.contains(
        address);
  };
  if (is_within(__builtin_frame_address(0), item.frame_top) ||
      is_within(item.closure, item.closure + launch_of(item).closure_size) ||
      (item.group_scratch != nullptr && is_within(item.group_scratch, item.group_scratch + SICKLE_GROUP_SCRATCH_SIZE)))
    return true;
  static thread_local address_range module;
  const auto code = reinterpret_cast<std::uintptr_t>(&where);
  if (!module.contains(code)) module = module_at(code).extent;
  return module.contains(address);
}

void* access(work_item* item, site* where, uint32_t word, const void* base, void* address, uint64_t size) {
  const arena& memory = checker::get().memory;
  if (size == 0) return memory.storage_of(address);
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const checked_launch& launch = launch_of(*item);

  const auto local_offset = [&](const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(item->local_memory);
  };
  if (where->origin == pointer_origin::local_memory)
    return access_local(*item, *where, base != nullptr ? local_offset(base) : no_base, local_offset(address), address,
                        size);
  if (!launch.local_arrays.empty() && item->local_memory != nullptr &&
      local_offset(base != nullptr ? base : address) <= launch.local_arrays.back().end)
    return access_local(*item, *where, no_base, local_offset(address), address, size);

  if (word != check::no_word) {
    const auto box = std::ranges::find(launch.accessors, word, &accessor_box::word);
    if (box != launch.accessors.end()) {
      if (box->holds(number, size)) return memory.storage_of(address);
      finding_note finding = finding_at(fault::accessor_overrun, *item, *where, number - box->first, size, box->size());
      finding.made_at = box->buffer_made_at;
      return refuse(*item, *where, finding);
    }
  }
  // The base says which block was meant, even by an access that lands far from it.
  block* used = memory.find(base);
  if (used == nullptr) used = memory.find(address);
  if (used != nullptr) return access_block(*item, *where, *used, address, size);
  if (is_kernels_own(*item, *where, number)) return address;

  const bool is_null = number < lowest_address || (word != check::no_word && base == nullptr);
  const fault what = is_null                                    ? fault::null_pointer
                     : where->origin == pointer_origin::closure ? fault::captured_host_pointer
                     : where->origin == pointer_origin::memory  ? fault::shallow_copy
                                                                : fault::host_pointer;
  return refuse(*item, *where, finding_at(what, *item, *where, 0, size));
}

void overran_variable(work_item* item, site* where, std::int64_t offset, uint64_t size, uint64_t extent) {
  refuse(*item, *where, finding_at(fault::variable_overrun, *item, *where, offset, size, extent));
}

}  // namespace

void connect_kernel_hooks(check::launch& launch) {
  launch.access = access;
  launch.overran_variable = overran_variable;
  launch.begin = begin;
  launch.barrier = barrier;
  launch.finish = finish;
}

}  // namespace sickle::inspect
