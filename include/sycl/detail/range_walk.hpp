// How the work-items of a launch share out the ids of a range; detail/launch.hpp has the runtime's side.
#pragma once

#include <sycl/detail/hints.hpp>
#include <sycl/detail/launch.hpp>
#include <sycl/detail/work_item.hpp>

namespace sycl::detail {

/// Visits the linear ids from `begin` up to `end` row by row, so that the inner loop is one that vectorizes.
/// `Independent` promises that no visit depends on another; `SharesVariables`, not even through the caller's variables.
template <bool Independent, bool SharesVariables, int Dimensions, typename Visit>
void walk_rows(const range<Dimensions> extent, std::size_t begin, std::size_t end, const Visit visit) {
  if (begin >= end) return;
  constexpr int last = Dimensions - 1;
  id<Dimensions> index = delinearize(begin, extent);
  for (std::size_t left = end - begin;;) {
    const std::size_t first = index[last];
    const std::size_t count = Dimensions == 1 ? left : smaller(left, extent[last] - first);
    for (std::size_t column = first; column != first + count; ++column) {
      if constexpr (Independent) __sickle_independent_iteration(SharesVariables);
      id<Dimensions> own = index;
      own[last] = column;
      visit(own);
    }
    left -= count;
    if (left == 0) return;
    index[last] = 0;
    if constexpr (Dimensions == 2) ++index[0];
    if constexpr (Dimensions == 3) {
      if (++index[1] == extent[1]) {
        index[1] = 0;
        ++index[0];
      }
    }
  }
}

template <bool Independent, int Dimensions, typename Visit>
void walk_chunk(const launch_plan& plan, const range<Dimensions>& extent, const Visit& visit) {
  const std::size_t size = extent.size();
  const std::size_t begin = smaller<std::size_t>(__sickle_group_id(0) * plan.chunk, size);
  walk_rows<Independent, false>(extent, begin, begin + smaller(plan.chunk, size - begin), visit);
}

template <int Dimensions, typename Visit>
void walk_own_id(const launch_plan& plan, const range<Dimensions>& extent, const Visit& visit) {
  const id<Dimensions> group = group_id<Dimensions>(), local = local_id<Dimensions>();
  const range<Dimensions> size = local_size<Dimensions>();
  id<Dimensions> index;
  bool inside = true;
  for (int d = 0; d < Dimensions; ++d) {
    // No launch gets through 2^63 ids. Without that bit, sycl-lower can tell that the sum does not wrap around.
    index[d] = (plan.origin[Dimensions - 1 - d] & (~std::size_t{0} >> 1)) + group[d] * size[d] + local[d];
    inside &= index[d] < extent[d];
  }
  if (inside) visit(index);
}

/// Moves `index` on by the linear distance that `step` spells. Adding with carry spares a division for each id.
template <int Dimensions>
void step_within(const range<Dimensions>& extent, id<Dimensions>& index, const id<Dimensions>& step) {
  bool carry = false;
  for (int d = Dimensions - 1; d > 0; --d) {
    index[d] += step[d] + carry;
    carry = index[d] >= extent[d];
    if (carry) index[d] -= extent[d];
  }
  index[0] += step[0] + carry;
}

template <int Dimensions, typename Visit>
void walk_strides(const range<Dimensions>& extent, const Visit& visit) {
  const std::size_t size = extent.size();
  const std::size_t stride = __sickle_group_count(0) * __sickle_local_size(0);
  const std::size_t own = __sickle_group_id(0) * __sickle_local_size(0) + __sickle_local_id(0);
  if (own >= size) return;

  // In a round, each run of `width` work-items takes `batch` neighbouring runs of ids. No test parts the visits and
  // their distance is constant, so their loads are in flight together and share an address register.
  const std::size_t batch = Dimensions == 1 ? __sickle_hint_batch() : 4, width = batch == 4 ? 32 : 1;
  const std::size_t round = batch * stride;
  std::size_t left = size;
  if (stride % width == 0 && left >= round) {
    const id<Dimensions> next_run = delinearize(width, extent);
    const id<Dimensions> next_round = delinearize(round - batch * width, extent);
    id<Dimensions> index = delinearize(own / width * (batch * width) + own % width, extent);
    for (; left >= round; left -= round) {
      for (std::size_t k = 0; k < batch; ++k) {
        visit(index);
        step_within(extent, index, next_run);
      }
      step_within(extent, index, next_round);
    }
  }
  SICKLE_SHORT_LOOP
  for (std::size_t linear = size - left + own; linear < size; linear += stride) visit(delinearize(linear, extent));
}

/// A loop that sycl-lower turns into `count` work-items, between barriers. It relies on this very form.
template <typename Visit>
void walk_team(std::uint32_t count, const Visit& visit) {
  for (std::uint32_t turn = 0; turn < count; ++turn) visit(__sickle_hint_work_item(turn));
}

/// Calls visit(logical id, physical id). Each physical work-item takes its place in every tile of `size`.
template <int Dimensions, typename Visit>
void walk_logical_range(const range<Dimensions>& logical, const range<Dimensions>& size, const Visit& visit) {
  const auto members = static_cast<std::uint32_t>(size.size());
  const std::uint32_t helpers = __sickle_hint_helpers(), teams = helpers > members ? helpers / members : 1;
  range<Dimensions> tiles = logical;
  for (int d = 0; d < Dimensions; ++d) tiles[d] = (logical[d] + size[d] - 1) / size[d];
  walk_team(members * teams, [&](std::uint32_t item) {
    const id<Dimensions> physical = delinearize(item % members, size);
    for (std::size_t tile = item / members; tile < tiles.size(); tile += teams) {
      id<Dimensions> index = delinearize(tile, tiles);
      bool inside = true;
      for (int d = 0; d < Dimensions; ++d) {
        index[d] = index[d] * size[d] + physical[d];
        inside &= index[d] < logical[d];
      }
      if (inside) visit(index, physical);
    }
  });
}

/// This work-item's share of a launch_kind::range.
template <int Dimensions, typename Visit>
void walk_range(const launch_plan& plan, const range<Dimensions>& extent, const Visit& visit) {
  if (__sickle_runs_in_chunks()) {
    walk_chunk<true>(plan, extent, visit);
  } else {
    walk_own_id(plan, extent, visit);
  }
}

}  // namespace sycl::detail
