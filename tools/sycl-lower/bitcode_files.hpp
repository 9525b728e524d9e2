// Finds the boundary between bitcode files that were written one after another.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace sickle {

/// All of the input, unless it is bitcode and another file follows.
inline std::size_t first_file_size(std::string_view input) {
  // A file is its magic number and then blocks, each of which starts with a word of ids and its length in words.
  constexpr std::string_view magic = "BC\xC0\xDE";
  constexpr std::size_t word = 4;
  for (std::size_t at = word; input.starts_with(magic) && at + 2 * word <= input.size();) {
    if (input.substr(at).starts_with(magic)) return at;
    std::uint32_t length = 0;
    std::memcpy(&length, input.data() + at + word, word);
    at += 2 * word + word * length;
  }
  return input.size();
}

}  // namespace sickle
