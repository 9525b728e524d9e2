// Draws the commands and their dependencies. All that one place in the source submits is one node, with a count.
#include <ostream>
#include <set>

#include "reports.hpp"

namespace sickle::inspect {
namespace {

/// Graphviz reads escapes and entities within quotes, and nothing else.
std::string quoted(const std::vector<std::string>& lines) {
  std::string result;
  for (const char letter : joined(lines, "\n"))
    result += letter == '\n'                    ? "\\n"
              : letter == '&'                   ? "&amp;"
              : letter == '"' || letter == '\\' ? std::string{'\\', letter}
                                                : std::string{letter};
  return '"' + result + '"';
}

const char* style_of(command_kind kind) {
  switch (kind) {
    case command_kind::kernel: return R"(fillcolor="#cfe3f7")";
    case command_kind::copy:
    case command_kind::transfer: return R"(fillcolor="#fbdcb4")";
    case command_kind::host_task:
    case command_kind::host_access: return R"(fillcolor="#d6ecd0")";
    default: return R"(fillcolor="#eeeeee")";
  }
}

class graph {
 public:
  void add(recording& source) {
    // What the host has waited for comes before what the same thread then does.
    std::unordered_map<uint32_t, std::set<uint32_t>> awaited;
    std::unordered_map<const void*, std::set<uint32_t>> queue_ends;
    source.for_each_step([&](const step& next) {
      std::set<uint32_t>& before = awaited[next.call.thread];
      if (next.call.kind == call_kind::wait_for_queue) before.merge(std::exchange(queue_ends[next.call.subject], {}));
      if (next.call.kind == call_kind::wait_for_command) {
        const uint32_t label = source.outcome_of(reinterpret_cast<command_number>(next.call.subject)).label;
        if (label != 0) before.insert(label);
      }
      for (const command& made : next.commands) made.result->label = add_node(source, next, made);
      const command* const own = next.own();
      if (own == nullptr) return;

      const uint32_t target = own->result->label;
      for (const command& transfer : next.commands.subspan(1))
        edges_[{transfer.result->label, target}].insert(source.name_of_buffer(transfer.buffer) + ": needed there");
      for (const dependency& edge : own->dependencies) {
        const uint32_t origin = source.outcome_of(edge.earlier).label;
        if (origin == 0) continue;
        edges_[{origin, target}].insert(edge.buffer != nullptr
                                            ? text("{}: {}", source.name_of_buffer(edge.buffer), spelled(edge.why))
                                            : spelled(edge.why));
        before.erase(origin);
        if (own->queue != nullptr) queue_ends[own->queue].erase(origin);
      }
      for (const uint32_t origin : std::exchange(before, {})) edges_[{origin, target}].insert("the host waits");
      (own->kind == command_kind::host_access ? before : queue_ends[own->queue]).insert(target);
    });
  }

  void write(std::ostream& output) const {
    output << "digraph commands {\n"
              "  nodesep=0.7;\n"
              "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n"
              "  edge [fontname=Helvetica, fontsize=9, color=\"#555555\"];\n";
    for (uint32_t label = 1; const node& each : nodes_) {
      std::vector<std::string> lines{each.name}, figures;
      if (!each.where->frames.empty()) lines.push_back(each.where->spelled());
      if (each.sum.count > 1) figures.push_back(counted(each.sum.count, "time"));
      if (each.sum.bytes != 0) figures.push_back(spelled_size(each.sum.bytes));
      if (each.sum.timed != 0) figures.push_back(each.sum.spelled());
      if (!figures.empty()) lines.push_back(joined(figures, ", "));
      output << text("  n{} [label={}, {}];\n", label++, quoted(lines), style_of(each.kind));
    }
    for (const auto& [ends, reasons] : edges_) {
      // Such an edge leads to the next round of a loop.
      const bool goes_back = ends.first >= ends.second && nodes_[ends.first - 1].kind != command_kind::transfer;
      output << text("  n{} -> n{} [label={}{}];\n", ends.first, ends.second, quoted({reasons.begin(), reasons.end()}),
                     goes_back ? ", style=dashed" : "");
    }
    output << "}\n";
  }

 private:
  struct node {
    std::string name;
    const place* where;
    command_kind kind;
    totals sum{};
  };

  /// Labels count from 1.
  uint32_t add_node(recording& source, const step& next, const command& made) {
    const place& where = source.place_of(next.call.site);
    const auto [entry, is_new] = labels_.try_emplace({source.name_of(next, made), &where}, nodes_.size() + 1);
    if (is_new) nodes_.push_back({entry->first.first, &where, made.kind});
    made.add_to(nodes_[entry->second - 1].sum);
    return entry->second;
  }

  std::vector<node> nodes_;
  std::map<std::pair<std::string, const place*>, uint32_t> labels_;
  std::map<std::pair<uint32_t, uint32_t>, std::set<std::string>> edges_;
};

}  // namespace

void write_graph(recordings& all, std::ostream& output) {
  graph folded;
  for (recording& each : all) folded.add(each);
  folded.write(output);
}

}  // namespace sickle::inspect
