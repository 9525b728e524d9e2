// Sorts a command line written for DPC++ into what is ours and what is clang's.
#pragma once

#include "targets.hpp"

#include <optional>

namespace sickle {

struct command_line {
  std::vector<std::string> for_clang;
  std::vector<std::string> warnings;
  target_set targets;
  std::string output;
  std::string cuda_path;
  std::optional<std::string> temporaries_folder;
  bool is_sycl;
  bool links_runtime = true;
  bool links_device_code_only = false;
  bool writes_preprocessed_source = false;  ///< Of files that can be read twice, and nothing else.
  bool has_input = false;                   ///< That may end up in a link.
  bool has_language_standard = false;
  bool has_contraction_rule = false;
  bool has_optimization_or_debug_level = false;
  bool has_other_language = false;

  /// Throws usage_error.
  command_line(const std::vector<std::string>& arguments, bool is_sycl_implied);

 private:
  void add_toolchain(const std::string& folder);
};

/// Takes the prefix off, if it is there.
bool consume(std::string_view& text, std::string_view prefix);

/// Splits at white space, minding quotes and backslashes, as response files ask.
std::vector<std::string> split_words(std::string_view text);

}  // namespace sickle
