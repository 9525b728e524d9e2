// Expands response files, and takes DPC++'s flags out of the command line.
#include "command_line.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>

namespace sickle {
namespace {

/// They tune how DPC++ packages or optimizes kernels, or ask for what Sickle always does. A last * stands for any text.
constexpr std::string_view harmless_flags[] = {
    "-fsycl-unnamed-lambda",
    "-fno-sycl-unnamed-lambda",
    "-fsycl-device-code-split*",
    "-fsycl-rdc",
    "-fno-sycl-rdc",
    "-fsycl-id-queries-fit-in-int",
    "-fno-sycl-id-queries-fit-in-int",
    "-fsycl-dead-args-optimization",
    "-fno-sycl-dead-args-optimization",
    "-fsycl-early-optimizations",
    "-fno-sycl-early-optimizations",
    "-fsycl-device-lib=*",
    "-fno-sycl-device-lib=*",
    "-fsycl-instrument-device-code",
    "-fno-sycl-instrument-device-code",
    "-fsycl-max-parallel-link-jobs=*",
    "-fsycl-fp32-prec-sqrt",
    "-foffload-fp32-prec-*",
    "-fsycl-default-sub-group-size=auto",
    "-flink-huge-device-code",
    "-fno-sycl-libspirv",
    "-fsycl-libspirv-path=*",
    "--offload-compress",
    "--rocm-path=*",
    "--rocm-device-lib-path=*",
    "--gcc-toolchain=",
    "-sycl-std=2020",
    "-sycl-std=2017",
    "-sycl-std=121",
    "-sycl-std=1.2.1",
    "-Wno-unknown-cuda-version",
    "-Wno-sycl-*",
};

constexpr std::string_view refused_flags[] = {"-fsycl*", "-fno-sycl*", "-sycl-std*", "-Xsycl*", "-fintelfpga"};

/// Clang's options whose value is the next argument, which we must not take for a flag.
constexpr std::string_view flags_with_values[] = {"-o",  "-x",  "-Xclang",  "-Xlinker", "-Xassembler", "-Xpreprocessor",
                                                  "-MF", "-MT", "-MQ",      "-mllvm",   "-I",          "-L",
                                                  "-D",  "-U",  "-isystem", "-include", "-target"};

bool is_among(std::span<const std::string_view> patterns, std::string_view flag) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? flag.starts_with(pattern.substr(0, pattern.size() - 1)) : flag == pattern;
  });
}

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
  std::filesystem::path output;
  bool keeps_temporaries_by_output = false;

  std::string_view language = "none";
  const auto note_language = [&](std::string_view name) {
    language = name;
    has_other_language = name.find("c++") == std::string::npos && name != "none";
  };
  const auto is_header = [&](std::string_view file) {
    return language == "none"
               ? file.ends_with(".h") || file.ends_with(".hpp") || file.ends_with(".hh") || file.ends_with(".hxx")
               : language.ends_with("-header");
  };

  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string_view flag = arguments[i];
    const auto value = [&]() -> const std::string& {
      if (i + 1 == arguments.size()) throw usage_error(arguments[i] + " needs a value after it.");
      return arguments[++i];
    };

    if (is_among(harmless_flags, flag)) continue;
    if (flag == "-fsycl" || flag == "-fno-sycl") {
      is_sycl = flag == "-fsycl";
    } else if (flag == "-nolibsycl") {
      links_runtime = false;
    } else if (consume(flag, "-fsycl-targets=")) {
      targets.add_targets(flag);
    } else if (consume(flag, "--offload-arch=") || consume(flag, "--cuda-gpu-arch=")) {
      targets.add_architectures(flag);
    } else if (flag == "-Xs" || flag == "-Xsycl-target-backend" || flag.starts_with("-Xsycl-target-backend=")) {
      targets.add_back_end_options(value());
    } else if (consume(flag, "--cuda-path=")) {
      cuda_path = flag;
    } else if (consume(flag, "-save-temps") || consume(flag, "--save-temps")) {
      temporaries_folder = "";
      keeps_temporaries_by_output = flag == "=obj";
    } else if (is_among(refused_flags, flag)) {
      throw usage_error("Sickle does not support " + arguments[i] +
                        ". docs/compiler.md lists the flags that it takes.");
    } else if (is_among(flags_with_values, flag)) {
      for_clang.insert(for_clang.end(), {std::string(flag), value()});
      if (flag == "-o") output = arguments[i];
      if (flag == "-x") note_language(arguments[i]);
    } else {
      for_clang.push_back(arguments[i]);
      has_input |= ((flag == "-" || !flag.starts_with('-')) && !is_header(flag)) || flag.starts_with("-l") ||
                   flag.starts_with("-Wl,");
      has_language_standard |= flag.starts_with("-std=") || flag.starts_with("--std");
      has_contraction_rule |= flag.starts_with("-ffp-contract=") || flag.starts_with("-ffp-model=");
      if (consume(flag, "-x")) note_language(flag);
    }
  }
  if (keeps_temporaries_by_output) temporaries_folder = output.parent_path();
}

}  // namespace sickle
