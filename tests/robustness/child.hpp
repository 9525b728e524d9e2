// Runs code in a child process, so that it may crash, hang, exit or lose a device. The parent must not have used SYCL.
#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

/// The child is killed this many seconds after it starts, or last calls this.
inline void restart_watchdog() { alarm(60); }

struct child_result {
  int status;  ///< As a shell gives it: 128 and the signal's number for a child that was killed.
  std::string output;
};

/// The child exits as if `body` had been main. Both its streams are kept.
template <typename Body>
child_result run_in_child(Body body) {
  std::fflush(nullptr);
  std::FILE* const output = std::tmpfile();
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(output), STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    restart_watchdog();
    std::exit(body());
  }
  int status = -1;
  waitpid(child, &status, 0);
  child_result result{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ""};
  std::fseek(output, 0, SEEK_SET);
  for (int letter = 0; (letter = std::fgetc(output)) != EOF;) result.output += static_cast<char>(letter);
  std::fclose(output);
  if (WIFSIGNALED(status))
    result.output += WTERMSIG(status) == SIGALRM ? "it hung\n" : std::string{strsignal(WTERMSIG(status))} + "\n";
  return result;
}

/// A zeroed object that children can write for their parent.
template <typename T>
T& shared_with_children() {
  return *static_cast<T*>(mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}
