// Expands response files, and takes DPC++'s flags out of the command line.
#include "command_line.hpp"

#include "dpcpp_flags.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace sickle {
namespace {

/// Clang's options whose value is the next argument, which we must not take for a flag.
constexpr patterns flags_with_values = {
    "-o",       "-x",      "-Xclang",    "-Xlinker",  "-Xassembler", "-Xpreprocessor",
    "-MF",      "-MT",     "-MQ",        "-mllvm",    "-I",          "-L",
    "-D",       "-U",      "-isystem",   "-include",  "-target",     "-include-pch",
    "-imacros", "-iquote", "-idirafter", "-isysroot", "--sysroot",   "-Xarch_host"};

void expand_response_files(const std::vector<std::string>& arguments, int depth, std::vector<std::string>& expanded) {
  for (const std::string& argument : arguments) {
    std::ifstream file;
    if (argument.starts_with('@') && std::filesystem::is_regular_file(argument.substr(1)))
      file.open(argument.substr(1));
    if (!file.is_open()) {
      expanded.push_back(argument);
      continue;
    }
    if (depth == 32) throw usage_error("the response file " + argument.substr(1) + " includes itself.");
    expand_response_files(split_words(std::string(std::istreambuf_iterator<char>(file), {})), depth + 1, expanded);
  }
}

}  // namespace

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter))) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) words.emplace_back();
    is_in_word = true;
    if (letter == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : 0;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

command_line::command_line(const std::vector<std::string>& given, bool is_sycl_implied) : is_sycl(is_sycl_implied) {
  std::vector<std::string> arguments;
  expand_response_files(given, 0, arguments);
  bool keeps_temporaries_by_output = false;
  bool has_plain_preprocessor_output = true;

  std::string language = "none";
  const auto note_language = [&](std::string_view name) {
    language = name;
    has_other_language = name.find("c++") == std::string::npos && name != "none";
  };
  const auto is_header = [&](std::string_view file) {
    return language == "none"
               ? file.ends_with(".h") || file.ends_with(".hpp") || file.ends_with(".hh") || file.ends_with(".hxx")
               : language.ends_with("-header");
  };
  const auto is_preprocessed = [&](std::string_view file) {
    return !file.starts_with('-') && (language == "none" ? file.ends_with(".ii") : language == "c++-cpp-output");
  };

  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string_view flag = arguments[i];
    const auto value = [&]() -> const std::string& {
      if (i + 1 == arguments.size()) throw usage_error(arguments[i] + " needs a value after it.");
      return arguments[++i];
    };

    if (is_harmless(flag)) continue;
    if (flag == "-fsycl" || flag == "-fno-sycl") {
      is_sycl = flag == "-fsycl";
    } else if (flag == "-nolibsycl") {
      links_runtime = false;
    } else if (flag == "-fsycl-link") {
      links_device_code_only = true;
    } else if (consume(flag, "-fsycl-targets=")) {
      targets.add_targets(flag);
    } else if (consume(flag, "--offload-arch=") || consume(flag, "--cuda-gpu-arch=")) {
      targets.add_architectures(flag);
    } else if (is_among({"-Xs", "-Xsycl-target-backend", "-Xsycl-target-backend=*", "-Xsycl-target-linker",
                         "-Xsycl-target-linker=*"},
                        flag)) {
      targets.add_back_end_options(value());
    } else if (flag.starts_with("-Xs-")) {
      targets.add_back_end_options(arguments[i].substr(3));
    } else if (is_among({"-Xsycl-target-frontend", "-Xsycl-target-frontend=*", "-Xarch_device"}, flag)) {
      check_device_only_flags(flag, split_words(value()));
    } else if (flag == "-Xcuda-ptxas") {
      value();
    } else if (consume(flag, "--cuda-path=")) {
      cuda_path = flag;
    } else if (consume(flag, "--gcc-toolchain=")) {
      add_toolchain(std::string(flag));
    } else if (consume(flag, "-save-temps") || consume(flag, "--save-temps")) {
      temporaries_folder = "";
      keeps_temporaries_by_output = flag == "=obj";
    } else if (is_among(flags_with_values, flag)) {
      for_clang.insert(for_clang.end(), {std::string(flag), value()});
      if (flag == "-o") output = arguments[i];
      if (flag == "-x") note_language(arguments[i]);
    } else if (is_preprocessed(flag)) {
      // Clang expands no macro in what it knows to be preprocessed, and kernel attributes are read through macros.
      for_clang.insert(for_clang.end(), {"-xc++", arguments[i], "-x" + language, "-Wno-unused-command-line-argument"});
      has_input = true;
    } else {
      flag = for_clang.emplace_back(in_clangs_words(flag == "-fp-model" ? "-fp-model=" + value() : arguments[i]));
      has_input |= ((flag == "-" || !flag.starts_with('-')) && !is_header(flag)) || is_among({"-l*", "-Wl,*"}, flag);
      has_language_standard |= is_among({"-std=*", "--std*"}, flag);
      has_contraction_rule |= is_among({"-ffp-contract=*", "-ffp-model=*"}, flag);
      has_optimization_or_debug_level |= is_among({"-O*", "-g", "-g1", "-g2", "-g3", "-ggdb*"}, flag);
      links_runtime &= flag != "-r";
      writes_preprocessed_source |= flag == "-E";
      has_plain_preprocessor_output &= !is_among({"-", "-###", "-M", "-MM", "-dM", "-dD", "-frewrite-includes"}, flag);
      if (consume(flag, "-x")) note_language(flag);
    }
  }
  writes_preprocessed_source &= has_plain_preprocessor_output;
  if (keeps_temporaries_by_output) temporaries_folder = std::filesystem::path(output).parent_path();
}

/// Makefiles often name their author's folder, or none. Clang would then find no standard header.
void command_line::add_toolchain(const std::string& folder) {
  if (std::error_code ignored; std::filesystem::exists(folder, ignored)) {
    for_clang.push_back("--gcc-toolchain=" + folder);
  } else if (!folder.empty()) {
    warnings.push_back("--gcc-toolchain: there is no folder " + folder + ", so the system's GCC is used.");
  }
}

}  // namespace sickle
