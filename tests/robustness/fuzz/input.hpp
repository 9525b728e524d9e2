// What the fuzzers share.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

/// Each fuzzer defines this.
void try_input(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Takes off the front of `input`, up to the first `separator`, and that too.
inline std::string_view take_field(std::string_view& input, char separator) {
  const std::string_view field = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(field.size() + 1, input.size()));
  return field;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a fuzzer is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
