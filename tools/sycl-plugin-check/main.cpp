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
  supervisor(std::string path, int timeout) : m_path(std::move(path)), m_timeout(timeout) {}

  int run() {
    while (!m_is_over) follow_one_examiner();
    std::printf("%d kept, %d broken, %d skipped\n", m_kept, m_broken, m_skipped);
    if (m_broken != 0) return 1;
    if (m_no_device_reason.empty()) return 0;
    std::printf("There is no device to test: %s\n", m_no_device_reason.c_str());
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
      examine(m_path, m_steps, fdopen(channel[1], "w"));
    }
    close(channel[1]);
    const int broken_before = m_broken;
    const bool has_hung = !read_reports(channel[0]);
    close(channel[0]);
    if (has_hung) kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    if (m_broken != broken_before) return;

    if (m_statement.empty()) begin("the plugin stays sound from one rule to the next", true);
    if (has_hung) {
      conclude(report_kind::broken, "it hung for " + std::to_string(m_timeout) + " seconds");
    } else if (WIFSIGNALED(status)) {
      conclude(report_kind::broken, std::string("it crashed: ") + strsignal(WTERMSIG(status)));
    } else if (status != 0 || m_statement != last_statement) {
      conclude(report_kind::broken, "it ended the process, with status " + std::to_string(WEXITSTATUS(status)));
    } else {
      conclude(report_kind::kept, "");
      m_is_over = true;
    }
  }

  /// False if the examiner falls silent without ending.
  bool read_reports(int channel) {
    std::string line;
    for (pollfd source{channel, POLLIN, 0}; poll(&source, 1, m_timeout * 1000) > 0;) {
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
      case report_kind::no_device: m_no_device_reason = text; break;
      case report_kind::begins:
      case report_kind::begins_essential: begin(text, kind == report_kind::begins_essential); break;
      default: conclude(kind, text);
    }
  }

  void begin(const std::string& statement, bool is_essential) {
    m_statement = statement;
    m_is_essential = is_essential;
    ++m_steps;
  }

  void conclude(report_kind outcome, const std::string& detail) {
    const bool is_broken = outcome == report_kind::broken, is_kept = outcome == report_kind::kept;
    ++(is_broken ? m_broken : is_kept ? m_kept : m_skipped);
    std::printf("%-8s %s%s%s\n",
                is_broken ? "BROKEN"
                : is_kept ? "ok"
                          : "skipped",
                m_statement.c_str(), detail.empty() ? "" : ": ", detail.c_str());
    std::fflush(stdout);
    m_statement.clear();
    m_is_over = is_broken && m_is_essential;
  }

  const std::string m_path;
  const int m_timeout;
  std::size_t m_steps = 0;
  std::string m_statement;  ///< Of the step in progress.
  bool m_is_essential = false;
  bool m_is_over = false;
  int m_kept = 0, m_broken = 0, m_skipped = 0;
  std::string m_no_device_reason;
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
