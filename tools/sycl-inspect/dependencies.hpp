// The order that a program asks for among its commands. Unlike the scheduler's, it does not depend on what has
// finished.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "notes.hpp"

namespace sickle::inspect {

enum class reason : std::uint8_t { read_after_write, write_after_read, write_after_write, event, queue_order };

struct dependency {
  command_number earlier;
  reason why;
  const void* buffer;
};

class dependency_tracker {
 public:
  /// It remembers at least so many of a buffer's readers, of the writers of its parts, and of a queue's commands.
  explicit dependency_tracker(std::size_t memory) : memory_(memory) {}

  /// Takes commands in order of their numbers.
  void add(command_number number, const void* queue, queue_order order, std::span<const command_number> events,
           std::span<const observed_access> accesses, std::vector<dependency>& found) {
    for (const observed_access& access : accesses) find_conflicts(access, found);
    for (const bool writes : {false, true})
      for (const observed_access& access : accesses)
        if (access.writes == writes) remember(number, access);

    const auto add_if_new = [&](command_number earlier, reason why) {
      const bool is_known = found.size() < 64 && std::ranges::count(found, earlier, &dependency::earlier) != 0;
      if (earlier != 0 && !is_known) found.push_back({earlier, why, nullptr});
    };
    for (const command_number earlier : events) add_if_new(earlier, reason::event);
    if (queue == nullptr) return;
    queue_history& past = queues_[queue];
    add_if_new(past.holding_back, reason::queue_order);
    if (order == queue_order::barrier)
      for (const command_number earlier : std::exchange(past.loose, {})) add_if_new(earlier, reason::queue_order);
    if (order == queue_order::none) {
      append(past.loose, number);
    } else {
      past.holding_back = number;
    }
  }

  /// Another queue may come to have its address.
  void remove_queue(const void* queue) { queues_.erase(queue); }

  /// Gives the commands that last used it.
  std::vector<dependency> remove_buffer(const void* buffer) {
    std::vector<dependency> users;
    find_conflicts({buffer, 0, SIZE_MAX, true, 0}, users);
    buffers_.erase(buffer);
    return users;
  }

 private:
  struct use {
    command_number number;
    std::size_t begin;
    std::size_t end;

    bool overlaps(const observed_access& access) const { return begin < access.end && access.begin < end; }
  };
  struct history {
    std::vector<use> writers;
    std::vector<use> readers;
  };
  struct queue_history {
    command_number holding_back = 0;
    std::vector<command_number> loose;  ///< Those that no barrier has waited for.
  };

  void find_conflicts(const observed_access& access, std::vector<dependency>& found) {
    const history& past = buffers_[access.buffer];
    const use* latest_reader = nullptr;
    for (const use& reader : std::span{past.readers}.first(access.writes ? past.readers.size() : 0)) {
      if (!reader.overlaps(access)) continue;
      found.push_back({reader.number, reason::write_after_read, access.buffer});
      latest_reader = &reader;
    }
    for (const use& writer : past.writers) {
      const bool is_implied = latest_reader != nullptr && latest_reader->number > writer.number &&
                              latest_reader->begin < writer.end && writer.begin < latest_reader->end;
      if (writer.overlaps(access) && !is_implied)
        found.push_back(
            {writer.number, access.writes ? reason::write_after_write : reason::read_after_write, access.buffer});
    }
  }

  void remember(command_number number, const observed_access& access) {
    if (access.begin == access.end) return;
    history& past = buffers_[access.buffer];
    if (access.writes) {
      const auto is_covered = [&](const use& old) { return access.begin <= old.begin && old.end <= access.end; };
      std::erase_if(past.writers, is_covered);
      std::erase_if(past.readers, is_covered);
    }
    append(access.writes ? past.writers : past.readers, use{number, access.begin, access.end});
  }

  template <typename T>
  void append(std::vector<T>& latest, const T& item) const {
    if (latest.size() / 2 >= memory_) latest.erase(latest.begin(), latest.end() - memory_);
    latest.push_back(item);
  }

  std::size_t memory_;
  std::unordered_map<const void*, history> buffers_;
  std::unordered_map<const void*, queue_history> queues_;
};

}  // namespace sickle::inspect
