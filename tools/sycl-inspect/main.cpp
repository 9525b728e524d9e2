// sycl-inspect: runs a program with an observer in it, and reports on what that recorded.
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "process.hpp"
#include "reports.hpp"

namespace sickle::inspect {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = R"(usage: sycl-inspect MODE [OPTIONS] [--] PROGRAM [ARGUMENTS]

Runs a SYCL program as it is. Build it with -g to get the lines of its host code too.

  trace    writes a timeline for ui.perfetto.dev, and prints where the time went
  graph    draws the commands and their dependencies, with Graphviz
  check    runs kernels on the CPU as if its memory were a GPU's, and reports what is wrong
  advise   ranks what costs time, with remedies
  debug    starts gdb, with the host device and pretty printers

  -o FILE              for trace (sycl-trace.json), for graph (sycl-graph.svg; also .png, .pdf or .dot),
                       or for the report of check or advise (standard error)
  --device-times=WHICH trace, graph: which kernels a GPU times: sampled (the default), all or none
  --all                advise: also shows what cost under 1% of the run

The exit status is the program's, or 1 if check has findings, or 125 if sycl-inspect itself fails.
)";

constexpr int own_failure = 125;
constexpr const char* observer_file = "libsickle-inspect.so";

struct command_line {
  std::string mode;
  std::string output;
  std::string device_times = "sampled";
  bool shows_all = false;
  std::vector<std::string> program;

  bool draws() const { return mode == "trace" || mode == "graph"; }
};

command_line parse(std::span<char*> words) {
  command_line line;
  std::size_t next = 0;
  for (; next < words.size() && (line.mode.empty() || *words[next] == '-'); ++next) {
    const std::string word = words[next];
    if (word == "--help" || word == "-h") {
      std::cout << usage;
      std::exit(0);
    } else if (line.mode.empty()) {
      line.mode = word;
      if (!std::set<std::string>{"trace", "graph", "check", "advise", "debug"}.contains(word))
        fail("there is no mode \"{}\"\n{}", printable(word), usage);
    } else if (word == "--") {
      ++next;
      break;
    } else if (word == "-o" && line.mode != "debug" && next + 1 < words.size()) {
      line.output = words[++next];
    } else if (word.starts_with("--device-times=") && line.draws()) {
      line.device_times = word.substr(word.find('=') + 1);
      if (line.device_times != "sampled" && line.device_times != "all" && line.device_times != "none")
        fail("--device-times takes sampled, all or none, not \"{}\"", printable(line.device_times));
    } else if (word == "--all" && line.mode == "advise") {
      line.shows_all = true;
    } else {
      fail("{} cannot take \"{}\" here\n{}", line.mode, printable(word), usage);
    }
  }
  line.program.assign(words.begin() + static_cast<std::ptrdiff_t>(next), words.end());
  if (line.program.empty()) fail("a mode and a program are needed\n{}", usage);
  if (line.output.empty() && line.draws()) line.output = line.mode == "trace" ? "sycl-trace.json" : "sycl-graph.svg";
  return line;
}

