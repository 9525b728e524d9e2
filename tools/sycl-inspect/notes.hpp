// A recording: the notes that the observer makes inside one process, and that sycl-inspect reads once it has ended.
// The file is a recording_head, which stays mapped so that a crash loses nothing, and then the notes that left it.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "runtime/diagnostics/observer.hpp"

namespace sickle::inspect {

using std::uint32_t;
using std::uint64_t;
using sycl::detail::call_kind;
using sycl::detail::command_kind;
using sycl::detail::command_number;
using sycl::detail::observed_access;
using sycl::detail::queue_order;

/// How sycl-inspect tells the observer what to do (check, advise, or a value of --device-times), and in which folder.
inline constexpr const char* mode_variable = "SICKLE_INSPECT_MODE";
inline constexpr const char* folder_variable = "SICKLE_INSPECT_FOLDER";
inline constexpr const char* recording_suffix = ".notes";

struct recording_head {
  uint64_t process;
  uint64_t began;
  uint64_t commands;
  uint64_t written;  ///< Bytes of notes that follow the head.
  uint64_t used;     ///< Bytes of later notes in `latest`.
  int error;         ///< Why the recording stops short, as an errno.
  bool has_exited;   ///< Through exit(), so that what is still allocated has leaked.
  alignas(8) char latest[256 << 10];
};

enum class note_type : uint32_t { module, site, kernel, lane, command, call, run, content, watch, sample, finding };

/// The note follows, and then its extra bytes. Both are padded to a multiple of 8.
struct note_header {
  note_type type;
  uint32_t extra_size;
};
constexpr uint64_t padded(uint64_t size) { return (size + 7) / 8 * 8; }

/// A call stack of the program. They count from 1, and 0 is an unknown one.
using site_id = uint32_t;

/// An executable or a library; they count from 0. Extra: its path.
struct module_note {
  static constexpr note_type type = note_type::module;
  uint64_t number;
};

struct code_address {
  uint64_t module;
  uint64_t offset;
};

/// Extra: a code_address for each frame, the innermost first.
struct site_note {
  static constexpr note_type type = note_type::site;
  uint64_t site;
};

/// Extra: its name, its symbol, its device's name, and the file of its portable IR or nothing; each ends in a null.
struct kernel_note {
  static constexpr note_type type = note_type::kernel;
  const void* kernel;
  uint32_t compute_units;
  uint32_t is_gpu;
};

/// Extra: its device's name.
struct lane_note {
  static constexpr note_type type = note_type::lane;
  const void* lane;
};

enum class direction : std::uint8_t { on_device, upload, download, on_host };

/// What a kernel was given of the memory that the host can read as well. A small block may be a sum or a flag.
enum class sharing : std::uint8_t { none, large_blocks, small_block };

/// In order of their numbers. Extra: the numbers of the events that it was told to wait for, then its accesses.
struct command_note {
  static constexpr note_type type = note_type::command;
  command_number number;
  const void* queue;
  const void* subject;  ///< The kernel, or where a copy or fill writes.
  const void* source;
  uint64_t size;  ///< Bytes, or work-groups.
  uint32_t group_size;
  uint32_t thread;
  uint32_t event_count;
  std::uint8_t depth;  ///< Of the calls that are open on its thread.
  command_kind kind;
  direction way;
  sharing shares : 2;
  queue_order order : 2;
  bool runs_in_chunks : 1;
};

/// Made as the call returns, so it follows the notes of its commands.
struct call_note {
  static constexpr note_type type = note_type::call;
  uint64_t began;
  uint64_t ended;
  const void* subject;
  uint64_t size;
  site_id site;
  uint32_t thread;
  call_kind kind;
  std::uint8_t depth;  ///< 1 for an outermost call.
  std::uint8_t memory;
  bool is_within_destructor;  ///< Of a buffer.
};

struct run_note {
  static constexpr note_type type = note_type::run;
  command_number number;
  uint64_t start;
  uint64_t end;
  const void* lane;  ///< Null if `thread` ran it.
  uint64_t thread;
};

/// What a copy took from the host, or brought to it.
struct content_note {
  static constexpr note_type type = note_type::content;
  command_number number;
  uint64_t hash;  ///< Never 0.
  uint64_t time_taken;
};

/// A download is being watched, or has just been read by the program.
struct watch_note {
  static constexpr note_type type = note_type::watch;
  command_number number;
  uint64_t was_read;
};

/// A kernel's largest launch so far. Extra: the closure.
struct sample_note {
  static constexpr note_type type = note_type::sample;
  const void* kernel;
  sycl::detail::launch_geometry geometry;
};

enum class fault : std::uint8_t {
  accessor_overrun,
  local_overrun,
  usm_overrun,
  variable_overrun,
  use_after_free,
  use_after_buffer,
  double_free,
  freed_in_use,
  null_pointer,
  captured_host_pointer,
  shallow_copy,
  host_pointer,
  host_touches_device,
  divergent_barrier,
  local_race,
  unordered_commands,
};

enum class actor : std::uint8_t { kernel, copy, fill, host };

/// One side of a fault.
struct party {
  actor who;
  bool writes;
  uint32_t line;  ///< In a kernel.
  uint32_t work_item;
  site_id site;  ///< Of the submission, or of the host's own act.
  const void* kernel;
};

/// Extra: the file of `culprit.line`, a null, and that of `other.line`.
struct finding_note {
  static constexpr note_type type = note_type::finding;
  fault what;
  std::uint8_t memory;  ///< A sickle_memory_kind.
  party culprit;
  party other;
  site_id made_at;
  site_id freed_at;
  std::int64_t offset;
  uint64_t size;
  uint64_t extent;
};

}  // namespace sickle::inspect
