// Random SYCL programs as data, and what running them one step at a time gives. Nothing here uses SYCL.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace model {

using word = std::uint32_t;
using words = std::vector<word>;

inline constexpr unsigned array_length = 48;
/// The arrays are buffers, then device USM on two devices, host USM, and the program's own memory.
inline constexpr unsigned buffer_count = 6, array_count = buffer_count + 4;

enum class action {
  kernel,      ///< Updates the target from the source.
  host_task,   ///< The same.
  accumulate,  ///< Adds the source to the target, so threads may do it in any order.
  copy,
  fill,
  update_host,  ///< Of the target buffer.
  access,       ///< A host accessor sees the target and updates it, while the next `repeats` steps are submitted.
  peek,         ///< The host sees the source, through a read-only accessor or a copy.
  peek_later,   ///< A host task does.
  wait_queue,
  wait_event,
  renew  ///< Destroys the target's whole array, and makes it anew.
};

/// How an update treats the old contents of its target.
enum class mode { read_write, write, write_no_init, read_write_no_init, discard_write, discard_read_write };

/// How a part of a buffer is named.
enum class view { sub_buffer, ranged, placeholder };

/// What a buffer is made from, and where its final contents go.
enum class backing { host_data, final_data, none, mutex };

struct region {
  unsigned array;
  unsigned first;
  view through;

  bool is_buffer() const { return array < buffer_count; }
};

struct step {
  action what;
  unsigned thread;
  unsigned queue;  ///< The first from here on that can reach the operands.
  region target;
  region source;
  unsigned length;
  mode how;
  unsigned repeats;
  word salt;
};

/// Threads share queues and buffers, and keep to their own part of each array, so the result is that of the list.
struct program {
  word seed;
  unsigned thread_count;
  bool is_cramped;  ///< A simulated device then holds only some of the buffers at once.
  std::vector<step> steps;
};

struct program_style {
  unsigned max_threads = 3;
  unsigned max_repeats = 400;
  /// After a failure USM is only as good as the errors say, so a test of buffers' guarantees keeps it out of them.
  bool copies_pointers_to_buffers = true;
};

program generate(word seed, program_style style = {});
std::string describe(const program& shown);

words initial_contents(word salt);
inline backing backing_for(word salt) { return salt % 16 == 3 ? backing::mutex : static_cast<backing>(salt % 3); }

/// Element `index` of one update. A plain write leaves every other element, to show that they are kept.
template <typename Target>
void update(const Target& target, unsigned index, mode how, word source, word salt) {
  if (how == mode::read_write) {
    target[index] = target[index] * 31 + source * 7 + salt;
  } else if (how != mode::write || index % 2 == 0) {
    target[index] = source * 5 + salt + index;
  }
}

/// What a step did. One that met an error may have been submitted fewer times, and may have seen nothing.
struct step_record {
  unsigned submitted = 0;
  std::optional<words> seen;
};

struct run_record {
  std::vector<step_record> steps;
  std::array<std::optional<words>, array_count> final_contents;
};

/// The first thing seen that differs from serial execution, or "".
std::string find_difference(const program& ran, const run_record& record);

}  // namespace model
