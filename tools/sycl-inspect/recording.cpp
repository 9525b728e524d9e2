#include "recording.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

namespace sickle::inspect {
namespace {

constexpr std::size_t remembered_buffer_uses = 256;
constexpr uint64_t notes_between_evictions = 1 << 16;

/// In the order of note_type.
constexpr std::size_t note_sizes[] = {sizeof(module_note), sizeof(site_note),    sizeof(kernel_note),
                                      sizeof(lane_note),   sizeof(command_note), sizeof(call_note),
                                      sizeof(run_note),    sizeof(content_note), sizeof(watch_note),
                                      sizeof(sample_note), sizeof(finding_note)};

class note_stream {
 public:
  explicit note_stream(const std::string& path) : file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!file_) fail("cannot read {}: {}", path, std::strerror(errno));
    if (std::fread(head.get(), sizeof *head, 1, file_.get()) != 1) *head = {};
    written_ = head->written;
    latest_ = {head->latest, std::min<std::size_t>(head->used, sizeof head->latest)};
  }

  /// False at the end, which a crash may have left within a note.
  bool read(void* destination, std::size_t size) {
    const std::size_t count = std::min<uint64_t>(size, written_);
    if (fread_unlocked(destination, 1, count, file_.get()) != count || size - count > latest_.size()) return false;
    written_ -= count;
    latest_.remove_prefix(latest_.copy(static_cast<char*>(destination) + count, size - count));
    return true;
  }

  const std::unique_ptr<recording_head> head = std::make_unique<recording_head>();

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  uint64_t written_;
  std::string_view latest_;
};

template <typename T>
std::span<const T> items_in(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

std::string take_string(std::string_view& bytes) {
  const std::string_view first = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(first.size() + 1, bytes.size()));
  return std::string{first};
}

}  // namespace

const char* spelled(reason why) {
  constexpr const char* texts[] = {"read after write", "write after read", "write after write", "event", "queue order"};
  return texts[static_cast<int>(why)];
}

