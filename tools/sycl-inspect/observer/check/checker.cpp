#include "checker.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>

#include <sycl/detail/buffer_window.hpp>

#include "../faults.hpp"

namespace sickle::inspect {
namespace {

using check::stamp_bits;

/// A block forgets the oldest of more users than this.
constexpr std::size_t max_users = 32;

thread_local command_number starting_command = 0;

uint32_t stamp_of(command_number number) { return number << stamp_bits; }

bool on_host_fault(const void* address, bool writes) {
  checker& self = checker::get();
  const block* const touched = self.memory.find(address);
  if (touched == nullptr) return false;
  const party host{actor::host, writes, 0, 0, self.sites.here(nullptr), nullptr};
  self.report_and_end(finding_in(touched->is_freed() ? fault::use_after_free : fault::host_touches_device, host,
                                 *touched, reinterpret_cast<std::uintptr_t>(address), 0));
}

/// If an accessor of this rank, which the command group required, starts at that word of the closure.
template <int Rank>
const observed_access* read_accessor(const observed_command& command, accessor_box& box) {
  sycl::detail::buffer_window<char, Rank> window;
  if (8 * box.word + sizeof window > command.closure.size()) return nullptr;
  std::memcpy(static_cast<void*>(&window), command.closure.data() + 8 * box.word, sizeof window);
  const auto access = std::ranges::find(command.accesses, window.request.identity, &observed_access::accessor);
  if (access == command.accesses.end() || window.request.root == nullptr || window.request.byte_offset != access->begin)
    return nullptr;

  std::size_t extent[3], array[3];
  sycl::detail::to_axes(extent, window.extent);
  sycl::detail::to_axes(array, window.array);
  const uint64_t bytes = access->end - access->begin, count = window.array.size();
  if (count == 0 ? bytes != 0 : bytes % count != 0 || !std::ranges::equal(extent, array, std::less_equal{}))
    return nullptr;
  const uint64_t element = count == 0 ? 0 : bytes / count;
  box = {box.word,
         reinterpret_cast<std::uintptr_t>(window.first),
         {extent[0] * element, extent[1], extent[2]},
         {array[0] * element, array[0] * array[1] * element},
         0};
  return &*access;
}

}  // namespace

bool accessor_box::holds(std::uintptr_t address, uint64_t length) const {
  const uint64_t offset = address - first;
  if (offset >= span() || length > span() - offset) return false;
  return span() == size() || (offset % pitch[0] + length <= extent[0] && offset % pitch[1] / pitch[0] < extent[1]);
}

finding_note finding_in(fault what, party culprit, const block& near, std::uintptr_t address, uint64_t size) {
  return {what,
          static_cast<std::uint8_t>(near.kind),
          culprit,
          {},
          near.made_at,
          near.freed_at,
          static_cast<std::int64_t>(address - near.first),
          size,
          near.size};
}

recorder* make_checker(const std::string& folder) { return new checker{folder}; }

checker::checker(const std::string& folder) : recorder(folder) {
  instance_ = this;
  fault_handler<on_host_fault>::install();
}

void checker::adapt(sickle_plugin& table) {
  if (std::string_view{table.name} == "host") adapt_host_plugin(table);
}

void checker::report(const finding_note& finding, const char* file, const char* other_file) {
  const std::scoped_lock lock{mutex_};
  if (reported_
          .emplace(finding.what, finding.culprit.site, finding.other.site, finding.culprit.line, file, finding.made_at)
          .second)
    notes.write(finding, {file, std::strlen(file) + 1}, other_file);
}

void checker::report_and_end(const finding_note& finding) {
  report(finding);
  std::fflush(stdout);
  _exit(EXIT_FAILURE);
}

void checker::entered(observed_call& call) {
  recorder::entered(call);
  if (call.kind == call_kind::free) note_free(call.subject);
}

void checker::note_free(const void* address) {
  block* const freed = memory.find(address);
  if (freed == nullptr || !freed->is_usm || freed->first != reinterpret_cast<std::uintptr_t>(address)) return;
  const open_call call = this_thread().innermost();
  if (freed->is_freed())
    return report(
        finding_in(fault::double_free, {actor::host, true, 0, 0, call.site, nullptr}, *freed, freed->first, 0));
  const std::scoped_lock lock{mutex_};
  freed->freed_when = order_.tick();
  freed->freed_at = call.site;
  freed->last_allowed = call.last_before;
}

void checker::left(const observed_call& call) {
  const open_call open = this_thread().innermost();
  recorder::left(call);
  const std::scoped_lock lock{mutex_};
  switch (call.kind) {
    case call_kind::wait_for_queue: return order_.note_queue_complete(call.subject, open.last_before);
    case call_kind::wait_for_command: return order_.note_complete(reinterpret_cast<command_number>(call.subject));
    case call_kind::access_buffer: return order_.note_started(open.own_command);
    case call_kind::make_queue: return order_.remove_queue(call.subject);
    case call_kind::make_buffer: buffers_[call.subject] = open.site; return;
    case call_kind::destroy_buffer:
      buffers_.erase(call.subject);
      return order_.remove_buffer(call.subject, call.size != 0);
    case call_kind::allocate:
      if (block* const made = memory.find(call.subject)) {
        made->first = reinterpret_cast<std::uintptr_t>(call.subject);
        made->size = call.size;
        made->is_usm = true;
        made->made_at = open.site;
      }
      return;
    default: return;
  }
}

void checker::overran(const void* address, std::size_t size) {
  const party act{actor::copy, false, 0, 0, this_thread().innermost().site, nullptr};
  if (const block* const near = memory.find(address))
    report(finding_in(fault::usm_overrun, act, *near, reinterpret_cast<std::uintptr_t>(address), size));
}

command_number checker::submitted(const observed_command& command) {
  thread_state& thread = this_thread();
  const actor who = command.kind == command_kind::kernel ? actor::kernel
                    : command.kind == command_kind::fill ? actor::fill
                                                         : actor::copy;
  party act{who, false, 0, 0, thread.innermost().site, command.kernel};

  std::unique_lock lock{mutex_};
  std::vector<command_number> events;
  if (command.queue != nullptr) events.assign(thread.own_events().begin(), thread.own_events().end());
  const command_number number = note_command(command, sharing::none);
  if (number == 0) return 0;
  order_.add(number, command, events, act);
  if (command.kind == command_kind::kernel) {
    checked_launch& launch = *(launches_[number] = std::make_shared<checked_launch>());
    launch.number = number;
    launch.act = act;
    const std::size_t shift = command.group_variable_size;
    if (shift != 0) launch.local_arrays.push_back({0, shift});
    for (const address_range& array : std::span{thread.local_arrays}.subspan(thread.innermost().first_local_array))
      launch.local_arrays.push_back({array.begin + shift, array.end + shift});
    // A node of a command graph had its local accessors made long ago.
    if (launch.local_arrays.size() == (shift != 0 ? 1 : 0) && command.local_memory_size > shift)
      launch.local_arrays.push_back({shift, command.local_memory_size});
    find_accessors(command, launch);
  }
  lock.unlock();

  if (command.kind == command_kind::copy) {
    for (const sickle_copy& copy : command.copies) {
      act.writes = false;
      check_copy_side(number, copy.source, copy.extent, copy.source_pitch, act);
      act.writes = true;
      check_copy_side(number, copy.destination, copy.extent, copy.destination_pitch, act);
    }
  } else if (const sickle_fill* const fill = command.fill) {
    act.writes = true;
    const uint64_t size = fill->count * fill->element_size;
    if (memory.find(fill->destination) == nullptr) report({fault::host_pointer, 0, act, {}, 0, 0, 0, size, 0});
    check_copy_side(number, fill->destination, {size, 1, 1}, {size, size}, act);
  }
  return number;
}

void checker::check_copy_side(command_number number, const void* first, const uint64_t (&extent)[3],
                              const uint64_t (&pitch)[2], party act) {
  block* const used = memory.find(first);
  if (used == nullptr || !used->is_usm) return;
  const accessor_box box{
      0, reinterpret_cast<std::uintptr_t>(first), {extent[0], extent[1], extent[2]}, {pitch[0], pitch[1]}, 0};
  // libsycl would take either for the host's own memory.
  if (used->is_freed()) report_and_end(finding_in(fault::use_after_free, act, *used, box.first, box.span()));
  if (!used->holds(box.first, box.span()))
    report_and_end(finding_in(fault::usm_overrun, act, *used, box.first, box.span()));
  run_in_turn([=, this] {
    for (uint64_t slice = 0; slice < box.extent[2]; ++slice)
      for (uint64_t row = 0; row < box.extent[1]; ++row)
        stamp(number, *used, box.first + row * box.pitch[0] + slice * box.pitch[1], box.extent[0], act);
  });
}

void checker::find_accessors(const observed_command& command, checked_launch& launch) {
  if (command.accesses.empty()) return;
  const uint64_t words = std::min<uint64_t>(command.closure.size() / 8, check::max_closure_words);
  for (uint32_t word = 0; word < words; ++word) {
    void* pointer = nullptr;
    std::memcpy(&pointer, command.closure.data() + 8 * word, sizeof pointer);
    block* const storage = memory.find(pointer);
    if (storage == nullptr || storage->is_usm) continue;
    for (const auto read : {read_accessor<1>, read_accessor<2>, read_accessor<3>}) {
      accessor_box box{word, 0, {}, {}, 0};
      const observed_access* const access = read(command, box);
      if (access == nullptr) continue;
      storage->made_at = box.buffer_made_at = buffers_[access->buffer];
      launch.accessors.push_back(box);
      break;
    }
  }
}

void checker::starting(command_number number, std::span<const sickle_copy> copies, bool on_host) {
  if (!on_host) {
    starting_command = number;
  } else if (copies.empty()) {
    // A host task may tell the program that it is running, in ways that libsycl does not see.
    const std::scoped_lock lock{mutex_};
    order_.note_started(number);
  }
}

std::shared_ptr<checked_launch> checker::starting_launch(const sickle_launch& launch) {
  std::unique_lock lock{mutex_};
  auto entry = launches_.extract(starting_command);
  const auto checked = entry.empty() ? std::make_shared<checked_launch>() : entry.mapped();
  if (entry.empty()) {
    checked->number = starting_command;
    checked->act = order_.act_of(starting_command);
  }
  lock.unlock();

  connect_kernel_hooks(*checked);
  checked->stamp = stamp_of(checked->number);
  checked->closure_size = launch.closure_size;
  checked->words.resize(std::min<uint64_t>(launch.closure_size / 8, check::max_closure_words));
  std::memcpy(checked->words.data(), launch.closure, 8 * checked->words.size());
  return checked;
}

void checker::prepare(checked_launch& launch) {
  launch.reach_of_words.resize(launch.words.size());
  launch.reaches = launch.reach_of_words.data();
  const auto reach_of = [&](std::uintptr_t first, uint64_t size, bool is_stamped) {
    return check::reach{first, size, memory.storage_of(reinterpret_cast<char*>(first)),
                        is_stamped ? memory.stamps_of(first) : nullptr};
  };
  const std::scoped_lock lock{mutex_};
  for (std::size_t word = 0; word < launch.words.size(); ++word) {
    block* const pointed = memory.find(launch.words[word]);
    if (pointed != nullptr && launch.number <= pointed->last_allowed &&
        (!pointed->is_usm || add_user(*pointed, launch.number)))
      launch.reach_of_words[word] = reach_of(pointed->first, pointed->size, pointed->is_usm);
  }
  for (const accessor_box& box : launch.accessors)
    launch.reach_of_words[box.word] = reach_of(box.first, box.span() == box.size() ? box.size() : 0, false);
}

bool checker::add_user(block& used, command_number number) {
  // A later command stands for the earlier ones that it is ordered behind.
  bool is_alone = true;
  std::erase_if(used.users, [&](command_number user) {
    const bool is_ordered = order_.are_ordered(user, number);
    is_alone &= is_ordered;
    return is_ordered && user <= number;
  });
  if (used.users.size() == max_users) used.users.erase(used.users.begin());
  used.users.push_back(number);
  used.latest_user = number;
  return is_alone;
}

bool checker::are_ordered(command_number one, command_number other) {
  struct answer {
    command_number one, other;
    bool is_ordered;
  };
  static thread_local std::array<answer, 16> answers;
  answer& known = answers[one % answers.size()];
  if (known.one != one || known.other != other) {
    const std::scoped_lock lock{mutex_};
    known = {one, other, order_.are_ordered(one, other)};
  }
  return known.is_ordered;
}

/// A stamp has room for the low bits of a number. It stands for the latest command that has them.
command_number checker::number_of_stamp(uint32_t stamp) const {
  const command_number last = notes.last_number();
  return last - ((stamp_of(last) - (stamp >> stamp_bits << stamp_bits)) >> stamp_bits);
}

void checker::stamp(command_number number, block& used, std::uintptr_t address, uint64_t size, party act,
                    const char* file) {
  if (used.latest_user != number) {
    const std::scoped_lock lock{mutex_};
    add_user(used, number);
  }
  const uint32_t own = stamp_of(number);
  uint32_t harmless[2] = {own, own};
  check::stamp_pair* pair = memory.stamps_of(address);
  for (const std::uintptr_t end = address + size; address < end; address = (address | 3) + 1, ++pair) {
    const uint32_t bytes = ((1U << std::min<uint64_t>(end - address, 4)) - 1) << address % 4 & 15;
    for (int wrote = act.writes ? 0 : 1; wrote < 2; ++wrote) {
      const uint32_t old = __atomic_load_n(&pair->by_access[wrote], __ATOMIC_RELAXED);
      if ((old & bytes) == 0 || (old ^ harmless[wrote]) >> stamp_bits == 0) continue;
      harmless[wrote] = old;
      const command_number other = number_of_stamp(old);
      if (are_ordered(other, number)) continue;

      static thread_local std::pair<command_number, command_number> latest_conflict;
      if (std::exchange(latest_conflict, {other, number}) == std::pair{other, number}) continue;
      finding_note finding = finding_in(fault::unordered_commands, act, used, address, size);
      {
        const std::scoped_lock lock{mutex_};
        finding.other = order_.act_of(other);
      }
      finding.other.writes = wrote != 0;
      report(finding, file);
    }
    check::add_stamp(pair->by_access[act.writes], own, bytes);
  }
}

void checker::release(block& freed) {
  std::vector<std::pair<command_number, party>> running;
  {
    const std::scoped_lock lock{mutex_};
    if (!freed.is_freed()) freed.last_allowed = 0;
    for (const command_number user : std::exchange(freed.users, {}))
      if (!order_.was_known_complete(user, freed.freed_when)) running.emplace_back(user, order_.act_of(user));
  }
  // A kernel that was merely given the pointer has left no stamp.
  for (const auto& [user, act] : running) {
    const auto is_its = [own = stamp_of(user)](const check::stamp_pair& pair) {
      return std::ranges::any_of(pair.by_access, [&](uint32_t stamp) { return (stamp ^ own) >> stamp_bits == 0; });
    };
    if (std::ranges::none_of(std::span{memory.stamps_of(freed.first), (freed.size + 3) / 4}, is_its)) continue;
    finding_note finding =
        finding_in(fault::freed_in_use, {actor::host, true, 0, 0, freed.freed_at, nullptr}, freed, freed.first, 0);
    finding.other = act;
    report(finding);
  }
  memory.release(freed);
}

}  // namespace sickle::inspect
