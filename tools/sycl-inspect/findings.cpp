// Words what the checker found, as a compiler would, and finds the leaks.
#include <ostream>
#include <set>

#include "reports.hpp"

namespace sickle::inspect {
namespace {

constexpr std::size_t max_callers = 4;

class finding_writer {
 public:
  explicit finding_writer(std::ostream& output) : output_(output) {}

  void add(recording& source) {
    source_ = &source;
    for (const finding& each : source.findings) write(each);
    if (source.has_exited) write_leaks();
  }

  std::size_t count() const { return headlines_.size(); }

 private:
  struct wording {
    const char* tag;
    std::string problem;
    const char* remedy;
  };

  std::string spelled(const party& side, const std::string& file) const {
    if (side.line != 0) return printable(text("{}:{}", shortened_path(file), side.line));
    return source_->place_of(side.site).spelled();
  }

  std::string name_of(const party& side) const {
    constexpr const char* names[] = {"", "a copy", "a fill", "the host"};
    if (side.who != actor::kernel) return names[static_cast<int>(side.who)];
    const std::string& kernel = source_->kernel(side.kernel).name;
    return kernel.starts_with("the lambda") ? kernel : "the kernel " + kernel;
  }

  std::string memory_of(sickle_memory_kind kind, site_id made_at, uint64_t size) const {
    const std::string& variable = source_->place_of(made_at).variable;
    const std::string block = text("{} of {} memory", counted(size, "byte"),
                                   kind == SICKLE_MEMORY_DEVICE ? "device"
                                   : kind == SICKLE_MEMORY_HOST ? "host"
                                                                : "shared");
    return variable.empty() ? block : text("{} ({})", variable, block);
  }

  wording word(const finding& found) const {
    const auto verb = [](const party& side) { return side.writes ? "writes" : "reads"; };
    const std::string act = text("{} {}", name_of(found.culprit), verb(found.culprit));
    const std::string bytes = text("{} at offset {}", counted(found.size, "byte"), found.offset);
    const std::string extent = counted(found.extent, "byte");
    const std::string memory = memory_of(found.memory, found.made_at, found.extent);
    constexpr const char* check_index = "Check the index against the size, also for the work-items at the edges.";
    switch (found.what) {
      case fault::accessor_overrun:
        return {"accessor-out-of-bounds", text("{} {} of an accessor to {}, outside its range", act, bytes, extent),
                check_index};
      case fault::local_overrun:
        return {"local-out-of-bounds", text("{} {} of a local array of {}", act, bytes, extent), check_index};
      case fault::usm_overrun:
        return {"usm-out-of-bounds",
                text("{} {} of {}", found.culprit.who == actor::kernel ? act : "a copy or fill covers", bytes, memory),
                "Check the index or the count against the allocation, and whether each is in bytes or in elements."};
      case fault::variable_overrun:
        return {"variable-out-of-bounds", text("{} {} of a variable of {}", act, bytes, extent), check_index};
      case fault::use_after_free:
        return {"use-after-free", text("{} {} after it was freed", act, memory), "Free it after its last use."};
      case fault::use_after_buffer:
        return {"use-after-free", text("{} the memory of a buffer that has been destroyed", act),
                "A pointer into a buffer is good only in the command whose accessor gave it."};
      case fault::double_free: return {"double-free", text("{} is freed again", memory), "Free it once."};
      case fault::freed_in_use:
        return {"use-after-free", text("{} is freed while {} may still be using it", memory, name_of(found.other)),
                "Wait for the command, or its queue, before sycl::free."};
      case fault::null_pointer:
        return {"null-pointer", act + " through a null pointer",
                "Check that the pointer was set, and that its allocation succeeded."};
      case fault::captured_host_pointer:
        return {"host-pointer", act + " through a pointer to the host's own memory, which it captured",
                "Capture a pointer from sycl::malloc_device or malloc_shared. In a member function, copy members to "
                "local variables, or the kernel captures `this`."};
      case fault::shallow_copy:
        return {"shallow-copy",
                act + " through a pointer that it loaded from memory, and that still points to the host's own memory",
                "Copying a struct or a T** does not copy what it points to. Copy that to the device too, and store the "
                "device's pointers."};
      case fault::host_pointer:
        return {"host-pointer", act + " the host's own memory",
                "Use memory from sycl::malloc_device or malloc_shared."};
      case fault::host_touches_device:
        return {"host-touches-device", text("{} offset {} of {}", act, found.offset, memory),
                "Copy it with queue::memcpy, or allocate it with sycl::malloc_shared."};
      case fault::divergent_barrier:
        return {"divergent-barrier",
                text("in {}, work-item {} of a group waits at this barrier, but work-item {} {}",
                     name_of(found.culprit), found.culprit.work_item, found.other.work_item,
                     found.other.line == 0 ? "returns without reaching it" : "waits at another"),
                "Every work-item of a group must reach the same barriers. Put the condition around the work instead."};
      case fault::local_race:
        return {"local-race",
                text("in {}, work-item {} {} {} of a local array, which work-item {} {} with no barrier between",
                     name_of(found.culprit), found.culprit.work_item, verb(found.culprit), bytes, found.other.work_item,
                     verb(found.other)),
                "Put sycl::group_barrier between the two, or use sycl::atomic_ref."};
      case fault::unordered_commands:
        return {"unordered-commands",
                text("{} {}, which {} {}, and nothing orders the two", act, memory, name_of(found.other),
                     verb(found.other)),
                "Give the earlier command's event to the later one, or use an in-order queue."};
    }
    fail("the recording is damaged: the program may have written over it");
  }

