// Sorts a command line written for DPC++ into what is ours and what is clang's.
#pragma once

#include "targets.hpp"

#include <optional>

namespace sickle {

struct command_line {
  std::vector<std::string> for_clang;
  target_set targets;
  std::string cuda_path;
  std::optional<std::string> temporaries_folder;
  bool is_sycl;
  bool links_runtime = true;
  bool has_input = false;  ///< That may end up in a link.
  bool has_language_standard = false;
  bool has_contraction_rule = false;
  bool has_other_language = false;

  /// Throws usage_error.
  command_line(const std::vector<std::string>& arguments, bool is_sycl_implied);
};

/// Takes the prefix off, if it is there.
bool consume(std::string_view& text, std::string_view prefix);

/// Splits at white space, minding quotes and backslashes, as response files ask.
std::vector<std::string> split_words(std::string_view text);

}  // namespace sickle
