// Runs other programs.
#pragma once

#include <string>
#include <vector>

namespace sickle::inspect {

/// The folder that holds bin, lib and share.
std::string installation();

/// Searches PATH, waits, and gives the wait status. With an `output`, that file gets the standard output.
/// A signal that would end this process goes to the child instead. Throws if it cannot be started.
int run(const std::vector<std::string>& words, const std::string& output = "");

}  // namespace sickle::inspect
