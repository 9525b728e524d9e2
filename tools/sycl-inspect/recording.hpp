// Reads one process's recording. Its memory does not grow with the number of commands.
#pragma once

#include <cstring>
#include <functional>
#include <map>

#include "dependencies.hpp"
#include "places.hpp"
#include "wording.hpp"

namespace sickle::inspect {

struct kernel_facts {
  std::string name;
  std::string symbol;
  std::string device;
  std::string portable_ir_file;
  uint32_t compute_units = 1;
  bool is_gpu = false;
  sycl::detail::launch_geometry sample_geometry{};
  std::string sample_closure;
};

struct buffer_facts {
  site_id made_at = 0;
  uint64_t size = 0;
};

/// A lane, or a thread.
struct track {
  std::string name;
  uint64_t thread = 0;
  uint64_t busy_until = 0;
};

/// What is known of a command once the whole recording has been read.
struct outcome {
  uint64_t start;  ///< 0 if it was not timed.
  uint64_t end;
  uint64_t content;
  uint32_t track;
  uint32_t label;  ///< For a report's own use.
  bool was_watched;
  bool was_read;

  uint64_t duration() const { return end - start; }
};

/// Commands or calls, added up.
struct totals {
  uint64_t count = 0;
  uint64_t timed = 0;
  uint64_t measured = 0;
  uint64_t bytes = 0;

  void add(bool is_timed, uint64_t time, uint64_t size) {
    ++count;
    timed += is_timed ? 1 : 0;
    measured += time;
    bytes += size;
  }
  double mean() const { return timed == 0 ? 0 : 1.0 * measured / timed; }
  double time() const { return mean() * count; }
  /// With a tilde where it is scaled up from a sample.
  std::string spelled() const { return timed == 0 ? "" : (timed < count ? "~" : "") + spelled_time(time()); }
};

struct command : command_note {
  outcome* result;
  const void* buffer;  ///< Of a transfer or a host access.
  std::vector<dependency> dependencies;

  void add_to(totals& sum) const {
    sum.add(result->start != 0, result->duration(), kind == command_kind::kernel ? 0 : size);
  }
};

/// A call, with the commands that it made: its own first, and then the transfers that this needed.
/// The nodes of a command graph, and transfers that libsycl made by itself, come as steps of no time.
struct step {
  call_note call;
  std::span<const command> commands;

  const command* own() const {
    return commands.empty() || commands.front().kind == command_kind::transfer ? nullptr : &commands.front();
  }
  bool is_wait() const { return call.kind == call_kind::wait_for_queue || call.kind == call_kind::wait_for_command; }
  bool has_bytes() const { return call.kind == call_kind::allocate || call.kind == call_kind::make_buffer; }
  uint64_t duration() const { return call.ended - call.began; }
};

struct finding : finding_note {
  std::string file;
  std::string other_file;
};

class recording {
 public:
  recording(const std::string& path, place_finder& places);
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording();

  /// In the order in which the calls returned.
  void for_each_step(const std::function<void(const step&)>& visit);

  outcome& outcome_of(command_number number) const { return outcomes_[number]; }
  const place& place_of(site_id site);
  const kernel_facts& kernel(const void* key) { return kernels_[key]; }
  /// As of the step that is being visited.
  const buffer_facts& buffer(const void* key) { return buffers_[key]; }
  uint32_t track_of_thread(uint64_t thread);

  std::string name_of(const step& call, const command& made);
  std::string name_of(const step& call);
  /// Its variable's name, or else where it was made.
  std::string name_of_buffer(const void* key);

  uint64_t process = 0;
  std::string program;
  uint64_t began = 0;
  uint64_t ended = 0;
  uint64_t hashing_time = 0;
  uint64_t command_count = 0;
  bool has_exited = false;
  std::vector<track> tracks;
  std::vector<finding> findings;

 private:
  struct note {
    note_type type;
    const char* fixed;
    std::string_view extra;

    template <typename Note>
    Note as() const {
      Note copy;
      std::memcpy(static_cast<void*>(&copy), fixed, sizeof copy);
      return copy;
    }
  };
  void for_each_note(const std::function<void(const note&)>& visit);
  void learn(const note& next);
  void learn_run(const run_note& run);

  std::string path_;
  place_finder& places_;
  outcome* outcomes_ = nullptr;  ///< By number, in a file that is mapped.
  std::deque<std::string> modules_;
  std::unordered_map<site_id, std::vector<module_address>> stacks_;
  std::unordered_map<site_id, const place*> site_places_;
  std::unordered_map<const void*, kernel_facts> kernels_;
  std::unordered_map<const void*, buffer_facts> buffers_;
  std::unordered_map<const void*, uint32_t> lane_tracks_;
  std::unordered_map<uint64_t, uint32_t> thread_tracks_;
};

/// What every process of a run recorded.
using recordings = std::deque<recording>;

/// Such as "reads what it wrote".
const char* spelled(reason why);

}  // namespace sickle::inspect
