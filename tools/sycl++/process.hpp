// Runs clang, in the place of sycl++ or as its child.
#pragma once

#include <string>
#include <vector>

namespace sickle {

using arguments = std::vector<std::string>;

/// Throws if it cannot.
[[noreturn]] void become(arguments command);

struct outcome {
  int status;
  std::string output;
};

enum class errors { shown, dropped };

/// Collects the standard output.
outcome run(const arguments& command, errors handling);

}  // namespace sickle
