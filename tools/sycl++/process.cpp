// exec and fork.
#include "process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>
#include <system_error>

namespace sickle {

void become(arguments command) {
  std::vector<char*> pointers;
  for (std::string& argument : command) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  throw std::runtime_error("cannot run " + command[0] + ": " + std::strerror(errno) + ". Compiling needs clang 22.");
}

outcome run(const arguments& command, errors handling) {
  int ends[2];
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    if (handling == errors::dropped) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    become(command);
  }
  close(ends[1]);

  std::string output;
  char piece[1 << 16];
  for (ssize_t size = 0; (size = read(ends[0], piece, sizeof piece)) > 0;) output.append(piece, size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 1, std::move(output)};
}

}  // namespace sickle