  /// False for one that has been written already.
  bool write_headline(const std::string& where, const std::string& problem, const char* tag,
                      const std::string& identity) {
    if (!headlines_.insert(where + tag + identity).second) return false;
    output_ << text("{}: error: {} [{}]\n", where, problem, tag);
    return true;
  }

  void write_note(const std::string& where, std::string_view what) { output_ << text("  {}: {}\n", where, what); }

  void write_callers(site_id site) {
    const auto& frames = source_->place_of(site).frames;
    for (std::size_t index = 1; index < std::min(frames.size(), max_callers + 1); ++index)
      write_note(frames[index].spelled(), "called from here");
  }

  void write_site(site_id site, std::string_view what) {
    if (site != 0) write_note(source_->place_of(site).spelled(), what);
  }

  void write(const finding& found) {
    const wording words = word(found);
    const bool has_other = found.other.site != 0 && (found.what != fault::divergent_barrier || found.other.line != 0);
    const std::string other = has_other ? spelled(found.other, found.other_file) : "";
    if (!write_headline(spelled(found.culprit, found.file), words.problem, words.tag,
                        other + source_->place_of(found.made_at).spelled()))
      return;
    if (found.culprit.line != 0) write_site(found.culprit.site, "submitted here");
    write_callers(found.culprit.site);
    if (has_other)
      write_note(other, found.other.line == 0             ? "the other command is submitted here"
                        : found.what == fault::local_race ? "the other access"
                                                          : "the other barrier");
    write_site(found.made_at, found.what == fault::accessor_overrun || found.what == fault::use_after_buffer
                                  ? "the buffer is made here"
                                  : "allocated here");
    if (found.what == fault::use_after_free || found.what == fault::double_free)
      write_site(found.freed_at, "freed here");
    output_ << "  " << words.remedy << "\n\n";
  }

  void write_leaks() {
    std::unordered_map<std::uintptr_t, call_note> live;
    source_->for_each_step([&](const step& next) {
      const auto address = reinterpret_cast<std::uintptr_t>(next.call.subject);
      if (next.call.kind == call_kind::allocate && address != 0) live[address] = next.call;
      if (next.call.kind == call_kind::free) live.erase(address);
    });
    std::map<site_id, std::pair<call_note, uint64_t>> by_site;
    for (const auto& [address, made] : live) {
      auto& [total, count] = by_site.try_emplace(made.site, made, 0).first->second;
      if (count++ != 0) total.size += made.size;
    }
    for (const auto& [site, leak] : by_site) {
      const auto& [total, count] = leak;
      const place& where = source_->place_of(site);
      const std::string problem = text("{} is never freed{}", memory_of(total.memory, site, total.size),
                                       count == 1 ? "" : text(", in {} allocations", count));
      if (!write_headline(where.spelled(), problem, "leak", std::to_string(where.number))) continue;
      write_callers(site);
      output_ << "  Pass it to sycl::free.\n\n";
    }
  }

  std::ostream& output_;
  recording* source_ = nullptr;
  std::set<std::string> headlines_;
};

}  // namespace

std::size_t write_findings(recordings& all, std::ostream& output) {
  finding_writer writer{output};
  for (recording& each : all) writer.add(each);
  output << text("sycl-inspect: {}\n", writer.count() == 0 ? "no findings" : counted(writer.count(), "finding"));
  return writer.count();
}

}  // namespace sickle::inspect
