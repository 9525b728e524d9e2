// sycl++: becomes clang, with our plugin, headers and library added to its command line.
#include "command_line.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>

namespace sickle {
namespace {

namespace fs = std::filesystem;
using arguments = std::vector<std::string>;

/// The install's own, else the one that Sickle was built with, else the one on PATH.
std::string find_clang(const std::string& name, const fs::path& root) {
  for (const fs::path& folder : {root / "libexec/sickle/llvm/bin", fs::path(SICKLE_LLVM_BIN_DIR)})
    if (std::error_code ignored; fs::exists(folder / name, ignored)) return folder / name;
  return name + "-22";
}

/// Clang would warn of those that the steps it runs do not need.
void add_quietly(arguments& command, const arguments& added) {
  command.emplace_back("--start-no-unused-arguments");
  command.insert(command.end(), added.begin(), added.end());
  command.emplace_back("--end-no-unused-arguments");
}

/// These come first, so that the user's flags win.
arguments compile_flags(const command_line& line, const fs::path& root) {
  arguments flags{"-fplugin=" + (root / "lib/libsickle-clang.so").string(), "-D__SYCL_SINGLE_SOURCE__=1",
                  "-DSYCL_LANGUAGE_VERSION=202012L", "-fuse-ld=lld"};
  if (!line.has_language_standard && !line.has_other_language) flags.emplace_back("-std=c++17");

  const auto tell_plugin = [&](const std::string& setting) { flags.push_back("-fplugin-arg-sickle-" + setting); };
  const arguments codes = line.targets.codes();
  for (const std::string& code : codes) tell_plugin("target=" + code);
  if (!codes.empty()) tell_plugin("lower=" + (root / "bin/sycl-lower").string());
  if (!line.has_contraction_rule) tell_plugin("contract=free");
  if (!line.cuda_path.empty()) tell_plugin("cuda_path=" + line.cuda_path);
  if (line.temporaries_folder) tell_plugin("temporaries=" + *line.temporaries_folder);
  return flags;
}

arguments library_folder_flags(const fs::path& root) {
  const std::string folder = (root / "lib").string();
  return {"-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder};
}

/// Under DPC++'s names, as there, SYCL waits for -fsycl, and its header and library are found regardless.
arguments clang_command(const fs::path& name, const arguments& given) {
  const bool is_named_for_c = name == "clang" || name == "icx";
  const bool is_named_as_dpcpp = is_named_for_c || name == "clang++" || name == "icpx";
  const command_line line(given, !is_named_as_dpcpp);
  const bool finds_sycl = line.is_sycl || is_named_as_dpcpp;

  const fs::path root = fs::canonical("/proc/self/exe").parent_path().parent_path();
  arguments command{find_clang(is_named_for_c && !line.is_sycl ? "clang" : "clang++", root)};
  // As -isystem, /usr/include would move ahead of the C++ library's wrappers for it.
  if (finds_sycl && root != "/usr") add_quietly(command, {"-isystem", (root / "include").string()});
  if (line.is_sycl) add_quietly(command, compile_flags(line, root));
  command.insert(command.end(), line.for_clang.begin(), line.for_clang.end());
  if (!line.links_runtime || !line.has_input) return command;
  if (finds_sycl) add_quietly(command, library_folder_flags(root));
  if (line.is_sycl) add_quietly(command, {"-lsycl"});
  return command;
}

[[noreturn]] void become(arguments command) {
  std::vector<char*> pointers;
  for (std::string& argument : command) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  throw std::runtime_error("cannot run " + command[0] + ": " + std::strerror(errno) + ". Compiling needs clang 22.");
}

}  // namespace
}  // namespace sickle

int main(int count, char** given) {
  using namespace sickle;
  try {
    become(clang_command(fs::path(given[0]).filename(), {given + 1, given + count}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sycl++: error: %s\n", error.what());
    return 1;
  }
}
