// Who last touched each part of a buffer, and which memories hold it: the source of the DAG's edges and copies.
// A pure state machine. It knows no device, and the caller locks it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include <boost/container/small_vector.hpp>

namespace sycl::detail {

/// A memory that can hold a copy of a buffer. Devices have the numbers from first_device on.
enum class memory_id : std::uint32_t {
  host,
  origin,  ///< The data that the buffer was made from. Only ever a source.
  first_device
};

struct buffer_access {
  std::size_t begin;
  std::size_t end;
  memory_id memory;
  bool writes;
  bool discards;  ///< The old contents are not needed.
};

template <typename Command>
using command_list = boost::container::small_vector<Command, 3>;

/// `Command` is a nullable pointer to something with `is_known_complete()`, `issued_lane()` and `position`.
template <typename Command>
class access_tracker {
  struct access_front;
  using front_map = std::map<std::size_t, access_front>;

 public:
  using snapshot = front_map;
  using commands = command_list<Command>;

  access_tracker(std::size_t size, bool has_origin) : size_(size) {
    access_front& whole = fronts_[0];
    if (has_origin) whole.copies.push_back({memory_id::origin, {}});
  }

  /// Adds what the access must wait for to `predecessors`. Where its memory is stale, calls
  /// `transfer(begin, end, from, to, after)`, which returns the copying command, or `after` if nothing need move.
  /// Calls `read_from(producer)` for each command whose output the access needs, after adding it.
  template <typename Transfer, typename ReadFrom>
  void prepare(const buffer_access& access, commands& predecessors, Transfer&& transfer, ReadFrom&& read_from) {
    for_each_interval(access, [&](access_front& front, std::size_t begin, std::size_t end) {
      const valid_copy* read = nullptr;
      if (!access.discards && !front.copies.empty()) {
        read = front.find(access.memory);
        if (read == nullptr) [[unlikely]]
          read = &refresh(front, begin, end, access.memory, transfer);
      }
      if (access.writes) front.add_users(predecessors);
      if (read == nullptr || !read->producer) return;
      if (!access.writes) add(predecessors, read->producer);
      read_from(read->producer);
    });
  }

  /// Records a prepared access. All of a command's accesses are prepared before any is committed.
  void commit(const buffer_access& access, const Command& command, const commands& predecessors) {
    if (access.begin == access.end) return;
    if (access.writes) {
      const auto first = split_at(access.begin);
      if (!is_whole_and_unsplit(access)) fronts_.erase(std::next(first), split_at(access.end));
      first->second.set_writer(access.memory, command);
      return;
    }
    for_each_interval(access,
                      [&](access_front& front, std::size_t, std::size_t) { front.add_reader(command, predecessors); });
  }

  /// The commands that must complete before the buffer's memory may go.
  commands users() const {
    commands all;
    for (const auto& [begin, front] : fronts_) front.add_users(all);
    return all;
  }

  /// The last writers, or the transfers that stand for them.
  commands writers() const {
    commands all;
    for (const auto& [begin, front] : fronts_)
      if (!front.copies.empty() && front.copies[0].producer) all.push_back(front.copies[0].producer);
    return all;
  }

  /// Forgets the copies whose transfer failed, so that they are made again.
  template <typename HasFailed>
  void forget_failed_transfers(const buffer_access& access, HasFailed&& has_failed) {
    const auto is_void = [&](const valid_copy& copy) { return copy.producer && has_failed(copy.producer); };
    for_each_interval(access, [&](access_front& front, std::size_t, std::size_t) {
      auto& copies = front.copies;
      if (copies.size() > 1) copies.erase(std::remove_if(copies.begin() + 1, copies.end(), is_void), copies.end());
    });
  }

  /// The reads that would give the host all that only `memory` holds, lost data aside.
  template <typename HasFailed>
  std::vector<buffer_access> reads_to_vacate(memory_id memory, HasFailed&& has_failed) const {
    std::vector<buffer_access> reads;
    for (auto interval = fronts_.begin(); interval != fronts_.end();) {
      const auto& [begin, front] = *interval++;
      if (front.find(memory) != nullptr && front.on_host() == nullptr && !has_failed(front.copies[0].producer))
        reads.push_back({begin, interval == fronts_.end() ? size_ : interval->first, memory_id::host, false, false});
    }
    return reads;
  }

  /// Forgets a memory that no unfinished command uses, and that has no reads_to_vacate. What is lost stays lost.
  void vacate(memory_id memory) {
    for (auto& [begin, front] : fronts_) {
      auto& copies = front.copies;
      const auto found = std::ranges::find(copies, memory, &valid_copy::memory);
      if (found == copies.end()) continue;
      if (front.on_host() != nullptr) {
        copies.erase(found);
      } else {
        found->memory = memory_id::host;
      }
    }
  }

  /// Taken between preparing and committing a write that may have to be undone.
  snapshot save(const buffer_access& access) {
    snapshot saved;
    for_each_interval(access,
                      [&](access_front& front, std::size_t begin, std::size_t) { saved.emplace(begin, front); });
    return saved;
  }

