#include "runtime/kernels/lowering.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cstring>

#include "runtime/devices/plugin.hpp"
#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/file.hpp"

namespace sycl::detail {
namespace {

const char* format_name(sickle_code_format format) {
  switch (format) {
    case SICKLE_CODE_PORTABLE_IR: return "portable-ir";
    case SICKLE_CODE_X86_64: return "x86-64";
    case SICKLE_CODE_PTX: return "ptx";
    case SICKLE_CODE_AMDGPU: return "amdgpu";
    case SICKLE_CODE_SPIRV: return "spirv";
    default: return nullptr;
  }
}

/// Numbered above the standard streams, which the program may have closed.
int make_memory_file() {
  const file made{memfd_create("sycl-lower", MFD_CLOEXEC)};
  const int descriptor = made.is_open() ? fcntl(made.descriptor(), F_DUPFD_CLOEXEC, 3) : -1;
  if (descriptor < 0) fail(errc::build, "cannot make a file for sycl-lower: {}", std::strerror(errno));
  return descriptor;
}

/// Returns the wait status, or nothing if the program's own handling of SIGCHLD took it.
std::optional<int> run(std::vector<std::string> words, const std::array<const file*, 3>& streams) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, streams[number]->descriptor(), number);
  // The program's LD_PRELOAD and LD_LIBRARY_PATH are not meant for the tool.
  std::array<char*, 1> no_environment{};
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), no_environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(errc::build, "cannot run {}: {}", words[0], std::strerror(error));

  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? std::optional{status} : std::nullopt;
}

}  // namespace

std::string lowering_tool_path() {
  const std::string& folder = library_folder();
  return folder.substr(0, folder.rfind('/')) + "/bin/sycl-lower";
}

const std::string& lowering_tool_identity() {
  static const auto* const identity = [] {
    struct stat tool{};
    if (stat(lowering_tool_path().c_str(), &tool) != 0) return new std::string;
    return new std::string{
        text("{} {} {}.{}", SICKLE_VERSION, tool.st_size, tool.st_mtim.tv_sec, tool.st_mtim.tv_nsec)};
  }();
  return *identity;
}

bool can_lower_to(sickle_code_format format) {
  return format_name(format) != nullptr && !lowering_tool_identity().empty();
}

std::string lowering_recipe(const sickle_code_target& target) {
  return text("{} {} {}", lowering_tool_identity(), target.architecture, target.options);
}

std::string lower(std::string_view portable_ir, const sickle_code_target& target, std::vector<std::string> flags) {
  // Files in memory, not pipes: nothing can fill up and block, and no SIGPIPE can reach the program.
  const file input{make_memory_file()}, output{make_memory_file()}, messages{make_memory_file()};
  if (!input.write_all(portable_ir)) fail(errc::build, "cannot pass kernels to sycl-lower: {}", std::strerror(errno));

  flags.insert(flags.begin(),
               {lowering_tool_path(), text("--format={}", format_name(target.format)),
                text("--arch={}", target.architecture), text("--options={}", target.options), "-o", "-", "-"});
  const std::optional<int> status = run(std::move(flags), {&input, &output, &messages});
  std::string code = output.read_all().value_or("");
  if (status.value_or(0) == 0 && !code.empty()) return code;  // The tool writes its output only when it succeeds.

  const std::string ending = status && WIFSIGNALED(*status) ? text(" ({})", strsignal(WTERMSIG(*status))) : "";
  fail(errc::build, "sycl-lower failed for {} {}{}: {}", format_name(target.format), target.architecture, ending,
       messages.read_all().value_or(""));
}

}  // namespace sycl::detail
