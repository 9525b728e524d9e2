// Whether one command is sure to finish before another starts: through dependencies, or since the host waited for it.
#pragma once

#include <deque>
#include <unordered_set>

#include "../../dependencies.hpp"
#include "../recorder.hpp"

namespace sickle::inspect {

/// The caller locks it.
class ordering {
 public:
  struct node {
    party act{};
    std::vector<command_number> earlier;
    command_number chain = 0;  ///< The first of a run of commands of which each depends on the one before.
    bool ends_chain = true;
    uint64_t submitted_at = 0;
    uint64_t known_complete_at = UINT64_MAX;
  };

  void add(command_number number, const observed_command& command, std::span<const command_number> events, party act) {
    nodes_.resize(number + 1);
    node& added = nodes_[number];
    added.act = act;
    added.chain = number;
    added.submitted_at = tick();
    if (command.kind == command_kind::transfer) return;

    std::vector<dependency> found;
    dependencies_.add(number, command.queue, command.order, events, command.accesses, found);
    std::ranges::sort(found, std::greater{}, &dependency::earlier);
    for (const dependency& each : found) {
      added.earlier.push_back(each.earlier);
      if (added.chain == number && std::exchange(nodes_[each.earlier].ends_chain, false))
        added.chain = nodes_[each.earlier].chain;
    }
    if (command.queue != nullptr) unawaited_[command.queue].push_back(number);
  }

  const party& act_of(command_number number) const { return nodes_[number].act; }
  /// A moment of the host's, later than all before.
  uint64_t tick() { return ++clock_; }
  bool was_known_complete(command_number number, uint64_t moment) const {
    return nodes_[number].known_complete_at < moment;
  }

  void note_complete(command_number number) { complete({number}); }
  void note_started(command_number number) { complete(nodes_[number].earlier); }

  void note_queue_complete(const void* queue, command_number last) {
    std::vector<command_number>& commands = unawaited_[queue];
    const auto end = std::ranges::upper_bound(commands, last);
    complete({commands.begin(), end});
    commands.erase(commands.begin(), end);
  }

  void remove_queue(const void* queue) {
    dependencies_.remove_queue(queue);
    unawaited_.erase(queue);
  }

  void remove_buffer(const void* buffer, bool was_awaited) {
    for (const dependency& user : dependencies_.remove_buffer(buffer))
      if (was_awaited) note_complete(user.earlier);
  }

  /// Either way round. Where the search would be very long, it answers true.
  bool are_ordered(command_number one, command_number other) const {
    const auto [first, second] = std::minmax(one, other);
    if (first == second || was_known_complete(first, nodes_[second].submitted_at)) return true;
    constexpr std::size_t patience = 1 << 14;
    std::unordered_set<command_number> seen;
    for (std::vector<command_number> open{second}; !open.empty();) {
      const node& next = nodes_[open.back()];
      open.pop_back();
      if (next.chain == nodes_[first].chain || seen.size() > patience) return true;
      for (const command_number earlier : next.earlier)
        if (earlier >= first && seen.insert(earlier).second) open.push_back(earlier);
    }
    return false;
  }

 private:
  void complete(std::vector<command_number> open) {
    while (!open.empty()) {
      node& next = nodes_[open.back()];
      open.pop_back();
      if (next.known_complete_at != UINT64_MAX) continue;
      next.known_complete_at = clock_;
      open.insert(open.end(), next.earlier.begin(), next.earlier.end());
    }
  }

  uint64_t clock_ = 0;
  dependency_tracker dependencies_{SIZE_MAX};
  std::deque<node> nodes_{1};
  std::unordered_map<const void*, std::vector<command_number>> unawaited_;
};

}  // namespace sickle::inspect
