// Any command line for sycl++ is sorted, or refused with a reason.
#include <algorithm>

#include "input.hpp"
#include "tools/sycl++/command_line.hpp"

void try_input(std::string_view input) {
  // The text is read as a response file would be. It may not name one, as that could be any file of the machine.
  std::vector<std::string> arguments = sickle::split_words(input);
  std::erase_if(arguments, [](const std::string& argument) { return argument.starts_with('@'); });
  try {
    const sickle::command_line line{arguments, input.size() % 2 == 0};
    for (const std::string& code : line.targets.codes()) require(code.find(':') != std::string::npos);
  } catch (const sickle::usage_error& error) {
    require(std::string_view{error.what()}.size() > 1);
  }
}
