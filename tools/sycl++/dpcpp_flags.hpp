// What becomes of the flags that DPC++ has and clang has not.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace sickle {

/// A last * in a pattern stands for any text.
using patterns = std::initializer_list<std::string_view>;
bool is_among(patterns known, std::string_view flag);

/// Whether it only tunes how DPC++ packages or optimizes code, or asks for what Sickle always does.
bool is_harmless(std::string_view flag);

/// The same for a flag of a device's own compiler.
bool is_harmless_for_back_end(std::string_view flag);

/// Throws usage_error unless they are harmless, as host and device code come from one parse. `carrier` passed them.
void check_device_only_flags(std::string_view carrier, const std::vector<std::string>& flags);

/// Clang's spelling of a flag of icpx, or else the argument itself. Throws usage_error for what Sickle lacks.
std::string in_clangs_words(const std::string& argument);

}  // namespace sickle
