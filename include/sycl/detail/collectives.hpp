// Moving and combining values across a sub-group or a work-group: any size of group, any trivially copyable type.
// Lanes exchange by shuffles, and sub-groups through the group scratch, which every function leaves free for the next.
#pragma once

#include <new>

#include <sycl/detail/work_item.hpp>

namespace sycl::detail {

/// A value or none, for operations that have no identity. Unlike std::optional it is light to include.
template <typename T>
struct maybe {
  constexpr maybe() : nothing() {}
  constexpr maybe(const T& initial) : value(initial), present(true) {}

  union {
    char nothing;
    T value;
  };
  bool present = false;
};

/// Calls Operation with a result of type T, and carries it over to maybe<T>, where none is the identity.
template <typename T, typename Operation>
struct combiner {
  T operator()(const T& x, const T& y) const { return static_cast<T>(operation(x, y)); }
  maybe<T> operator()(const maybe<T>& x, const maybe<T>& y) const {
    if (!x.present) return y;
    return y.present ? maybe<T>((*this)(x.value, y.value)) : x;
  }

  Operation operation;
};

/// The `value` of another lane; unspecified if there is no such lane.
template <typename T>
T shuffle(T value, std::uint32_t source_lane) {
  auto* const bytes = reinterpret_cast<unsigned char*>(__builtin_addressof(value));
  constexpr std::size_t whole = sizeof(T) / 8 * 8, rest = sizeof(T) - whole;
  for (std::size_t at = 0; at != whole; at += 8) {
    std::uint64_t word = 0;
    __builtin_memcpy(&word, bytes + at, smaller<std::size_t>(8, sizeof(T)));
    word = __sickle_shuffle_u64(word, source_lane);
    __builtin_memcpy(bytes + at, &word, smaller<std::size_t>(8, sizeof(T)));
  }
  if constexpr (rest != 0) {
    std::conditional_t<(rest > 4), std::uint64_t, std::uint32_t> word = 0;
    __builtin_memcpy(&word, bytes + whole, rest);
    if constexpr (rest > 4) {
      word = __sickle_shuffle_u64(word, source_lane);
    } else {
      word = __sickle_shuffle_u32(word, source_lane);
    }
    __builtin_memcpy(bytes + whole, &word, rest);
  }
  return value;
}

/// In both of these, values combine in the order of their work-items.
struct sub_group_collectives {
  static std::uint32_t rank() { return __sickle_sub_group_lane(); }
  static std::uint32_t size() { return __sickle_sub_group_size(); }
  static void barrier() { __sickle_sub_group_barrier(); }
  static bool any(bool vote) { return __sickle_ballot(vote) != 0; }

  template <typename T>
  static T broadcast(const T& value, std::uint32_t source) {
    return shuffle(value, source);
  }

  /// Combines the values of the first `lanes`, with a result in lane 0 alone.
  template <typename T, typename Combine>
  static T reduce_to_leader(T value, const Combine& combine, std::uint32_t lanes = size()) {
    const std::uint32_t lane = rank();
    for (std::uint32_t distance = 1; distance < reach(lanes); distance *= 2) {
      const T other = shuffle(value, lane + distance);
      if (lane + distance < lanes) value = combine(value, other);
    }
    return value;
  }

  template <typename T, typename Combine>
  static T reduce(const T& value, const Combine& combine) {
    return shuffle(reduce_to_leader(value, combine), 0);
  }

  /// Combines `carry` and the values before this one, and this one too if `Inclusive`. An exclusive scan needs a
  /// carry. With `Chained`, the carry then takes in every value, ready for the next scan.
  template <bool Inclusive, bool Chained, typename T, typename Combine>
  static T scan(const T& value, maybe<T>& carry, const Combine& combine) {
    const T running = running_total(value, combine);
    const T result = after<Inclusive>(carry, running, combine);
    if constexpr (Chained) carry = combine(carry, maybe<T>(shuffle(running, size() - 1)));
    return result;
  }

  template <typename T, typename Combine>
  static T running_total(T value, const Combine& combine) {
    const std::uint32_t lane = rank();
    for (std::uint32_t distance = 1; distance < reach(size()); distance *= 2) {
      const T other = shuffle(value, lane >= distance ? lane - distance : lane);
      if (lane >= distance) value = combine(other, value);
    }
    return value;
  }

  /// Turns a running total into a scan that follows `prefix`.
  template <bool Inclusive, typename T, typename Combine>
  static T after(const maybe<T>& prefix, const T& running, const Combine& combine) {
    if constexpr (Inclusive) {
      return prefix.present ? combine(prefix.value, running) : running;
    } else {
      const std::uint32_t lane = rank();
      const T previous = shuffle(running, lane == 0 ? 0 : lane - 1);
      return lane == 0 ? prefix.value : combine(prefix.value, previous);
    }
  }

