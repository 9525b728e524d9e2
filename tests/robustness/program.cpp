#include "program.hpp"

#include <algorithm>
#include <random>
#include <sstream>

namespace model {
namespace {

constexpr unsigned granule = 4;
/// With several threads, any may read all of the first buffer, and add to all of the second.
constexpr unsigned constant_buffer = 0, sum_buffer = 1;

class generator {
 public:
  generator(word seed, program_style style) : random_(seed), style_(style) {
    made_ = {seed, pick(3) == 0 ? 1 + pick(style.max_threads) : 1, pick(6) == 0, {}};
    // Few arrays and queues make long chains; many make wide graphs.
    buffers_used_ = made_.is_cramped ? buffer_count : 3 + pick(buffer_count - 2);
    pointer_share_ = pick(3) * 3;
    first_queue_ = pick(64);
    queues_used_ = 1 + pick(pick(2) == 0 ? 4 : 16);
  }

  program make() {
    for (unsigned left = 8 + pick(40); left != 0; --left) made_.steps.push_back(next_step());
    return std::move(made_);
  }

 private:
  unsigned pick(std::size_t count) { return random_() % count; }
  bool is_threaded() const { return made_.thread_count > 1; }

  action pick_action() {
    using enum action;
    static constexpr std::array menu{kernel, kernel, kernel,      kernel,     kernel,     kernel,     kernel,
                                     kernel, copy,   copy,        host_task,  host_task,  accumulate, fill,
                                     access, peek,   update_host, peek_later, wait_queue, wait_event, renew};
    const action picked = menu[pick(menu.size())];
    return picked == renew && is_threaded() ? accumulate : picked;
  }

  region place(unsigned array, const step& user) {
    const bool is_shared = !is_threaded() || array == constant_buffer || array == sum_buffer;
    const unsigned share = is_shared ? array_length : array_length / made_.thread_count;
    const unsigned first = (is_shared ? 0 : share * user.thread) + granule * pick((share - user.length) / granule + 1);
    return {array, first, static_cast<view>(pick(3))};
  }

  unsigned pick_array(bool may_be_pointer, bool is_written) {
    if (may_be_pointer && pick(10) < pointer_share_) return buffer_count + pick(array_count - buffer_count);
    for (;;)
      if (const unsigned array = pick(buffers_used_);
          !is_threaded() || (array != sum_buffer && (array != constant_buffer || !is_written)))
        return array;
  }

  step next_step() {
    for (;;) {
      step next{};
      next.what = pick_action();
      next.thread = pick(made_.thread_count);
      next.queue = first_queue_ + pick(queues_used_);
      const unsigned share = array_length / made_.thread_count;
      next.length = pick(3) == 0 ? share : granule * (1 + pick(share / granule));
      next.how = pick(2) == 0 ? mode::read_write : static_cast<mode>(pick(6));
      next.salt = random_();
      // Long runs fill lanes, and are replayed.
      const bool may_repeat = next.what == action::kernel || next.what == action::copy || next.what == action::fill;
      next.repeats = may_repeat && pick(16) == 0 ? 2 + pick(pick(4) == 0 ? style_.max_repeats : 40)
                     : next.what == action::access && !made_.is_cramped ? 1 + pick(5)
                                                                        : 1;
      const bool needs_buffer =
          next.what == action::accumulate || next.what == action::update_host || next.what == action::access;
      const bool sums = next.what == action::accumulate && is_threaded();
      next.target = place(sums ? sum_buffer : pick_array(!needs_buffer, true), next);
      next.source = place(pick_array(style_.copies_pointers_to_buffers || !next.target.is_buffer(), false), next);
      if (next.target.array != next.source.array || next.target.first >= next.source.first + next.length ||
          next.source.first >= next.target.first + next.length)
        return next;
    }
  }

