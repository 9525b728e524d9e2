// The rules about allocations and copies.
#include <unordered_set>

#include "advice.hpp"

namespace sickle::inspect {
namespace {

struct copy_tally {
  uint64_t count = 0;
  uint64_t bytes = 0;
  double time = 0;

  void add(const command& copy) {
    ++count;
    bytes += copy.size;
    time += copy.result->duration();
  }
};

/// Uploads of bytes that have been on the device before.
class repeated_uploads final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    if (next.call.kind == call_kind::make_buffer) ++buffers_made_[&place_of(next)];
    for (const command& made : next.commands) {
      if (made.result->content == 0) continue;
      if (contents_.size() == max_contents) contents_.clear();
      if (contents_.insert(made.result->content).second || made.way != direction::upload) continue;
      const place* const buffer =
          made.kind == command_kind::transfer ? &source.place_of(source.buffer(made.buffer).made_at) : nullptr;
      if (buffer != nullptr && buffers_made_[buffer] > 1) {
        by_buffer_[buffer].add(made);
      } else {
        by_command_[{&place_of(next), buffer}].add(made);
      }
    }
  }

  void conclude(std::vector<advice>& found) override {
    for (const auto& [where, total] : by_buffer_)
      if (total.count >= min_repeats)
        found.push_back(
            {total.time, where->spelled(), "buffer-in-loop",
             text("the buffer{}{} is made {}, and sends {} to the device that had been there already",
                  where->variable.empty() ? "" : " ", where->variable, counted(buffers_made_[where], "time"),
                  spelled_size(total.bytes)),
             "Make it once, outside the loop. If a kernel overwrites all of it, give that accessor sycl::no_init."});
    for (const auto& [key, total] : by_command_)
      if (total.count >= min_repeats)
        found.push_back(
            {total.time, key.first->spelled(), "repeated-copy",
             text("{} here send {} to the device that had been there already", text("{} copies", total.count),
                  spelled_size(total.bytes)),
             key.second != nullptr
                 ? "A host accessor that may write makes the device's copy stale: give it sycl::read_only."
                 : "Copy once, outside the loop. To reset the data, use fill, or a copy that stays on the device."});
  }

 private:
  static constexpr std::size_t max_contents = 1 << 16;

  std::unordered_set<uint64_t> contents_;
  std::map<const place*, uint64_t> buffers_made_;
  std::map<const place*, copy_tally> by_buffer_;
  std::map<std::pair<const place*, const place*>, copy_tally> by_command_;
};

/// USM that is freed, and then allocated again at the same size and place.
class repeated_allocations final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    if (next.call.kind == call_kind::allocate && next.call.subject != nullptr) {
      tally& total = places_[&place_of(next)];
      live_[next.call.subject] = {&total, next.call.size};
      if (std::exchange(total.freed_size, 0) != next.call.size) return;
      ++total.repeats;
      total.time += next.duration() + total.free_time;
    } else if (next.call.kind == call_kind::free) {
      const auto freed = live_.extract(next.call.subject);
      if (freed.empty()) return;
      freed.mapped().first->freed_size = freed.mapped().second;
      freed.mapped().first->free_time = next.duration();
    }
  }

  void conclude(std::vector<advice>& found) override {
    for (const auto& [where, total] : places_)
      if (total.repeats >= min_repeats)
        found.push_back(
            {total.time, where->spelled(), "allocation-in-loop",
             text("memory of the same size is freed and allocated again {}", counted(total.repeats, "time")),
             "Allocate it once, outside the loop."});
  }

 private:
  struct tally {
    uint64_t freed_size = 0;
    uint64_t free_time = 0;
    uint64_t repeats = 0;
    double time = 0;
  };
  std::map<const place*, tally> places_;
  std::unordered_map<const void*, std::pair<tally*, uint64_t>> live_;
};

