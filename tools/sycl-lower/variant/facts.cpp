// Reads, answers from and writes lists of facts.
#include "facts.hpp"

#include "../lowering.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace sickle::variant {

facts::facts(StringRef text) {
  for (const StringRef fact : split(text, ',')) {
    unsigned word = 0;
    bits known;
    StringRef rest = fact;
    if (rest.consumeInteger(16, word) || !rest.consume_front(":") || rest.consumeInteger(16, known.mask) ||
        !rest.consume_front(":") || rest.getAsInteger(16, known.value))
      fail("the fact \"" + fact + "\" is not WORD:MASK:VALUE in hexadecimal.");
    known_[word] = known;
  }
}

std::optional<uint64_t> facts::peek(unsigned word, uint64_t mask) const {
  const auto found = known_.find(word);
  if (found == known_.end() || (found->second.mask & mask) != mask) return std::nullopt;
  return found->second.value & mask;
}

std::optional<uint64_t> facts::take(unsigned word, uint64_t mask) {
  const std::optional<uint64_t> value = peek(word, mask);
  if (!value) return std::nullopt;
  taken_[word].mask |= mask;
  taken_[word].value |= *value;
  return value;
}

bool facts::holds(unsigned word, uint64_t mask, uint64_t value) {
  return peek(word, mask) == value && take(word, mask);
}

std::optional<std::vector<uint8_t>> facts::take_bytes(unsigned first, uint64_t offset, uint64_t size) {
  const auto mask = [](uint64_t at) { return uint64_t{0xff} << at % 8 * 8; };
  const auto places = seq(offset, offset + size);
  if (!all_of(places, [&](uint64_t at) { return peek(first + at / 8, mask(at)); })) return std::nullopt;
  std::vector<uint8_t> bytes;
  for (const uint64_t at : places) bytes.push_back(take(first + at / 8, mask(at)).value_or(0) >> at % 8 * 8);
  return bytes;
}

std::string facts::guard() const {
  std::vector<std::string> list;
  list.reserve(taken_.size());
  for (const auto& [word, taken] : taken_)
    list.push_back(utohexstr(word, true) + ":" + utohexstr(taken.mask, true) + ":" + utohexstr(taken.value, true));
  return join(list, ",");
}

std::optional<uint64_t> closure_offset(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  if (!load || !load->isSimple()) return std::nullopt;
  const Function& kernel = *load->getFunction();
  int64_t offset = 0;
  if (GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, kernel.getDataLayout()) != kernel.getArg(0) ||
      offset < 0 ||
      offset + kernel.getDataLayout().getTypeStoreSize(load->getType()) > kernel_properties::of(kernel).closure_size)
    return std::nullopt;
  return offset;
}

}  // namespace sickle::variant