 private:
  /// A constant bound unrolls; but in code from the host compiler each needless shuffle costs a switch of work-items.
  static std::uint32_t reach(std::uint32_t lanes) {
    return __sickle_on_device() ? __sickle_sub_group_max_size() : lanes;
  }
};

struct work_group_collectives {
  using lanes = sub_group_collectives;

  static std::uint32_t rank() { return local_linear_id(); }
  static std::uint32_t size() { return local_linear_size(); }
  static void barrier() { __sickle_group_barrier(); }

  static bool any(bool vote) {
    bool result = false;
    gather(lanes::any(vote), lanes::rank() == 0, [&](std::uint32_t, bool found) { result |= found; });
    return result;
  }

  template <typename T>
  static T broadcast(const T& value, std::uint32_t source) {
    return broadcast_from(value, rank() == source);
  }

  template <typename T, typename Combine>
  static T reduce(const T& value, const Combine& combine) {
    T total = lanes::reduce_to_leader(value, combine);
    if constexpr (sizeof(T) <= result_size) {
      // Usually the first sub-group, which is no smaller than the average, has a lane for each sub-group's total.
      const std::uint32_t own = __sickle_sub_group_id(), lane = lanes::rank(), count = __sickle_sub_group_count();
      const bool has_lanes = count * count <= size();
      if (count <= capacity<T> && (has_lanes || __sickle_runs_in_chunks())) {
        T* const slots = static_cast<T*>(__sickle_group_scratch());
        void* const result = static_cast<char*>(__sickle_group_scratch()) + offers_size;
        if (lane == 0) ::new (static_cast<void*>(slots + own)) T(total);
        barrier();
        if (own == 0) {
          if (has_lanes || !__sickle_runs_in_chunks()) {
            if (lane < count) total = slots[lane];
            total = lanes::reduce_to_leader(total, combine, count);
          } else {
            // Where sub-groups take turns, one of them should do this and not each.
            total = slots[0];
            for (std::uint32_t i = 1; i < count; ++i) total = combine(total, slots[i]);
          }
          if (lane == 0) ::new (result) T(total);
        }
        barrier();
        return *static_cast<T*>(result);
      }
    }
    gather(total, lanes::rank() == 0,
           [&](std::uint32_t index, const T& part) { total = index == 0 ? part : combine(total, part); });
    return total;
  }

  template <bool Inclusive, bool Chained, typename T, typename Combine>
  static T scan(const T& value, maybe<T>& carry, const Combine& combine) {
    const T running = lanes::running_total(value, combine);
    const std::uint32_t own = __sickle_sub_group_id();
    maybe<T> prefix = carry;
    gather(running, lanes::rank() == lanes::size() - 1, [&](std::uint32_t index, const T& part) {
      if (index < own) prefix = combine(prefix, maybe<T>(part));
      if constexpr (Chained) carry = combine(carry, maybe<T>(part));
    });
    return lanes::after<Inclusive>(prefix, running, combine);
  }

 private:
  // The scratch ends in room for a result. That is written only between two barriers, so none need follow its reading.
  static constexpr std::size_t result_size = 64, offers_size = SICKLE_GROUP_SCRATCH_SIZE - result_size;
  template <typename T>
  static constexpr std::uint32_t capacity = alignof(T) > 128 ? 0 : offers_size / sizeof(T);

  template <typename T>
  static T broadcast_from(T value, bool is_source) {
    auto* const bytes = reinterpret_cast<unsigned char*>(__builtin_addressof(value));
    void* const scratch = __builtin_assume_aligned(__sickle_group_scratch(), 128);
    for (std::size_t at = 0; at < sizeof(T); at += offers_size) {
      const std::size_t count = smaller<std::size_t>(offers_size, sizeof(T) - at);
      if (is_source) __builtin_memcpy(scratch, bytes + at, count);
      barrier();
      __builtin_memcpy(bytes + at, scratch, count);
      barrier();
    }
    return value;
  }

  /// One lane of each sub-group offers a value. Every work-item calls visit(sub-group, value), in order.
  template <typename T, typename Visit>
  static void gather(const T value, bool offers, const Visit& visit) {
    const std::uint32_t own = __sickle_sub_group_id(), count = __sickle_sub_group_count();
    if constexpr (capacity<T> == 0) {
      for (std::uint32_t index = 0; index < count; ++index) {
        const T part = broadcast_from(value, offers && own == index);
        visit(index, part);
      }
    } else {
      T* const slots = static_cast<T*>(__sickle_group_scratch());
      for (std::uint32_t first = 0; first < count; first += capacity<T>) {
        if (offers && own - first < capacity<T>) ::new (static_cast<void*>(slots + (own - first))) T(value);
        barrier();
        SICKLE_SHORT_LOOP
        for (std::uint32_t i = 0; i < smaller(capacity<T>, count - first); ++i) visit(first + i, slots[i]);
        barrier();
      }
    }
  }
};

}  // namespace sycl::detail