class temporary_folder {
 public:
  temporary_folder() {
    const char* const chosen = std::getenv("TMPDIR");
    path_ = fs::absolute(chosen != nullptr && *chosen != 0 ? chosen : "/tmp") / "sycl-inspect-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr)
      fail("cannot make {}: {}. TMPDIR chooses the folder", path_, std::strerror(errno));
  }
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void prepend_to_variable(const char* name, const std::string& entry) {
  const char* const old = std::getenv(name);
  setenv(name, (old != nullptr && *old != 0 ? entry + ":" + old : entry).c_str(), 1);
}

void choose_host_device() {
  setenv("SYCL_DEVICE_FILTER", "host", 1);
  unsetenv("ONEAPI_DEVICE_SELECTOR");
}

void set_environment(const command_line& line, const std::string& folder) {
  const std::string observer = installation() + "/lib/" + observer_file;
  if (!fs::exists(observer)) fail("{} is missing from this installation", observer);
  setenv("SYCL_OBSERVER", observer.c_str(), 1);
  setenv(folder_variable, folder.c_str(), 1);
  setenv(mode_variable, (line.draws() ? line.device_times : line.mode).c_str(), 1);
  if (line.mode == "check") {
    choose_host_device();
    setenv("SYCL_OPTIMIZATIONS", "none", 1);
  } else if (line.mode == "advise") {
    // LD_PRELOAD cannot hold a path with a space.
    fs::create_symlink(observer, folder + "/" + observer_file);
    prepend_to_variable("LD_LIBRARY_PATH", folder);
    prepend_to_variable("LD_PRELOAD", observer_file);
  }
}

/// Graphviz's name for the format that the file's name asks for, or nothing for its own language.
std::string picture_format(const std::string& file) {
  std::string ending = fs::path{file}.extension();
  std::ranges::transform(ending, ending.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (ending == ".svg" || ending == ".png" || ending == ".pdf") return ending.substr(1);
  if (ending != ".dot" && ending != ".gv")
    fail("the name of a graph must end in .svg, .png, .pdf or .dot, and {} does not", printable(file));
  return {};
}

/// Before the program runs, so that a long run is not lost, and without harming an earlier result.
void require_writable(const std::string& file) {
  const fs::path path = fs::absolute(file);
  const bool exists = fs::exists(path);
  if (fs::is_directory(path)) fail("cannot write {}: it is a folder", printable(file));
  if (access((exists ? path : path.parent_path()).c_str(), W_OK) != 0)
    fail("cannot write {}: {}", printable(file), std::strerror(errno));
}

template <typename Write>
void write_file(const std::string& file, Write write) {
  std::ofstream output{file, std::ios::binary};
  if (output) write(output);
  output.close();
  if (!output) fail("cannot write {}: {}", printable(file), std::strerror(errno));
}

void draw_graph(recordings& all, const std::string& file, const std::string& folder) {
  const std::string format = picture_format(file), source = format.empty() ? file : folder + "/graph.dot";
  write_file(source, [&](std::ostream& output) { write_graph(all, output); });
  try {
    if (!format.empty() && run({"dot", "-T" + format, "-o" + file, source}) != 0) fail("Graphviz's dot failed");
  } catch (const std::runtime_error& error) {
    fs::copy_file(source, file + ".dot", fs::copy_options::overwrite_existing);
    fail("{}. Install Graphviz; the graph is kept in {}.dot", error.what(), printable(file));
  }
}

int exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int inspect(const command_line& line) {
  if (line.mode == "graph") picture_format(line.output);
  if (!line.output.empty()) require_writable(line.output);
  const temporary_folder folder;
  set_environment(line, folder.path());
  const int status = run(line.program);
  if (WIFSIGNALED(status))
    std::cerr << text("sycl-inspect: the program ended early: {}\n", strsignal(WTERMSIG(status)));

  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder.path()})
    if (entry.path().extension() == recording_suffix) files.insert(entry.path());
  place_finder places;
  recordings all;
  for (const std::string& file : files) all.emplace_back(file, places);
  if (std::ranges::all_of(all, [](const recording& each) { return each.ended == each.began && each.findings.empty(); }))
    fail("{} recorded nothing: it did not get as far as using Sickle's libsycl", printable(line.program[0]));

  if (line.mode == "trace") write_summary(all, std::cerr);
  std::size_t findings = 0;
  const auto report = [&](std::ostream& output) {
    if (line.mode == "trace") write_timeline(all, output);
    if (line.mode == "check") findings = write_findings(all, output);
    if (line.mode == "advise") write_advice(all, output, line.shows_all);
  };
  if (line.mode == "graph") {
    draw_graph(all, line.output, folder.path());
  } else if (line.output.empty()) {
    report(std::cerr);
  } else {
    write_file(line.output, report);
  }
  if (!line.output.empty())
    std::cerr << text("{}sycl-inspect: wrote {}{}\n", line.mode == "trace" ? "\n" : "", printable(line.output),
                      line.mode == "trace" ? "; open it at https://ui.perfetto.dev" : "");
  if (places.has_missed_lines())
    std::cerr << "sycl-inspect: build the program with -g to get the lines of its host code\n";
  return findings != 0 ? 1 : exit_status_of(status);
}

int debug(const command_line& line) {
  choose_host_device();
  std::vector<std::string> words{"gdb", "-q", "-ix", installation() + "/share/sickle/gdb/sycl_printers.py", "--args"};
  words.insert(words.end(), line.program.begin(), line.program.end());
  return exit_status_of(run(words));
}

}  // namespace
}  // namespace sickle::inspect

int main(int count, char** words) {
  using namespace sickle::inspect;
  try {
    const command_line line = parse(std::span{words, static_cast<std::size_t>(count)}.subspan(1));
    return line.mode == "debug" ? debug(line) : inspect(line);
  } catch (const std::exception& error) {
    std::cerr << "sycl-inspect: " << error.what() << '\n';
    return own_failure;
  }
}
