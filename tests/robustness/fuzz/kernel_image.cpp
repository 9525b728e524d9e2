// What reads an image's code before LLVM or a driver does: the checks of ELF and SPIR-V, and the bitcode splitter.
#include "common/elf.hpp"
#include "common/spirv.hpp"
#include "input.hpp"
#include "tools/sycl-lower/bitcode_files.hpp"

namespace {

template <typename Check>
bool passes(Check check, std::string_view code) {
  try {
    check(std::as_bytes(std::span{code}));
    return true;
  } catch (const sickle::plugin::failure& error) {
    require(error.status == SICKLE_INVALID_CODE);
    return false;
  }
}

}  // namespace

void try_input(std::string_view input) {
  if (passes(sickle::plugin::require_whole_elf, input)) {
    Elf64_Ehdr header{};
    std::memcpy(&header, input.data(), sizeof header);
    require(__uint128_t{header.e_shoff} + std::size_t{header.e_shnum} * header.e_shentsize <= input.size());
    require(__uint128_t{header.e_phoff} + std::size_t{header.e_phnum} * header.e_phentsize <= input.size());
  }
  require(!passes(sickle::plugin::check_spirv_header, input) || input.size() >= 20);

  const std::size_t first = sickle::first_file_size(input);
  require(first == input.size() || (first != 0 && input.substr(first).starts_with("BC\xC0\xDE")));
}