class unread_downloads final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    for (const command& made : next.commands) {
      if (!made.result->was_watched || made.result->was_read) continue;
      // A destructor's line is a closing brace, which says less than the buffer's own.
      const bool writes_back = next.call.is_within_destructor;
      const place& where = writes_back ? source.place_of(source.buffer(made.buffer).made_at) : place_of(next);
      const bool is_transfer = made.kind == command_kind::transfer;
      unread_[{&where, is_transfer ? source.name_of_buffer(made.buffer) : "data", writes_back}].add(made);
    }
  }

  void conclude(std::vector<advice>& found) override {
    for (const auto& [key, total] : unread_) {
      const auto& [where, name, writes_back] = key;
      found.push_back({total.time, where->spelled(), "never-read",
                       text("{} is copied to the host {}, {} in all, and the host does not read it", name,
                            counted(total.count, "time"), spelled_size(total.bytes)),
                       writes_back ? "A buffer writes back as it is destroyed. Keep it for as long as kernels need the "
                                     "data, make it without host data, or call set_write_back(false)."
                                   : "Copy only when the host needs the data, and only the part that it needs."});
    }
  }

 private:
  std::map<std::tuple<const place*, std::string, bool>, copy_tally> unread_;
};

/// Many small copies from one place, with no kernel between them.
class piecemeal_copies final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    const command* const made = next.own();
    if (made == nullptr || next.call.began == 0) return;
    if (made->kind != command_kind::copy) return end_runs();
    if (made->size > max_piece_size || made->way == direction::on_host) return;

    run& current = runs_[&place_of(next)];
    const auto to = reinterpret_cast<std::uintptr_t>(made->subject),
               from = reinterpret_cast<std::uintptr_t>(made->source);
    if (current.pieces.count != 0 && (to == current.to || from == current.from)) end_run(place_of(next), current);
    if (current.pieces.count == 0) {
      current.began = next.call.began;
    } else {
      current.is_contiguous &= to == current.to + current.size && from == current.from + current.size;
    }
    current.pieces.add(*made);
    current.to = to;
    current.from = from;
    current.size = made->size;
    current.ended = std::max({current.ended, made->result->end, next.call.ended});
    current.own_time += next.duration();
  }

  void conclude(std::vector<advice>& found) override {
    end_runs();
    for (const auto& [where, total] : places_)
      found.push_back({total.pieces.time, where->spelled(), "row-by-row",
                       text("{} copies of {} each follow one another here", total.pieces.count,
                            spelled_size(1.0 * total.pieces.bytes / total.pieces.count)),
                       total.is_contiguous
                           ? "They are contiguous on both sides: make them one memcpy."
                           : "Keep the rows in one array on each side, and copy that at once. For rows at "
                             "a fixed distance, copy between ranged accessors."});
  }

 private:
  static constexpr uint64_t min_pieces = 8;
  /// A larger copy takes much longer than its call does.
  static constexpr uint64_t max_piece_size = 256 << 10;
  /// What one large copy achieves, at the least.
  static constexpr double bytes_per_nanosecond = 8;

  struct run {
    copy_tally pieces;
    std::uintptr_t to = 0;
    std::uintptr_t from = 0;
    uint64_t size = 0;
    uint64_t began = 0;
    uint64_t ended = 0;
    double own_time = 0;
    bool is_contiguous = true;
  };

  void end_run(const place& where, run& current) {
    const run ended = std::exchange(current, {});
    if (ended.pieces.count < min_pieces) return;
    run& total = places_[&where];
    total.pieces.count += ended.pieces.count;
    total.pieces.bytes += ended.pieces.bytes;
    total.is_contiguous &= ended.is_contiguous;
    const double taken = std::min<double>(ended.ended - ended.began, ended.own_time + ended.pieces.time);
    total.pieces.time += std::max(0.0, taken - ended.pieces.bytes / bytes_per_nanosecond);
  }

  void end_runs() {
    for (auto& [where, current] : runs_) end_run(*where, current);
    runs_.clear();
  }

  std::map<const place*, run> runs_;
  std::map<const place*, run> places_;
};

}  // namespace

void add_memory_rules(recording& source, rules& all) {
  all.push_back(std::make_unique<repeated_uploads>(source));
  all.push_back(std::make_unique<repeated_allocations>(source));
  all.push_back(std::make_unique<unread_downloads>(source));
  all.push_back(std::make_unique<piecemeal_copies>(source));
}

}  // namespace sickle::inspect
