// Files and child processes for the tests of the tools.
#include "workshop.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iterator>

namespace fs = std::filesystem;

workshop::workshop() : previous_folder_(fs::current_path()) {
  std::string name = (fs::temp_directory_path() / "sickle café, XXXXXX").string();
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), name);
  folder_ = name;
  fs::current_path(folder_);
  setenv("SYCL_DEVICE_FILTER", "host", 1);
}

workshop::~workshop() {
  fs::current_path(previous_folder_);
  fs::remove_all(folder_);
}

void workshop::write(const std::string& file, const std::string& text) { std::ofstream(file) << text; }

std::string workshop::read(const std::string& file) {
  std::ifstream stream(file);
  EXPECT_TRUE(stream) << file << " is not there";
  return {std::istreambuf_iterator<char>(stream), {}};
}

void workshop::write_source(const std::string& file, const std::string& text) {
  write(file, "#include <sycl/sycl.hpp>\n#include <cstdio>\n#line 1\n" + text + "\n");
}

std::string workshop::program(const std::string& statements) {
  return "int main() { sycl::queue q; int* p = sycl::malloc_shared<int>(64, q); q.fill(p, 0, 64).wait(); " +
         statements + "\nq.wait(); std::printf(\"%d\", p[0]); sycl::free(p, q); }";
}

outcome workshop::run(const command& words) {
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "output", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("output")};
}

std::string workshop::output_of(const command& words) {
  const outcome result = run(words);
  EXPECT_EQ(result.status, 0) << testing::PrintToString(words) << "\n" << result.output;
  return result.output;
}

outcome workshop::try_sycl(command flags) {
  flags.insert(flags.begin(), tool("sycl++"));
  return run(flags);
}

std::string workshop::sycl(command flags) {
  flags.insert(flags.begin(), tool("sycl++"));
  return output_of(flags);
}

bool workshop::can_lower_to(const std::string& format) {
  return run({tool("sycl-lower"), "--format=" + format}).output.find("was absent") == std::string::npos;
}
