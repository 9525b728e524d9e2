// The observer for advice. Beyond times, it notes what copies hold, whether downloads are read, and sample launches.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <atomic>
#include <cstring>
#include <unordered_map>

#include "read_watch.hpp"
#include "recorder.hpp"

namespace sickle::inspect {
namespace {

/// Shared memory up to this size may well hold a sum or a flag that the host reads at every step.
constexpr std::size_t small_block_size = 4096;
constexpr std::size_t max_sample_size = 16 << 10;

address_range range_of(const void* first, const sickle_copy& copy, const uint64_t (&pitch)[2]) {
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  return {begin, begin + copy.extent[0] + (copy.extent[1] - 1) * pitch[0] + (copy.extent[2] - 1) * pitch[1]};
}

/// The pageable side of a plain copy between the host and a device, or nothing.
std::string_view host_side(std::span<const sickle_copy> copies, direction way) {
  if (copies.size() != 1) return {};
  const sickle_copy& copy = copies.front();
  const bool uploads = way == direction::upload;
  if (direction_of(copy) != way || copy.extent[1] * copy.extent[2] != 1 ||
      (uploads ? copy.source_kind : copy.destination_kind) != SICKLE_MEMORY_PAGEABLE)
    return {};
  return {static_cast<const char*>(uploads ? copy.source : copy.destination), copy.extent[0]};
}

class adviser final : public recorder {
 public:
  explicit adviser(const std::string& folder) : recorder(folder) { start_watching(notes); }

  /// The host device then needs the transfers that a GPU would.
  void adapt(sickle_plugin& table) override {
    if (std::string_view{table.name} != "host") return;
    static const auto describe = table.device_info;
    table.device_info = [](sickle_device device, sickle_device_info* info) {
      const sickle_status status = describe(device, info);
      info->abilities &= ~uint64_t{SICKLE_HAS_SYSTEM_MEMORY};
      return status;
    };
  }

  void entered(observed_call& call) override {
    static thread_local bool is_stack_known = false;
    if (!std::exchange(is_stack_known, true)) note_stack(this_thread().stacks.stack);
    if (call.kind == call_kind::free) {
      const std::scoped_lock lock{mutex_};
      host_visible_.erase(reinterpret_cast<std::uintptr_t>(call.subject));
    }
    recorder::entered(call);
  }

  void left(const observed_call& call) override {
    recorder::left(call);
    if (call.kind != call_kind::allocate || call.subject == nullptr || call.memory == SICKLE_MEMORY_DEVICE) return;
    const std::scoped_lock lock{mutex_};
    host_visible_[reinterpret_cast<std::uintptr_t>(call.subject)] = call.size;
  }

  void loaded(const observed_kernel& kernel) override {
    const std::string_view code = kernel.portable_ir;
    note_kernel(kernel, code.empty() ? "" : notes.attach(XXH3_64bits(code.data(), code.size()), code));
  }

  command_number submitted(const observed_command& command) override {
    if (command.kind != command_kind::kernel) return note_command(command, sharing::none);
    const auto& groups = command.geometry->group_count;
    const uint64_t size = groups[0] * groups[1] * groups[2] * std::max<uint64_t>(command.geometry->chunk, 1);
    const std::scoped_lock lock{mutex_};
    // Doubling keeps the samples few.
    if (uint64_t& sampled = sampled_sizes_[command.kernel];
        size >= 2 * sampled && command.closure.size() <= max_sample_size) {
      sampled = size;
      notes.write(sample_note{command.kernel, *command.geometry}, command.closure);
    }
    return note_command(command, sharing_of(command.closure));
  }

  void starting(command_number number, std::span<const sickle_copy> copies, bool on_host) override {
    for (const sickle_copy& copy : copies) {
      end_watches(range_of(copy.source, copy, copy.source_pitch), direction_of(copy) != direction::upload);
      end_watches(range_of(copy.destination, copy, copy.destination_pitch), false);
    }
    note_content(number, host_side(copies, direction::upload));
    recorder::starting(number, copies, on_host);
  }

  void ran_on_host(command_number number, std::span<const sickle_copy> copies) override {
    recorder::ran_on_host(number, copies);
    const std::string_view arrived = host_side(copies, direction::download);
    note_content(number, arrived);
    const auto begin = reinterpret_cast<std::uintptr_t>(arrived.data());
    watch_download(number, {begin, begin + arrived.size()});
  }

 private:
  sharing sharing_of(std::string_view closure) const {
    sharing found = sharing::none;
    for (std::uintptr_t word = 0; !host_visible_.empty() && closure.size() >= sizeof word;
         closure.remove_prefix(sizeof word)) {
      std::memcpy(&word, closure.data(), sizeof word);
      const auto block = host_visible_.lower_bound(word);
      if (block != host_visible_.end() && word - block->first < block->second)
        found = std::max(found, block->second <= small_block_size ? sharing::small_block : sharing::large_blocks);
    }
    return found;
  }

  void note_content(command_number number, std::string_view bytes) {
    if (bytes.empty()) return;
    const uint64_t began = now();
    const uint64_t hash = XXH3_64bits(bytes.data(), bytes.size());
    // Time in which several threads were hashing counts once.
    const uint64_t ended = now(), counted_until = hashed_until_.exchange(ended);
    notes.write(content_note{number, hash | 1, ended - std::clamp(counted_until, began, ended)});
  }

  std::atomic<uint64_t> hashed_until_ = 0;
  std::mutex mutex_;
  std::map<std::uintptr_t, std::size_t, std::greater<>> host_visible_;
  std::unordered_map<const void*, uint64_t> sampled_sizes_;
};

}  // namespace

recorder* make_adviser(const std::string& folder) { return new adviser{folder}; }

}  // namespace sickle::inspect
