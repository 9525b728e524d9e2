// Streams a timeline in the Trace Event Format, which Perfetto reads. A lane counts there as a thread.
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_os_ostream.h>

#include "reports.hpp"

namespace sickle::inspect {
namespace {

constexpr std::size_t max_described_dependencies = 8;
/// Above the id of any real thread.
constexpr uint64_t first_lane_id = 1 << 23;
/// In nanoseconds. An arrow's end must lie strictly within its slice.
constexpr uint64_t shortest_slice = 2;

class timeline {
 public:
  timeline(llvm::json::OStream& json, uint64_t origin) : json_(json), origin_(origin) {}

  void write(recording& source) {
    source_ = &source;
    source.for_each_step([&](const step& next) { write_step(next); });
    write_name("process_name", source.process, source.program);
    for (uint32_t number = 0; number < source.tracks.size(); ++number)
      write_name("thread_name", id_of(number), source.tracks[number].name);
  }

 private:
  struct extent {
    uint32_t track;
    uint64_t start;
    uint64_t end;
  };

  static extent extent_of(const outcome& result) { return {result.track, result.start, result.end}; }

  uint64_t id_of(uint32_t track) const {
    const uint64_t thread = source_->tracks[track].thread;
    return thread != 0 ? thread : first_lane_id + track;
  }

  void write_text(llvm::StringRef key, llvm::StringRef value) {
    json_.attribute(key, llvm::json::isUTF8(value) ? llvm::json::Value(value) : llvm::json::fixUTF8(value));
  }

  void write_microseconds(llvm::StringRef key, uint64_t nanoseconds) {
    json_.attributeBegin(key);
    json_.rawValue(text("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000));
    json_.attributeEnd();
  }

  void write_event(llvm::StringRef phase, llvm::StringRef name, uint64_t thread, llvm::function_ref<void()> rest) {
    json_.object([&] {
      json_.attribute("ph", phase);
      write_text("name", name);
      json_.attribute("pid", source_->process);
      json_.attribute("tid", thread);
      rest();
    });
  }

  void write_name(llvm::StringRef kind, uint64_t thread, const std::string& name) {
    write_event("M", kind, thread, [&] { json_.attributeObject("args", [&] { write_text("name", name); }); });
  }

  void write_slice(extent where, const std::string& name, site_id site, llvm::function_ref<void()> details) {
    write_event("X", name, id_of(where.track), [&] {
      write_microseconds("ts", where.start - origin_);
      write_microseconds("dur", std::max(where.end - where.start, shortest_slice));
      json_.attributeObject("args", [&] {
        if (site != 0) write_text("source", source_->place_of(site).spelled());
        details();
      });
    });
  }

  void write_arrow(extent from, extent to, llvm::StringRef name) {
    if (from.start == 0 || to.start == 0) return;
    ++arrow_count_;
    for (const auto& [phase, end] : {std::pair{"s", from}, std::pair{"f", to}})
      write_event(phase, name, id_of(end.track), [&] {
        json_.attribute("cat", "sycl");
        json_.attribute("id", arrow_count_);
        json_.attribute("bp", "e");
        write_microseconds("ts", end.start + 1 - origin_);
      });
  }

  void describe(const command& made) {
    if (made.kind == command_kind::kernel && !made.runs_in_chunks) {
      json_.attribute("groups", made.size);
      json_.attribute("group size", made.group_size);
    } else if (made.kind != command_kind::kernel && made.size != 0) {
      json_.attribute("bytes", made.size);
    }
    std::vector<std::string> reasons;
    for (const dependency& edge : made.dependencies)
      if (edge.buffer != nullptr && reasons.size() < max_described_dependencies)
        reasons.push_back(text("{}: {}", source_->name_of_buffer(edge.buffer), spelled(edge.why)));
    if (!reasons.empty()) write_text("waits for", joined(reasons, "; "));
  }

  void write_step(const step& next) {
    const command* const own = next.own();
    const extent call{source_->track_of_thread(next.call.thread), next.call.began, next.call.ended};
    const bool submits = own != nullptr && next.call.kind == call_kind::submit;
    if (call.start != 0)
      write_slice(call, submits ? "submit " + source_->name_of(next, *own) : source_->name_of(next), next.call.site,
                  [&] {
                    if (next.has_bytes()) json_.attribute("bytes", next.call.size);
                    if (own != nullptr && own->result->start == 0) describe(*own);
                  });

    for (const command& made : next.commands) {
      if (made.result->start != 0) {
        write_slice(extent_of(*made.result), source_->name_of(next, made), next.call.site, [&] { describe(made); });
        if (made.kind != command_kind::transfer) write_arrow(call, extent_of(*made.result), "submit");
      } else if (made.kind != command_kind::transfer) {
        // The arrows of a command that was not timed go to its call.
        made.result->track = call.track;
        made.result->start = made.result->end = call.start;
      }
    }
    for (const command& made : next.commands) {
      if (own != nullptr && &made != own && own->kind != command_kind::host_access)
        write_arrow(extent_of(*made.result), extent_of(*own->result), "transfer");
      for (const dependency& edge : made.dependencies) {
        const outcome& earlier = source_->outcome_of(edge.earlier);
        // One track shows its own order.
        if (edge.why != reason::queue_order || earlier.track != made.result->track)
          write_arrow(extent_of(earlier), extent_of(*made.result), spelled(edge.why));
      }
    }
  }

  llvm::json::OStream& json_;
  const uint64_t origin_;
  recording* source_ = nullptr;
  uint64_t arrow_count_ = 0;
};

}  // namespace

void write_timeline(recordings& all, std::ostream& output) {
  uint64_t origin = UINT64_MAX;
  for (const recording& each : all) origin = std::min(origin, each.began);
  llvm::raw_os_ostream stream{output};
  llvm::json::OStream json{stream};
  timeline writer{json, origin};
  json.object([&] {
    json.attribute("displayTimeUnit", "ns");
    json.attributeArray("traceEvents", [&] {
      for (recording& each : all) writer.write(each);
    });
  });
}

}  // namespace sickle::inspect
