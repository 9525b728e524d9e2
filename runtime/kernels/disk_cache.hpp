// The kernel cache on disk. It only ever saves time: any trouble with it counts as a miss.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <sycl/plugin.h>

namespace sycl::detail {

struct cached_code {
  sickle_code_format format;
  std::string bytes;
};

/// 128 bits, in hexadecimal.
std::string digest_of(std::string_view bytes);

/// An entry's bytes. One that is damaged, or was made for another key, gives nothing.
std::string pack_entry(std::string_view key, sickle_code_format format, std::string_view bytes);
std::optional<cached_code> unpack_entry(std::string_view key, std::string_view stored);

/// `key` holds everything that affects the code.
std::optional<cached_code> read_cached_code(std::string_view key);
void write_cached_code(std::string_view key, sickle_code_format format, std::string_view bytes);

}  // namespace sycl::detail
