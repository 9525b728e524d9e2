// The table that follows a trace: what ran, and where the program's threads stood in libsycl.
#include <ostream>

#include "reports.hpp"

namespace sickle::inspect {
namespace {

constexpr std::size_t max_rows = 20;

using table = std::map<std::pair<std::string, const place*>, totals>;

void write_table(const table& rows, const char* title, std::ostream& output) {
  std::vector<const table::value_type*> sorted;
  for (const auto& entry : rows) sorted.push_back(&entry);
  std::ranges::sort(sorted, std::greater{},
                    [](const auto* entry) { return std::pair{entry->second.time(), entry->second.count}; });

  constexpr std::string_view layout = "{:>9} {:>9} {:>9} {:>9}  {}\n";
  output << '\n' << text(layout, "Total", "Count", "Mean", "Bytes", title);
  for (const auto* entry : std::span{sorted}.first(std::min(sorted.size(), max_rows))) {
    const auto& [key, total] = *entry;
    output << text(layout, total.spelled(), total.count, total.timed == 0 ? "" : spelled_time(total.mean()),
                   total.bytes == 0 ? "" : spelled_size(total.bytes),
                   key.second->frames.empty() ? key.first : key.first + ", from " + key.second->spelled());
  }
  if (sorted.size() > max_rows) output << text(layout, "", "", "", "", text("and {} more", sorted.size() - max_rows));
}

}  // namespace

void write_summary(recordings& all, std::ostream& output) {
  table commands, calls;
  uint64_t count = 0, time = 0;
  for (recording& source : all) {
    count += source.command_count;
    time = std::max(time, source.ended - source.began);
    // A call's time leaves out that of the calls within it.
    std::map<std::pair<uint32_t, int>, uint64_t> inner_time;
    source.for_each_step([&](const step& next) {
      const place& where = source.place_of(next.call.site);
      const uint64_t inner = std::exchange(inner_time[{next.call.thread, next.call.depth + 1}], 0);
      if (next.call.depth > 1) inner_time[{next.call.thread, next.call.depth}] += next.duration();
      if (next.call.began != 0)
        calls[{source.name_of(next), &where}].add(true, next.duration() - inner, next.has_bytes() ? next.call.size : 0);
      for (const command& made : next.commands)
        if (made.kind != command_kind::host_access && made.kind != command_kind::nothing)
          made.add_to(commands[{source.name_of(next, made), &where}]);
    });
  }
  output << text("sycl-inspect: {} in {}\n", counted(count, "command"), spelled_time(time));
  write_table(commands, "Command", output);
  write_table(calls, "Call on the host", output);
}

}  // namespace sickle::inspect
