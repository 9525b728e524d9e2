// Runs the rules, in a process that the plugin may crash or hang.
#pragma once

#include <cstdio>
#include <string>

namespace sickle::check {

/// The first character of each line that the examiner reports; a text follows. Each step begins, then has one outcome.
enum class report_kind : char {
  heading = 'h',
  begins = 'b',
  begins_essential = 'e',  ///< A step without which the later ones make no sense.
  kept = 'k',
  skipped = 's',
  broken = 'x',
  no_device = 'n',
};

inline constexpr const char* last_statement = "the process exits cleanly";

/// Runs the steps from `first_step` on. After a broken rule the plugin is not trusted, so the process ends there.
[[noreturn]] void examine(const std::string& path, std::size_t first_step, std::FILE* reports);

}  // namespace sickle::check
