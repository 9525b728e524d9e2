// sycl-inspect and SYCL_PI_TRACE, as their users see them.
#include <sys/resource.h>
#include <sys/wait.h>

#include <boost/property_tree/json_parser.hpp>
#include <filesystem>
#include <map>
#include <sstream>

#include "compiler/workshop.hpp"

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

struct expectation {
  std::string scene;
  std::string tag;
  std::string words;
};

void PrintTo(const expectation& each, std::ostream* stream) { *stream << each.scene; }
std::string name_of_scene(const testing::TestParamInfo<expectation>& each) { return each.param.scene; }

class inspect : public workshop {
 protected:
  static outcome inspect_with(command words) {
    words.insert(words.begin(), tool("sycl-inspect"));
    return run(words);
  }

  /// As "faults.cpp:12".
  static std::string marked_line(const std::string& file, const std::string& scene) {
    const std::string source = read(SOURCE_DIR "/" + file);
    const std::size_t mark = source.find("// at: " + scene + "\n");
    EXPECT_NE(mark, std::string::npos);
    const std::string_view before = std::string_view{source}.substr(0, mark);
    return file + ":" + std::to_string(1 + std::ranges::count(before, '\n'));
  }

  static std::vector<std::string> lines_with(const std::string& output, const std::string& part) {
    std::vector<std::string> found;
    std::istringstream lines{output};
    for (std::string line; std::getline(lines, line);)
      if (line.find(part) != std::string::npos) found.push_back(line);
    return found;
  }

  /// Its GPUs have the same shape on every machine.
  static void use_pretend_gpu() {
    setenv("SYCL_PLUGIN_PATH", DISCRETE_PLUGIN_DIR, 1);
    setenv("SYCL_DEVICE_FILTER", "discrete:0", 1);
  }
};

// ---- check ----

class check : public inspect, public testing::WithParamInterface<expectation> {};

