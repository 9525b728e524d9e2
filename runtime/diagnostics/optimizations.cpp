#include "runtime/diagnostics/optimizations.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {

optimization_set parse_optimizations(std::string_view setting) {
  const std::vector<std::string> names{"replay", "staging", "pool", "placement", "specialization"};
  optimization_set enabled = ~optimization_set{};
  for (const std::string& term : split_folded(setting, ',')) {
    if (term == "all" || term == "none") {
      enabled = term == "all" ? ~optimization_set{} : optimization_set{};
    } else if (!term.empty()) {
      const bool turns_off = term.front() == '-';
      const std::string name = term.substr(turns_off ? 1 : 0);
      const auto found = std::ranges::find(names, name);
      if (found == names.end())
        fail(errc::invalid, R"(SYCL_OPTIMIZATIONS="{}": there is no optimization "{}". Choices: all, none, {}.)",
             setting, name, joined(names, ", "));
      enabled[found - names.begin()] = !turns_off;
    }
  }
  return enabled;
}

bool is_enabled(optimization which) {
  static const optimization_set enabled = [] {
    const char* const setting = std::getenv("SYCL_OPTIMIZATIONS");
    return parse_optimizations(setting == nullptr ? "" : setting);
  }();
  return enabled[static_cast<std::size_t>(which)];
}

}  // namespace sycl::detail