  std::mt19937 random_;
  program_style style_;
  program made_;
  unsigned buffers_used_, pointer_share_, first_queue_, queues_used_;
};

std::string describe(const region& part, unsigned length) {
  constexpr std::array pointers{"device_usm_0", "device_usm_1", "host_usm", "plain_memory"};
  constexpr std::array views{" as a sub-buffer", " by a ranged accessor", " by a placeholder"};
  return (part.is_buffer() ? "buffer_" + std::to_string(part.array) : pointers[part.array - buffer_count]) + "[" +
         std::to_string(part.first) + ", " + std::to_string(part.first + length) + ")" +
         (part.is_buffer() ? views[static_cast<int>(part.through)] : "");
}

void apply(const step& next, word* target, const word* source) {
  for (unsigned index = 0; index < next.length; ++index) {
    switch (next.what) {
      case action::kernel:
      case action::host_task: update(target, index, next.how, source[index], next.salt); break;
      case action::access: update(target, index, next.how, 0, next.salt); break;
      case action::accumulate: target[index] += source[index] + next.salt; break;
      case action::copy: target[index] = source[index]; break;
      case action::fill: target[index] = next.salt; break;
      default: break;
    }
  }
}

std::string compare(const std::optional<words>& seen, const word* expected, const std::string& where) {
  if (!seen) return "";
  const auto [wrong, right] = std::mismatch(seen->begin(), seen->end(), expected);
  if (wrong == seen->end()) return "";
  return where + " has " + std::to_string(*wrong) + " at " + std::to_string(wrong - seen->begin()) + ", not " +
         std::to_string(*right);
}

}  // namespace

program generate(word seed, program_style style) { return generator{seed, style}.make(); }

words initial_contents(word salt) {
  words contents(array_length);
  for (word& each : contents) each = salt = salt * 1664525 + 1013904223;
  return contents;
}

std::string describe(const program& shown) {
  constexpr std::array actions{"kernel", "host_task", "accumulate", "copy",       "fill",       "update_host",
                               "access", "peek",      "peek_later", "wait_queue", "wait_event", "renew"};
  constexpr std::array modes{"read_write",          "write",         "write, no_init",
                             "read_write, no_init", "discard_write", "discard_read_write"};
  std::ostringstream text;
  text << "seed " << shown.seed << ", " << shown.thread_count << " thread(s)" << (shown.is_cramped ? ", cramped" : "");
  for (unsigned number = 0; const step& each : shown.steps) {
    text << "\n  " << number++ << ": thread " << each.thread << ", queue " << each.queue << ": "
         << actions[static_cast<int>(each.what)];
    if (each.repeats != 1) text << " x" << each.repeats;
    if (each.what <= action::access || each.what == action::renew) text << " to " << describe(each.target, each.length);
    if (each.what <= action::host_task || each.what == action::access)
      text << " (" << modes[static_cast<int>(each.how)] << ")";
    if (each.what <= action::copy || each.what == action::peek || each.what == action::peek_later)
      text << " from " << describe(each.source, each.length);
  }
  return text.str();
}

std::string find_difference(const program& ran, const run_record& record) {
  std::array<words, array_count> arrays;
  for (unsigned array = 0; array < array_count; ++array) arrays[array] = initial_contents(ran.seed + array);

  for (std::size_t number = 0; number < ran.steps.size(); ++number) {
    const step& next = ran.steps[number];
    words& whole = arrays[next.target.array];
    word* const target = &whole[next.target.first];
    const word* const source = &arrays[next.source.array][next.source.first];
    const word* const seen = next.what == action::access ? target : next.what == action::renew ? whole.data() : source;
    if (std::string wrong = compare(record.steps[number].seen, seen, "step " + std::to_string(number)); !wrong.empty())
      return wrong;
    for (unsigned time = 0; time < record.steps[number].submitted; ++time) apply(next, target, source);
    if (next.what == action::renew) whole = initial_contents(next.salt);
  }
  for (unsigned array = 0; array < array_count; ++array)
    if (std::string wrong = compare(record.final_contents[array], arrays[array].data(),
                                    "at the end, " + describe({array, 0, view::ranged}, array_length));
        !wrong.empty())
      return wrong;
  return "";
}

}  // namespace model
