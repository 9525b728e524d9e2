// sycl-plugin-check: supervises the examiner, starts it again after each broken rule, and prints the outcomes.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <system_error>

#include "examiner.hpp"

namespace sickle::check {
namespace {

constexpr const char* usage = R"(usage: sycl-plugin-check [--timeout=SECONDS] PLUGIN

Tests the file PLUGIN, such as lib/libsycl-plugin-host.so, against the rules of <sycl/plugin.h>, on each of its devices.

  --timeout  how long one rule may take before it counts as a hang (default 60)

The exit status is 0 if every rule is kept, 1 if one is broken, and 77 if there is no device to test.
)";

class supervisor {
 public:
  supervisor(std::string path, int timeout) : path_(std::move(path)), timeout_(timeout) {}

  int run() {
    while (!is_over_) follow_one_examiner();
    std::printf("%d kept, %d broken, %d skipped\n", kept_, broken_, skipped_);
    if (broken_ != 0) return 1;
    if (no_device_reason_.empty()) return 0;
    std::printf("There is no device to test: %s\n", no_device_reason_.c_str());
    return 77;
  }

 private:
  void follow_one_examiner() {
    int channel[2];
    std::fflush(stdout);
    const pid_t child = pipe2(channel, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      examine(path_, steps_, fdopen(channel[1], "w"));
    }
    close(channel[1]);
    const int broken_before = broken_;
    const bool has_hung = !read_reports(channel[0]);
    close(channel[0]);
    if (has_hung) kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    if (broken_ != broken_before) return;

    if (statement_.empty()) begin("the plugin stays sound from one rule to the next", true);
    if (has_hung) {
      conclude(report_kind::broken, "it hung for " + std::to_string(timeout_) + " seconds");
    } else if (WIFSIGNALED(status)) {
      conclude(report_kind::broken, std::string("it crashed: ") + strsignal(WTERMSIG(status)));
    } else if (status != 0 || statement_ != last_statement) {
      conclude(report_kind::broken, "it ended the process, with status " + std::to_string(WEXITSTATUS(status)));
    } else {
      conclude(report_kind::kept, "");
      is_over_ = true;
    }
  }

  /// False if the examiner falls silent without ending.
  bool read_reports(int channel) {
    std::string line;
    for (pollfd source{channel, POLLIN, 0}; poll(&source, 1, timeout_ * 1000) > 0;) {
      char next = 0;
      if (read(channel, &next, 1) != 1) return true;
      if (next != '\n') {
        line += next;
        continue;
      }
      take(report_kind(line[0]), line.substr(1));
      line.clear();
    }
    return false;
  }

  void take(report_kind kind, const std::string& text) {
    switch (kind) {
      case report_kind::heading: std::printf("\nOn %s:\n", text.c_str()); break;
      case report_kind::no_device: no_device_reason_ = text; break;
      case report_kind::begins:
      case report_kind::begins_essential: begin(text, kind == report_kind::begins_essential); break;
      default: conclude(kind, text);
    }
  }

  void begin(const std::string& statement, bool is_essential) {
    statement_ = statement;
    is_essential_ = is_essential;
    ++steps_;
  }

  void conclude(report_kind outcome, const std::string& detail) {
    const bool is_broken = outcome == report_kind::broken, is_kept = outcome == report_kind::kept;
    ++(is_broken ? broken_ : is_kept ? kept_ : skipped_);
    std::printf("%-8s %s%s%s\n",
                is_broken ? "BROKEN"
                : is_kept ? "ok"
                          : "skipped",
                statement_.c_str(), detail.empty() ? "" : ": ", detail.c_str());
    std::fflush(stdout);
    statement_.clear();
    is_over_ = is_broken && is_essential_;
  }

  const std::string path_;
  const int timeout_;
  std::size_t steps_ = 0;
  std::string statement_;  ///< Of the step in progress.
  bool is_essential_ = false;
  bool is_over_ = false;
  int kept_ = 0, broken_ = 0, skipped_ = 0;
  std::string no_device_reason_;
};

int run(int count, char** arguments) {
  std::string path;
  int timeout = 60;
  for (int index = 1; index < count; ++index) {
    const std::string_view argument = arguments[index];
    if (argument == "--help" || argument == "-h") return std::fputs(usage, stdout) < 0;
    if (constexpr std::string_view option = "--timeout="; argument.starts_with(option)) {
      const auto [end, error] = std::from_chars(argument.begin() + option.size(), argument.end(), timeout);
      if (error != std::errc() || end != argument.end() || timeout < 1 || timeout > 1'000'000) {
        throw std::invalid_argument(std::string(argument) + ": the timeout is a whole number of seconds, from 1");
      }
    } else if (argument.starts_with('-') || !path.empty()) {
      throw std::invalid_argument("unexpected argument \"" + std::string(argument) + "\"\n" + usage);
    } else {
      path = argument;
    }
  }
  if (path.empty()) throw std::invalid_argument(std::string("which plugin?\n") + usage);
  return supervisor(path, timeout).run();
}

}  // namespace
}  // namespace sickle::check

int main(int count, char** arguments) {
  try {
    return sickle::check::run(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sycl-plugin-check: %s\n", error.what());
    return 2;
  }
}
