// Runs sycl-lower as a child process, so that LLVM never enters the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <sycl/plugin.h>

namespace sycl::detail {

std::string lowering_tool_path();
/// Changes whenever the tool does. Empty if it is absent.
const std::string& lowering_tool_identity();
/// Whether the tool is there, and makes this format with no help from a vendor's toolkit.
bool can_lower_to(sickle_code_format format);

/// All that decides what lower() makes of an input.
std::string lowering_recipe(const sickle_code_target& target);

/// `flags` are further ones of the tool's. Throws errc::build, with the tool's messages.
std::string lower(std::string_view portable_ir, const sickle_code_target& target, std::vector<std::string> flags = {});

}  // namespace sycl::detail
