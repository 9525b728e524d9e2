#include "recorder.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

#include "plugins/common/host_copy.hpp"

namespace sickle::inspect {
namespace {

struct tracer final : recorder {
  using recorder::recorder;
};

recorder* active_recorder = nullptr;

[[gnu::destructor]] void note_exit() {
  if (active_recorder != nullptr) active_recorder->notes.note_exit();
}

}  // namespace

direction direction_of(const sickle_copy& copy) {
  const auto is_on_host = [](sickle_memory_kind kind) {
    return kind == SICKLE_MEMORY_PAGEABLE || kind == SICKLE_MEMORY_HOST;
  };
  if (is_on_host(copy.source_kind)) return is_on_host(copy.destination_kind) ? direction::on_host : direction::upload;
  return is_on_host(copy.destination_kind) ? direction::download : direction::on_device;
}

recorder::recorder(const std::string& folder) : notes(folder) {
  pthread_key_create(&thread_key_, [](void* state) { delete static_cast<thread_state*>(state); });
}

recorder::thread_state& recorder::this_thread() const {
  auto* state = static_cast<thread_state*>(pthread_getspecific(thread_key_));
  if (state == nullptr) {
    state = new thread_state{static_cast<uint32_t>(syscall(SYS_gettid)), {}, {}, {}, {}, {}};
    pthread_setspecific(thread_key_, state);
  }
  return *state;
}

void recorder::entered(observed_call& call) {
  thread_state& thread = this_thread();
  const site_id site = sites.here(&thread.stacks);
  thread.calls.push_back(
      {call.kind, now(), site, notes.last_number(), 0, thread.events.size(), thread.local_arrays.size()});
}

void recorder::left(const observed_call& call) {
  thread_state& thread = this_thread();
  const open_call open = thread.calls.back();
  thread.calls.pop_back();
  const bool has_memory = call.kind == call_kind::allocate && call.subject != nullptr;
  notes.write(call_note{open.began, now(), call.subject, call.size, open.site, thread.id, call.kind,
                        static_cast<std::uint8_t>(thread.calls.size() + 1),
                        static_cast<std::uint8_t>(has_memory ? call.memory : 0),
                        thread.innermost().kind == call_kind::destroy_buffer});
  thread.events.resize(open.first_event);
  thread.local_arrays.resize(open.first_local_array);
}

void recorder::note_kernel(const observed_kernel& kernel, std::string_view portable_ir_file) {
  std::string names;
  for (const std::string_view name :
       {kernel.name, kernel.symbol, std::string_view{kernel.device.name}, portable_ir_file})
    names.append(name).push_back(0);
  notes.write(kernel_note{kernel.kernel, kernel.device.compute_units, kernel.device.type != SICKLE_DEVICE_CPU}, names);
}

command_number recorder::note_command(const observed_command& command, sharing shares) {
  thread_state& thread = this_thread();
  const bool is_programs = command.queue != nullptr;
  const auto events = is_programs ? thread.own_events() : std::span<const command_number>{};
  command_note note{};
  note.queue = command.queue;
  note.thread = thread.id;
  note.event_count = events.size();
  note.depth = thread.calls.size();
  note.kind = command.kind;
  note.shares = shares;
  note.order = command.order;
  if (const auto* const geometry = command.geometry) {
    note.subject = command.kernel;
    note.size = geometry->group_count[0] * geometry->group_count[1] * geometry->group_count[2];
    note.group_size = geometry->local_size[0] * geometry->local_size[1] * geometry->local_size[2];
    note.runs_in_chunks = geometry->chunk != 0;
  } else if (command.fill != nullptr) {
    note.subject = command.fill->destination;
    note.size = command.fill->count * command.fill->element_size;
  } else if (!command.copies.empty()) {
    note.subject = command.copies.front().destination;
    note.source = command.copies.front().source;
    note.way = direction_of(command.copies.front());
    for (const sickle_copy& region : command.copies) note.size += plugin::copied_bytes(region);
  }
  notes.write_numbered(note, bytes_of(events), bytes_of(command.accesses));
  if (is_programs) thread.events.resize(thread.innermost().first_event);
  if (!thread.calls.empty() && command.kind != command_kind::transfer) thread.calls.back().own_command = note.number;
  return note.number;
}

/// Timing takes a GPU's driver several microseconds, and keeps a launch from being replayed.
bool recorder::wants_times(const observed_command& command, const sickle_device_info& device) {
  constexpr uint64_t always_timed = 2000, sample_interval = 250;
  if (device_times != timing::sampled || command.kernel == nullptr || device.type == SICKLE_DEVICE_CPU)
    return device_times != timing::none;
  const std::scoped_lock lock{mutex_};
  const uint64_t count = ++launch_counts_[command.kernel];
  return count <= always_timed || count % sample_interval == 0;
}

void recorder::starting(command_number /*number*/, std::span<const sickle_copy> /*copies*/, bool on_host) {
  if (on_host) this_thread().run_starts.push_back(now());
}

void recorder::ran_on_host(command_number number, std::span<const sickle_copy> /*copies*/) {
  thread_state& thread = this_thread();
  const uint64_t start = thread.run_starts.back();
  thread.run_starts.pop_back();
  notes.write(run_note{number, start, now(), nullptr, thread.id});
}

void recorder::ran_on_lane(command_number number, const void* lane, const sickle_device_info& device, uint64_t start,
                           uint64_t end) {
  static thread_local const void* latest_lane = nullptr;
  if (std::exchange(latest_lane, lane) != lane) {
    const std::scoped_lock lock{mutex_};
    if (lanes_.insert(lane).second) notes.write(lane_note{lane}, device.name);
  }
  notes.write(run_note{number, start, end, lane, 0});
}

extern "C" [[gnu::visibility("default")]] sycl::detail::observer* sickle_observer_entry() try {
  const char *const given_mode = std::getenv(mode_variable), *const folder = std::getenv(folder_variable);
  if (given_mode == nullptr || folder == nullptr) return nullptr;
  const std::string_view mode = given_mode;
  active_recorder = mode == "check"    ? make_checker(folder)
                    : mode == "advise" ? make_adviser(folder)
                                       : new tracer{folder};
  if (mode == "all" || mode == "advise") active_recorder->device_times = recorder::timing::all;
  if (mode == "sampled") active_recorder->device_times = recorder::timing::sampled;
  return active_recorder;
} catch (const std::system_error& error) {
  std::fprintf(stderr, "sycl-inspect: %s\n", error.what());
  return nullptr;
}

}  // namespace sickle::inspect