  /// Takes back a write that never happened, unless a later command already counts on it.
  void undo(const buffer_access& access, const Command& writer, snapshot saved) {
    bool is_last = !saved.empty();
    for_each_interval(access, [&](access_front& front, std::size_t, std::size_t) {
      is_last &= front.copies.size() == 1 && front.copies[0].producer == writer && front.readers.empty();
    });
    if (!is_last) return;
    fronts_.erase(fronts_.find(access.begin), fronts_.lower_bound(access.end));
    fronts_.merge(saved);
  }

  /// Adds `command` unless it is null, complete or among the last few. A duplicate further back only costs an edge.
  static void add(commands& list, const Command& command) {
    if (!command || command->is_known_complete()) return;
    if (!is_recent(list, command)) list.push_back(command);
  }

 private:
  struct valid_copy {
    memory_id memory;
    Command producer;  ///< The writer, or the transfer that brought the data here.
  };

  /// Who last touched one interval of a buffer.
  struct access_front {
    boost::container::small_vector<valid_copy, 2> copies;  ///< Empty while the contents are undefined.
    commands readers;                                      ///< Since the last write.
    std::size_t prune_at = 8;

    const valid_copy* find(memory_id memory) const {
      for (const valid_copy& copy : copies)
        if (copy.memory == memory) return &copy;
      return nullptr;
    }
    const valid_copy* on_host() const {
      const valid_copy* const host = find(memory_id::host);
      return host != nullptr ? host : find(memory_id::origin);
    }

    void add_users(commands& list) const {
      for (const valid_copy& copy : copies) add(list, copy.producer);
      for (const Command& reader : readers) add(list, reader);
    }

    void set_writer(memory_id memory, const Command& command) {
      if (copies.size() != 1) copies.resize(1);
      copies[0].memory = memory;
      copies[0].producer = command;
      readers.clear();
    }

    void add_reader(const Command& command, const commands& predecessors) {
      // A reader that follows another stands for it, so a chain of any length is one entry.
      if (!readers.empty() && (readers.back() == command || is_recent(predecessors, readers.back()))) {
        readers.back() = command;
        return;
      }
      if (readers.size() >= prune_at) prune_readers();
      readers.push_back(command);
    }

    /// Lanes run in order, so a lane's latest reader stands for all its earlier ones.
    void prune_readers() {
      commands held, latest;
      for (Command& reader : readers) {
        if (reader->is_known_complete()) continue;
        const auto* const lane = reader->issued_lane();
        const auto same =
            std::ranges::find_if(latest, [&](const Command& kept) { return kept->issued_lane() == lane; });
        if (same == latest.end()) {
          (lane == nullptr ? held : latest).push_back(std::move(reader));
        } else if ((*same)->position < reader->position) {
          *same = std::move(reader);
        }
      }
      readers = std::move(held);
      readers.insert(readers.end(), latest.begin(), latest.end());
      prune_at = 2 * readers.size() + 8;  // Doubling keeps the cost per reader constant.
    }
  };

  static bool is_recent(const commands& list, const Command& command) {
    for (std::size_t back = 1; back <= list.size() && back <= 8; ++back)
      if (list[list.size() - back] == command) return true;
    return false;
  }

  template <typename Transfer>
  [[gnu::noinline]] static const valid_copy& refresh(access_front& front, std::size_t begin, std::size_t end,
                                                     memory_id stale, Transfer& transfer) {
    const auto copy_to = [&](memory_id target, const valid_copy& source) {
      Command copied = transfer(begin, end, source.memory, target, source.producer);
      front.copies.push_back({target, std::move(copied)});
    };
    // Devices exchange data through the host.
    if (stale != memory_id::host && front.on_host() == nullptr) copy_to(memory_id::host, front.copies[0]);
    copy_to(stale, front.on_host() != nullptr ? *front.on_host() : front.copies[0]);
    return front.copies.back();
  }

  bool is_whole_and_unsplit(const buffer_access& access) const {
    return fronts_.size() == 1 && access.end - access.begin == size_;
  }

  /// The interval that starts at `position`, split off if need be.
  typename front_map::iterator split_at(std::size_t position) {
    if (position == 0) return fronts_.begin();
    if (position == size_) return fronts_.end();
    const auto after = fronts_.upper_bound(position);
    const auto around = std::prev(after);
    return around->first == position ? around : fronts_.emplace_hint(after, position, around->second);
  }

  template <typename Visit>
  void for_each_interval(const buffer_access& access, Visit&& visit) {
    if (access.begin == access.end) return;
    if (is_whole_and_unsplit(access)) return visit(fronts_.begin()->second, 0, size_);
    const auto last = split_at(access.end);
    for (auto interval = split_at(access.begin); interval != last;) {
      auto& [begin, front] = *interval;
      ++interval;
      visit(front, begin, interval == last ? access.end : interval->first);
    }
  }

  std::size_t size_;
  front_map fronts_;  ///< By first byte; each runs up to the next.
};

}  // namespace sycl::detail