TEST_P(check, names_the_fault_and_its_line_and_nothing_else) {
  const auto& [scene, tag, words] = GetParam();
  const outcome result = inspect_with({"check", FAULTS, scene, "faulty"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(lines_with(result.output, ": error: "),
              AllOf(testing::Contains(AllOf(HasSubstr(marked_line("faults.cpp", scene) + ": "), HasSubstr(words))),
                    testing::Each(testing::EndsWith("[" + tag + "]"))))
      << result.output;
}

TEST_P(check, finds_nothing_once_it_is_repaired) {
  const outcome result = inspect_with({"check", FAULTS, GetParam().scene, "repaired"});
  EXPECT_EQ(result.output, "sycl-inspect: no findings\n");
  EXPECT_EQ(result.status, 0);
}

const expectation faults[] = {
    {"accessor_past_the_end", "accessor-out-of-bounds", "writes 4 bytes at offset 256 of an accessor to 256 bytes"},
    {"accessor_outside_its_box", "accessor-out-of-bounds", "offset 48 of an accessor to 64 bytes"},
    {"accessor_past_its_sub_buffer", "accessor-out-of-bounds", "offset 256"},
    {"local_into_the_next_array", "local-out-of-bounds", "offset 256 of a local array of 256 bytes"},
    {"usm_before_the_start", "usm-out-of-bounds", "reads 4 bytes at offset -4 of 256 bytes of device memory"},
    {"usm_far_away", "usm-out-of-bounds", "writes 4 bytes"},
    {"copy_too_long", "usm-out-of-bounds", "260 bytes at offset 0"},
    {"variable_past_the_end", "variable-out-of-bounds", "offset 16 of a variable of 16 bytes"},
    {"kernel_after_free", "use-after-free", "writes data (256 bytes of device memory) after it was freed"},
    {"copy_after_free", "use-after-free", "a copy reads"},
    {"host_after_free", "use-after-free", "the host writes"},
    {"free_before_the_wait", "use-after-free", "may still be using it"},
    {"free_twice", "double-free", "freed again"},
    {"null_pointer", "null-pointer", "writes through a null pointer"},
    {"captured_vector", "host-pointer", "which it captured"},
    {"captured_object", "host-pointer", "reads through a pointer"},
    {"shallow_rows", "shallow-copy", "loaded from memory"},
    {"shallow_struct", "shallow-copy", "loaded from memory"},
    {"host_reads_device", "host-touches-device", "the host reads offset 8"},
    {"barrier_after_return", "divergent-barrier", "work-item 5 returns without reaching it"},
    {"barrier_in_a_branch", "divergent-barrier", "work-item 8 waits at another"},
    {"tree_sum_without_barrier", "local-race", "with no barrier between"},
    {"local_counter", "local-race", "which work-item 0 writes"},
    {"sub_group_barrier_across_sub_groups", "local-race", "work-item 16 reads 1 byte"},
    {"kernels_without_an_event", "unordered-commands", "nothing orders the two"},
    {"copy_on_another_queue", "unordered-commands", "a copy reads 256 bytes of device memory, which a fill writes"},
    {"interleaved_kernels", "unordered-commands", "nothing orders the two"},
    {"ordered_by_a_buffer", "unordered-commands", "nothing orders the two"},
    {"ordered_by_a_barrier", "unordered-commands", "a fill writes"},
    {"group_variable_before_the_start", "local-out-of-bounds", "offset -4"},
    {"nodes_without_an_edge", "unordered-commands", "nothing orders the two"},
    {"leak", "leak", "forgotten (256 bytes of device memory) is never freed"},
};
INSTANTIATE_TEST_SUITE_P(scenes, check, testing::ValuesIn(faults), name_of_scene);

TEST_F(inspect, check_knows_the_lines_of_kernels_without_debug_information) {
  write_source("app.cpp",
               "int main() {\n sycl::queue q{sycl::gpu_selector_v}; int* p = sycl::malloc_device<int>(4, q);\n"
               "q.single_task([=] {\n p[4] = 1; }).wait(); sycl::free(p, q); }");
  sycl({"-O1", "-fsycl-targets=native_cpu", "app.cpp", "-o", "my app"});
  EXPECT_THAT(inspect_with({"check", "./my app"}).output, AllOf(HasSubstr("app.cpp:4: error: "), HasSubstr("with -g")));
}

// ---- advise ----

class advise : public inspect, public testing::WithParamInterface<expectation> {
 protected:
  static std::vector<std::string> advice_on(const char* form) {
    if (GetParam().scene == "one_work_item") use_pretend_gpu();
    const outcome result = inspect_with({"advise", "--all", WASTES, GetParam().scene, form});
    EXPECT_EQ(result.status, 0) << result.output;
    return lines_with(result.output, "[" + GetParam().tag + "]");
  }
};

TEST_P(advise, names_the_waste_and_its_line) {
  EXPECT_THAT(advice_on("faulty"),
              testing::ElementsAre(
                  AllOf(HasSubstr(marked_line("wastes.cpp", GetParam().scene) + ": "), HasSubstr(GetParam().words))));
}

TEST_P(advise, drops_it_once_it_is_repaired) { EXPECT_THAT(advice_on("repaired"), testing::IsEmpty()); }

const expectation wastes[] = {
    {"buffer_in_a_loop", "buffer-in-loop", "the buffer grid is made 20 times, and sends 4.75 MiB"},
    {"copy_in_a_loop", "repeated-copy", "19 copies"},
    {"allocation_in_a_loop", "allocation-in-loop", "19 times"},
    {"unread_copy", "never-read", "19 times"},
    {"unread_or_saved", "never-read", "grid is copied to the host 1 time"},
    {"row_by_row", "row-by-row", "256 copies of 1 KiB"},
    {"wait_between_kernels", "needless-wait", "19 times"},
    {"wait_for_a_sum", "needless-wait", "19 times"},
    {"one_work_item", "too-few-work-items", "1 work-item in 1 group"},
    {"swapped_dimensions", "swapped-dimensions", "write 1024 bytes apart"},
    {"run_for_each_work_item", "strided-access", "write 1024 bytes apart"},
    {"one_field_of_a_struct", "strided-access", "write 32 bytes apart"},
    {"slow_host", "host-time", "with the device idle"},
};
INSTANTIATE_TEST_SUITE_P(scenes, advise, testing::ValuesIn(wastes), name_of_scene);

TEST_F(inspect, advice_works_where_drivers_are_looked_for_in_vain) {
  unsetenv("SYCL_DEVICE_FILTER");
  EXPECT_THAT(inspect_with({"advise", "--all", WASTES, "unread_copy", "faulty"}).output, HasSubstr("[never-read]"));
}

TEST_F(inspect, advice_comes_in_order_of_cost) {
  const std::string output = inspect_with({"advise", "--all", WASTES, "slow_host", "faulty"}).output;
  const std::map<std::string, double> units{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  std::vector<double> costs;
  for (const std::string& line : lines_with(output, "%): ")) {
    std::string unit;
    std::istringstream{line.substr(line.find(": ") + 2)} >> costs.emplace_back() >> unit;
    costs.back() *= units.at(unit);
  }
  EXPECT_GE(costs.size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(costs, std::greater{})) << output;
}

TEST_F(inspect, the_manuals_jacobi_solver_keeps_its_result_and_loses_its_waste) {
  const std::string naive = inspect_with({"advise", "--all", JACOBI_NAIVE}).output;
  const std::string tuned = inspect_with({"advise", "--all", JACOBI_TUNED}).output;
  EXPECT_THAT(naive, testing::StartsWith("heat "));
  EXPECT_THAT(tuned, testing::StartsWith(naive.substr(0, naive.find(", in "))));
  for (const char* tag : {"[buffer-in-loop]", "[swapped-dimensions]"}) {
    EXPECT_THAT(naive, HasSubstr(tag));
    EXPECT_THAT(tuned, Not(HasSubstr(tag)));
  }
  EXPECT_EQ(inspect_with({"check", JACOBI_TUNED, "64", "10"}).status, 0);
}

// ---- trace ----

struct slice {
  std::string name;
  std::string source;
  std::string track;
  double start;
  double end;
};

struct timeline {
  explicit timeline(const std::string& file) {
    boost::property_tree::ptree trace;
    boost::property_tree::read_json(file, trace);
    std::map<std::string, std::string> tracks;
    for (const auto& [key, event] : trace.get_child("traceEvents"))
      if (event.get("name", "") == "thread_name") tracks[event.get("tid", "")] = event.get("args.name", "");
    for (const auto& [key, event] : trace.get_child("traceEvents")) {
      const double time = event.get("ts", 0.0);
      if (event.get("ph", "") == "X")
        slices.push_back({event.get("name", ""), event.get("args.source", ""), tracks.at(event.get("tid", "")), time,
                          time + event.get("dur", 0.0)});
    }
    // An arrow's end belongs to the innermost slice around it.
    for (const auto& [key, event] : trace.get_child("traceEvents")) {
      const std::string phase = event.get("ph", "");
      if (phase != "s" && phase != "f") continue;
      const slice*& end = arrows[event.get("id", "")][phase == "f"];
      const double time = event.get("ts", 0.0);
      for (const slice& each : slices)
        if (each.track == tracks.at(event.get("tid", "")) && each.start < time && time < each.end &&
            (end == nullptr || each.start > end->start))
          end = &each;
    }
  }

  std::vector<slice> slices;
  std::map<std::string, std::array<const slice*, 2>> arrows;
};

constexpr const char* odd_kernel = R"(odd_name<'"', '\\', '&'>)";

TEST_F(inspect, a_trace_has_calls_commands_lines_and_arrows) {
  use_pretend_gpu();
  // With a warm cache, libsycl also loads the kernels that other runs have used.
  const std::string empty_cache = "SYCL_CACHE_DIR=" + std::filesystem::absolute("cache").string();
  const outcome result = run({"env", empty_cache, tool("sycl-inspect"), "trace", WASTES, "pipeline", "repaired"});
  ASSERT_EQ(result.status, 0) << result.output;
  const std::string line = marked_line("wastes.cpp", "pipeline");
  EXPECT_THAT(lines_with(result.output, odd_kernel),
              testing::ElementsAre(AllOf(HasSubstr(" 20 "), testing::EndsWith(line))));

  const timeline trace{"sycl-trace.json"};
  std::map<std::string, int> counts;
  for (const slice& each : trace.slices) {
    ++counts[each.name];
    if (each.name != odd_kernel) continue;
    EXPECT_THAT(each.track, testing::StartsWith("lane "));
    EXPECT_THAT(each.source, testing::EndsWith(line));
  }
  EXPECT_THAT(counts, testing::IsSupersetOf(std::map<std::string, int>{{odd_kernel, 20},
                                                                       {"submit " + std::string{odd_kernel}, 20},
                                                                       {"wait for queue", 21},
                                                                       {"host task", 1},
                                                                       {"build and load kernel", 2},
                                                                       {"move input to the device", 1},
                                                                       {"move output to the host", 1}}));

  std::map<std::string, int> arrows;
  for (const auto& [id, ends] : trace.arrows) {
    const auto [from, to] = ends;
    ASSERT_TRUE(from != nullptr && to != nullptr) << id;
    EXPECT_LE(from->start, to->start) << from->name << " to " << to->name;
    if (to->name == odd_kernel) ++arrows[from->name.substr(0, 10)];
  }
  EXPECT_EQ(arrows, (std::map<std::string, int>{{"submit odd", 20}, {"the lambda", 20}, {"odd_name<'", 19}}));
}

TEST_F(inspect, tracing_takes_no_more_memory_for_more_commands) {
  const auto peak_kibibytes = [](const char* form) {
    const pid_t child = fork();
    if (child == 0) _exit(inspect_with({"trace", "-o", "/dev/null", WASTES, "many_commands", form}).status);
    int status = -1;
    rusage usage{};
    wait4(child, &status, 0, &usage);
    EXPECT_EQ(status, 0);
    return usage.ru_maxrss;
  };
  peak_kibibytes("repaired");  // It may have to compile.
  const long with_few = peak_kibibytes("repaired");
  EXPECT_LT(peak_kibibytes("faulty"), with_few + 4096);
  EXPECT_THAT(read("output"), HasSubstr("400000 commands"));
}

TEST_F(inspect, a_gpu_times_a_sample_of_a_kernels_later_launches_unless_told_otherwise) {
  use_pretend_gpu();
  const auto total_with = [](const char* option) {
    const std::string output =
        inspect_with({"trace", option, "-o", "/dev/null", WASTES, "many_launches", "faulty"}).output;
    return lines_with(output, "the lambda at").at(0).substr(0, 19);
  };
  EXPECT_THAT(total_with("--device-times=sampled"), testing::MatchesRegex(" *~.*s +3000"));
  EXPECT_THAT(total_with("--device-times=all"), testing::MatchesRegex(" *[0-9].*s +3000"));
  EXPECT_THAT(total_with("--device-times=none"), testing::MatchesRegex(" +3000"));
}

TEST_F(inspect, a_crash_loses_nothing_that_was_recorded) {
  const outcome result = inspect_with({"trace", WASTES, "crash", "faulty"});
  EXPECT_EQ(result.status, 128 + SIGABRT);
  EXPECT_THAT(result.output, AllOf(HasSubstr("ended early"), HasSubstr("the lambda at wastes.cpp")));
}

TEST_F(inspect, every_process_of_a_script_is_recorded) {
  EXPECT_THAT(
      inspect_with({"trace", "sh", "-c", R"("$0" one_work_item repaired; "$0" one_work_item repaired)", WASTES}).output,
      HasSubstr("4 commands"));
}

// ---- graph ----

TEST_F(inspect, a_graph_folds_repeats_and_gives_each_edge_its_buffer_and_reason) {
  ASSERT_EQ(inspect_with({"graph", "-o", "g.DOT", WASTES, "pipeline", "repaired"}).status, 0);
  const std::string graph = read("g.DOT");
  EXPECT_THAT(lines_with(graph, "20 times"), testing::SizeIs(2));
  EXPECT_THAT(graph, AllOf(HasSubstr(R"(n1 -> n2 [label="input: read after write"])"),
                           HasSubstr(R"(n2 -> n1 [label="input: write after read", style=dashed])"),
                           HasSubstr(R"(n2 -> n3 [label="output: read after write"])")));
}

TEST_F(inspect, names_stay_text_in_every_output) {
  inspect_with({"graph", WASTES, "pipeline", "repaired"});
  EXPECT_THAT(read("sycl-graph.svg"),
              HasSubstr(R"(>odd_name&lt;&#39;&quot;&#39;, &#39;\\&#39;, &#39;&amp;&#39;&gt;</text>)"));
  inspect_with({"graph", WASTES, "odd_file", "repaired"});
  EXPECT_THAT(read("sycl-graph.svg"), HasSubstr(R"(odd &quot;&lt;b&gt;\N&amp;amp;\x1b.cpp:4</text>)"));

  const auto has_odd_file = AllOf(HasSubstr(R"(odd "<b>\N&amp;\x1b.cpp:4)"), Not(HasSubstr("\033")));
  EXPECT_THAT(inspect_with({"trace", WASTES, "odd_file", "repaired"}).output, has_odd_file);
  EXPECT_THAT(timeline{"sycl-trace.json"}.slices, testing::Contains(testing::Field(&slice::source, has_odd_file)));
  EXPECT_THAT(inspect_with({"advise", "--all", WASTES, "odd_file", "repaired"}).output, has_odd_file);
  EXPECT_THAT(inspect_with({"check", WASTES, "odd_file", "faulty"}).output, has_odd_file);
}

// ---- The command line, gdb, and SYCL_PI_TRACE ----

TEST_F(inspect, misuse_is_refused_before_the_program_runs) {
  const std::pair<command, std::string> misuses[] = {
      {{"trcae", "touch", "ran"}, "no mode \"trcae\""},
      {{"check", "--all", "touch", "ran"}, "cannot take \"--all\""},
      {{"check"}, "a program"},
      {{"graph", "-o", "graph.doc", "touch", "ran"}, "must end in"},
      {{"trace", "-o", "no folder/trace", "touch", "ran"}, "cannot write no folder/trace"},
      {{"trace", "./absent"}, "cannot run ./absent"},
      {{"check", "true"}, "recorded nothing"}};
  for (const auto& [words, complaint] : misuses) {
    const outcome result = inspect_with(words);
    EXPECT_EQ(result.status, 125);
    EXPECT_THAT(result.output, HasSubstr(complaint));
  }
  EXPECT_FALSE(std::filesystem::exists("ran"));
}

TEST_F(inspect, gdb_stops_in_a_kernel_and_prints_its_variables) {
  write("commands", "break " + marked_line("debugged.cpp", "debugged") +
                        " if rank == 1\nrun\ninfo locals\nprint corner\nprint tile\nkill\n");
  const outcome result = run({"sh", "-c", R"("$0" debug "$1" <commands)", tool("sycl-inspect"), DEBUGGED});
  if (result.output.find("ptrace: Operation not permitted") != std::string::npos) GTEST_SKIP() << result.output;
  for (const char* shown : {"where = id{0, 1}", "size = range{2, 2}", "colour = vec<float, 3>{0.5, 1.5, 2.5}",
                            "weight = 0.25", "local_accessor of {4} = {20, 30, 50, 60}"})
    EXPECT_THAT(result.output, HasSubstr(shown));
  EXPECT_THAT(result.output, ContainsRegex(R"(accessor of \{2, 2\} at \{0, 1\} = .*\[0\]\[1\] = 3,.*\[1\]\[0\] = 5)"));
}

TEST_F(inspect, sycl_pi_trace_logs_discovery_calls_or_both) {
  const auto log_at = [](const std::string& level) {
    return output_of({"env", "SYCL_PI_TRACE=" + level, WASTES, "one_work_item", "repaired"});
  };
  const auto discovery = AllOf(HasSubstr("loaded the plugin host from "), HasSubstr("found [host:cpu:0]"));
  const auto calls = ContainsRegex(R"(host: launch\(0x[0-9a-f]+, \{kernel .*\): ok)");
  EXPECT_EQ(log_at("0"), "");
  EXPECT_THAT(log_at("1"), AllOf(discovery, Not(calls)));
  EXPECT_THAT(log_at("2"), AllOf(Not(HasSubstr("found [")), calls));
  EXPECT_THAT(log_at("-1"), AllOf(discovery, calls));
  EXPECT_THAT(log_at("all"), HasSubstr("SYCL_PI_TRACE=\"all\" is ignored"));
}

}  // namespace
