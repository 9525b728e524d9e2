// What is known of the launches that a variant is for, and which of that the variant comes to rely on.
#pragma once

#include <portable-ir/format.hpp>

#include <sycl/detail/launch_words.hpp>

#include <map>

namespace sickle::variant {

using sycl::detail::launch_words;

class facts {
 public:
  /// In the text form of <sycl/detail/launch_words.hpp>.
  explicit facts(llvm::StringRef text);

  /// The bits of `mask`, if all are known. Only take() and holds() make the variant rely on them.
  std::optional<uint64_t> peek(unsigned word, uint64_t mask = UINT64_MAX) const;
  std::optional<uint64_t> take(unsigned word, uint64_t mask = UINT64_MAX);
  bool holds(unsigned word, uint64_t mask, uint64_t value);
  /// Of the words from `first` on, taken as bytes.
  std::optional<std::vector<uint8_t>> take_bytes(unsigned first, uint64_t offset, uint64_t size);

  /// What each launch of the variant must be checked for.
  std::string guard() const;

 private:
  struct bits {
    uint64_t mask = 0, value = 0;
  };
  std::map<unsigned, bits> known_, taken_;
};

/// Where in the kernel's closure a plain load reads, if that is fixed.
std::optional<uint64_t> closure_offset(const llvm::Value& value);

}  // namespace sickle::variant
