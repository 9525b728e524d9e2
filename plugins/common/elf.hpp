// Guards loaders that take an ELF file by its address alone, and would read past the end of a damaged one.
#pragma once

#include <elf.h>

#include <cstring>
#include <span>

#include "common/error.hpp"

namespace sickle::plugin {

/// Linkers put a table of headers last, so a file that was cut short has lost it.
inline void require_whole_elf(std::span<const std::byte> code) {
  Elf64_Ehdr header{};
  if (code.size() >= sizeof header) std::memcpy(&header, code.data(), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) fail(SICKLE_INVALID_CODE, "the code is not an ELF file");
  const auto holds = [&](uint64_t offset, uint64_t size) {
    return offset <= code.size() && size <= code.size() - offset;
  };
  if (!holds(header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize) ||
      !holds(header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize)) {
    fail(SICKLE_INVALID_CODE, "the code is an ELF file that is cut short, at ", code.size(), " bytes");
  }
}

}  // namespace sickle::plugin