recording::recording(const std::string& path, place_finder& places) : path_(path), places_(places) {
  const note_stream stream{path};
  if (stream.head->error != 0)
    fail("the recording in {} stops short: {}. TMPDIR chooses the folder", path, std::strerror(stream.head->error));
  process = stream.head->process;
  ended = began = stream.head->began;
  command_count = stream.head->commands;
  has_exited = stream.head->has_exited;

  const uint64_t size = (command_count + 1) * sizeof(outcome);
  const int file = open((path + ".outcomes").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const int error = file < 0 ? errno : posix_fallocate(file, 0, static_cast<off_t>(size));
  void* const mapped = error == 0 ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (mapped == MAP_FAILED)
    fail("cannot make a file beside {}: {}. TMPDIR chooses the folder", path,
         std::strerror(error != 0 ? error : errno));
  close(file);
  outcomes_ = static_cast<outcome*>(mapped);

  for_each_note([this](const note& next) { learn(next); });
}

recording::~recording() { munmap(outcomes_, (command_count + 1) * sizeof(outcome)); }

void recording::for_each_note(const std::function<void(const note&)>& visit) {
  note_stream stream{path_};
  std::vector<uint64_t> body;
  note_header header{};
  for (uint64_t count = 1; stream.read(&header, sizeof header); ++count) {
    if (static_cast<std::size_t>(header.type) >= std::size(note_sizes))
      fail("the recording is damaged: the program may have written over it");
    const std::size_t fixed_size = note_sizes[static_cast<std::size_t>(header.type)];
    body.resize((fixed_size + padded(header.extra_size)) / sizeof(uint64_t));
    if (!stream.read(body.data(), body.size() * sizeof(uint64_t))) return;
    const auto* const bytes = reinterpret_cast<const char*>(body.data());
    const note next{header.type, bytes, {bytes + fixed_size, header.extra_size}};
    // A process that outlives the one that was waited for may have gone on.
    if (next.type == note_type::command && next.as<command_note>().number > command_count) return;
    visit(next);
    if (count % notes_between_evictions == 0) madvise(outcomes_, (command_count + 1) * sizeof(outcome), MADV_DONTNEED);
  }
}

void recording::learn(const note& next) {
  std::string_view extra = next.extra;
  switch (next.type) {
    case note_type::module: modules_.emplace_back(extra); return;
    case note_type::site: {
      std::vector<module_address>& stack = stacks_[next.as<site_note>().site];
      for (const code_address& frame : items_in<code_address>(extra))
        stack.push_back({&modules_.at(frame.module), frame.offset});
      if (program.empty() && !stack.empty()) program = stack.back().module->substr(stack.back().module->rfind('/') + 1);
      return;
    }
    case note_type::kernel: {
      const auto loaded = next.as<kernel_note>();
      kernel_facts& facts = kernels_[loaded.kernel];
      for (std::string* field : {&facts.name, &facts.symbol, &facts.device, &facts.portable_ir_file})
        *field = take_string(extra);
      facts.name = printable(facts.name);
      facts.compute_units = loaded.compute_units;
      facts.is_gpu = loaded.is_gpu != 0;
      return;
    }
    case note_type::lane:
      lane_tracks_[next.as<lane_note>().lane] = tracks.size();
      tracks.push_back({text("lane {} of {}", lane_tracks_.size(), printable(extra))});
      return;
    case note_type::command: return;
    case note_type::call: ended = std::max(ended, next.as<call_note>().ended); return;
    case note_type::run: return learn_run(next.as<run_note>());
    case note_type::content:
      outcome_of(next.as<content_note>().number).content = next.as<content_note>().hash;
      hashing_time += next.as<content_note>().time_taken;
      return;
    case note_type::watch: {
      outcome& download = outcome_of(next.as<watch_note>().number);
      (next.as<watch_note>().was_read != 0 ? download.was_read : download.was_watched) = true;
      return;
    }
    case note_type::sample: {
      kernel_facts& facts = kernels_[next.as<sample_note>().kernel];
      facts.sample_geometry = next.as<sample_note>().geometry;
      facts.sample_closure = extra;
      return;
    }
    case note_type::finding:
      findings.push_back({next.as<finding_note>(), take_string(extra), take_string(extra)});
      return;
  }
}

void recording::learn_run(const run_note& run) {
  outcome& result = outcome_of(run.number);
  if (result.start != 0) return;  // What follows a kernel to print its stream has the kernel's number.
  result.track = run.lane != nullptr ? lane_tracks_[run.lane] : track_of_thread(run.thread);
  result.start = run.start;
  result.end = run.end;
  if (run.lane != nullptr) {
    // A device's clock is matched to the host's only roughly, but a lane runs one command after another.
    uint64_t& busy_until = tracks[result.track].busy_until;
    result.start = std::max(result.start, busy_until + 1);
    busy_until = result.end = std::max(result.end, result.start + 1);
  }
  ended = std::max(ended, result.end);
}

uint32_t recording::track_of_thread(uint64_t thread) {
  const auto [entry, is_new] = thread_tracks_.try_emplace(thread, tracks.size());
  if (is_new) tracks.push_back({thread == process ? "main thread" : "thread", thread});
  return entry->second;
}

void recording::for_each_step(const std::function<void(const step&)>& visit) {
  dependency_tracker order{remembered_buffer_uses};
  std::unordered_map<uint32_t, std::vector<command>> open;
  buffers_.clear();
  for_each_note([&](const note& next) {
    if (next.type == note_type::command) {
      command made{next.as<command_note>(), nullptr, nullptr, {}};
      made.result = &outcome_of(made.number);
      const std::size_t event_bytes = made.event_count * sizeof(command_number);
      const auto accesses = items_in<observed_access>(next.extra.substr(event_bytes));
      if (!accesses.empty()) made.buffer = accesses.front().buffer;
      if (made.kind != command_kind::transfer)
        order.add(made.number, made.queue, made.order, items_in<command_number>(next.extra.substr(0, event_bytes)),
                  accesses, made.dependencies);
      if (made.depth == 0)
        return visit({{0, 0, nullptr, 0, 0, made.thread, call_kind::submit, 0, 0, false}, {&made, 1}});
      open[made.thread].push_back(std::move(made));
    } else if (next.type == note_type::call) {
      const auto call = next.as<call_note>();
      if (call.kind == call_kind::make_buffer) buffers_[call.subject] = {call.site, call.size};
      if (call.kind == call_kind::make_queue) order.remove_queue(call.subject);
      std::vector<command>& commands = open[call.thread];
      const auto first = std::ranges::find(commands, call.depth, &command::depth);
      call_note part = call;
      for (auto begin = first;; part.began = part.ended = part.depth = 0) {
        const auto is_submitted = [](const command& each) { return each.kind != command_kind::transfer; };
        const auto end = std::find_if(begin + (begin != commands.end() ? 1 : 0), commands.end(), is_submitted);
        visit({part, {std::exchange(begin, end), end}});
        if (end == commands.end()) break;
      }
      commands.erase(first, commands.end());
      if (call.kind == call_kind::destroy_buffer) {
        order.remove_buffer(call.subject);
        buffers_.erase(call.subject);
      }
    }
  });
}

const place& recording::place_of(site_id site) {
  const place*& known = site_places_[site];
  if (known == nullptr) known = &places_.find(stacks_[site]);
  return *known;
}

std::string recording::name_of(const step& call, const command& made) {
  constexpr const char* ways[] = {"on the device", "to the device", "to the host", "on the host"};
  switch (made.kind) {
    case command_kind::kernel: return kernel(made.subject).name;
    case command_kind::copy: return text("copy {}", ways[static_cast<int>(made.way)]);
    case command_kind::transfer:
      return text("move {} {}", name_of_buffer(made.buffer), ways[static_cast<int>(made.way)]);
    case command_kind::fill: return "fill";
    case command_kind::prefetch: return "prefetch";
    case command_kind::native: return "native command";
    case command_kind::host_task: return "host task";
    case command_kind::host_access:
      return text("{} {}", call.call.is_within_destructor ? "write back" : "host accessor to",
                  name_of_buffer(made.buffer));
    default: return "command group";
  }
}

std::string recording::name_of(const step& call) {
  constexpr const char* names[] = {
      "submit",   "wait for queue", "wait for event",        "",          "make buffer", "destroy buffer",
      "allocate", "free",           "build and load kernel", "make queue"};
  const bool is_access = call.call.kind == call_kind::access_buffer && call.own() != nullptr;
  return is_access ? name_of(call, *call.own()) : names[static_cast<int>(call.call.kind)];
}

std::string recording::name_of_buffer(const void* key) {
  const place& made = place_of(buffer(key).made_at);
  return made.variable.empty() ? "the buffer of " + made.spelled() : made.variable;
}

}  // namespace sickle::inspect
