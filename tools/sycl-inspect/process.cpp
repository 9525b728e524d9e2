#include "process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>

#include "wording.hpp"

namespace sickle::inspect {
namespace {

volatile std::sig_atomic_t running_child = 0;

/// A terminal sends its own signals to the child as well.
void pass_on(int signal, siginfo_t* sender, void* /*context*/) {
  if (running_child != 0 && sender->si_code != SI_KERNEL) kill(running_child, signal);
}

}  // namespace

std::string installation() {
  std::array<char, PATH_MAX> buffer{};
  if (realpath("/proc/self/exe", buffer.data()) == nullptr) fail("cannot find its own file: {}", std::strerror(errno));
  const std::string self = buffer.data();
  return self.substr(0, self.rfind('/', self.rfind('/') - 1));
}

int run(const std::vector<std::string>& words, const std::string& output) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = const_cast<char*>(words[index].c_str());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!output.empty())
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", printable(words[0]), std::strerror(error));

  running_child = child;
  struct sigaction passing{};
  passing.sa_sigaction = pass_on;
  passing.sa_flags = SA_SIGINFO;
  std::array<std::pair<int, struct sigaction>, 4> previous{{{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}, {SIGQUIT, {}}}};
  for (auto& [signal, action] : previous) sigaction(signal, &passing, &action);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  for (const auto& [signal, action] : previous) sigaction(signal, &action, nullptr);
  return status;
}

}  // namespace sickle::inspect
