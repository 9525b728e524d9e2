// sycl++: becomes clang, with our plugin, headers and library added to its command line.
#include "command_line.hpp"
#include "dpcpp_flags.hpp"
#include "preprocessing.hpp"

#include <cstdio>
#include <filesystem>

namespace sickle {
namespace {

namespace fs = std::filesystem;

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
  // A kernel's `#pragma unroll` may fail in its copy for the host, which is only there for debuggers.
  flags.emplace_back("-Wno-error=pass-failed");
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
bool is_named_as_dpcpp(std::string_view name) { return is_among({"clang", "clang++", "icx", "icpx"}, name); }

arguments clang_command(std::string_view name, const command_line& line) {
  const bool finds_sycl = line.is_sycl || is_named_as_dpcpp(name);
  const fs::path root = fs::canonical("/proc/self/exe").parent_path().parent_path();
  arguments command{find_clang(is_among({"clang", "icx"}, name) && !line.is_sycl ? "clang" : "clang++", root)};
  // Each object holds its own kernels already, so the one that is to hold them all is empty.
  if (line.links_device_code_only)
    return {command[0], "-c", "-x", "c++", "/dev/null", "-o", line.output.empty() ? "a.out" : line.output};

  // As -isystem, /usr/include would move ahead of the C++ library's wrappers for it.
  if (finds_sycl && root != "/usr") add_quietly(command, {"-isystem", (root / "include").string()});
  if (is_among({"icx", "icpx"}, name) && !line.has_optimization_or_debug_level) add_quietly(command, {"-O2"});
  if (line.is_sycl) add_quietly(command, compile_flags(line, root));
  command.insert(command.end(), line.for_clang.begin(), line.for_clang.end());
  if (!line.links_runtime || !line.has_input) return command;
  if (finds_sycl) add_quietly(command, library_folder_flags(root));
  if (line.is_sycl) add_quietly(command, {"-lsycl"});
  return command;
}

int drive(const std::string& name, const arguments& given) {
  const command_line line(given, !is_named_as_dpcpp(name));
  for (const std::string& warning : line.warnings) std::fprintf(stderr, "sycl++: warning: %s\n", warning.c_str());
  const arguments command = clang_command(name, line);
  if (line.is_sycl && line.writes_preprocessed_source) return preprocess_both_ways(command, line.output);
  become(command);
}

}  // namespace
}  // namespace sickle

int main(int count, char** given) {
  using namespace sickle;
  try {
    return drive(fs::path(given[0]).filename(), {given + 1, given + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sycl++: error: %s\n", error.what());
    return 1;
  }
}
