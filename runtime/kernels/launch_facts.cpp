#include "runtime/kernels/launch_facts.hpp"

#include <bit>
#include <cstring>
#include <sstream>

#include "runtime/diagnostics/text.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t word_size = sizeof(std::uint64_t);
/// Of a pointer only these are kept, which tell its alignment: the rest change from run to run.
constexpr std::uint64_t low_address_bits = 15;
/// In bytes. The facts have to fit on a command line.
constexpr std::size_t largest_table = 16 << 10;
constexpr std::uint64_t most_merged = 16;
/// Twice what a compute unit runs at once.
constexpr std::uint64_t work_items_per_compute_unit = 4096;

std::uint64_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t word = 0;
  if (offset + word_size <= bytes.size()) {
    std::memcpy(&word, bytes.data() + offset, word_size);
  } else if (offset < bytes.size()) {
    std::memcpy(&word, bytes.data() + offset, bytes.size() - offset);
  }
  return word;
}

}  // namespace

std::uintptr_t launch_view::pointer_at(std::size_t offset) const { return word_at(closure, offset); }

bool launch_view::is_exclusive(std::size_t offset) const {
  const std::uintptr_t address = pointer_at(offset);
  const auto buffer = std::ranges::find_if(buffers, [&](const address_range& each) { return each.holds(address); });
  const std::optional<address_range> object = buffer != buffers.end() ? *buffer : find_allocation(address);
  return object && std::ranges::none_of(pointer_offsets, [&](std::uint32_t other) {
           return other != offset && object->holds(pointer_at(other));
         });
}

std::uint64_t launch_view::word(unsigned index, std::uint64_t mask) const {
  const launch_words words(closure.size());
  if (index >= words.table) return word_at(table, (index - words.table) * word_size);
  if (index == words.local_memory) return local_memory_size;
  if (index >= words.exclusive) {
    std::uint64_t bits = 0;
    for (; mask != 0; mask &= mask - 1) {
      const std::size_t bit = std::countr_zero(mask);
      if (is_exclusive((std::size_t{index - words.exclusive} * 64 + bit) * word_size)) bits |= std::uint64_t{1} << bit;
    }
    return bits;
  }
  if (index >= launch_words::closure) return word_at(closure, (index - launch_words::closure) * word_size);
  if (index < launch_words::group_count) return geometry.local_size[index - launch_words::local_size];
  if (index < launch_words::merging) return geometry.group_count[index - launch_words::group_count];
  if (index == launch_words::merging) return merging;
  if (index == launch_words::table_size || table.empty()) return table.size();
  const auto found = std::ranges::find(pointer_offsets, reinterpret_cast<std::uintptr_t>(table_address),
                                       [&](std::uint32_t offset) { return pointer_at(offset); });
  return found == pointer_offsets.end() ? 0 : launch_words::closure + *found / word_size;
}

std::uint64_t merging_word(const launch_geometry& geometry, launch_kind kind, std::uint64_t compute_units) {
  std::uint64_t items = 1, word = kind == launch_kind::range ? 1 : 0;
  for (int axis = 0; axis < 3; ++axis) items *= geometry.group_count[axis] * geometry.local_size[axis];
  const std::uint64_t groups = geometry.group_count[0];
  for (std::uint64_t factor = 2; factor <= most_merged; factor *= 2) {
    // A group that stands for fewer is slow, so few should.
    const bool divides_well = groups % factor == 0 || groups >= 8 * factor;
    if (compute_units == 0 || (divides_well && items >= factor * compute_units * work_items_per_compute_unit))
      word |= std::uint64_t{1} << factor;
  }
  return word;
}

launch_facts::launch_facts(const launch_view& launch) {
  const launch_words words(launch.closure.size());
  const std::size_t table_size = launch.table.size() <= largest_table ? launch.table.size() : 0;
  std::vector<std::uint64_t> masks(words.table + (table_size + word_size - 1) / word_size, UINT64_MAX);
  std::fill(masks.begin() + words.exclusive, masks.begin() + words.local_memory, 0);
  for (const std::uint32_t offset : launch.pointer_offsets) {
    const std::size_t word = offset / word_size;
    if (offset % word_size != 0) {
      masks[launch_words::closure + word] = masks[launch_words::closure + word + 1] = 0;
      continue;
    }
    if (word_at(launch.closure, offset) != 0) masks[launch_words::closure + word] = low_address_bits;
    masks[words.exclusive + word / 64] |= std::uint64_t{1} << word % 64;
  }
  // These are filled in only when the launch is issued.
  if (launch.geometry.has_plan)
    for (const std::size_t offset : {offsetof(launch_plan, scratch), offsetof(launch_plan, chunk)})
      masks[launch_words::closure + offset / word_size] = 0;

  for (unsigned word = 0; word < masks.size(); ++word)
    if (masks[word] != 0) facts_.push_back({word, masks[word], launch.word(word, masks[word]) & masks[word]});
}

std::optional<launch_facts> launch_facts::from_text(std::string_view list) {
  launch_facts read;
  std::istringstream stream{std::string{list}};
  stream.imbue(std::locale::classic());
  fact next{};
  for (char mark = 0; stream >> std::hex >> next.word >> mark >> next.mask >> mark >> next.value; stream >> mark)
    read.facts_.push_back(next);
  return read.to_text() == list ? std::optional{std::move(read)} : std::nullopt;
}

std::string launch_facts::to_text() const {
  std::vector<std::string> parts;
  for (const fact& each : facts_)
    if (each.mask != 0) parts.push_back(text("{:x}:{:x}:{:x}", each.word, each.mask, each.value));
  return joined(parts, ",");
}

launch_facts::fact launch_facts::find(unsigned word) const {
  const auto found = std::ranges::lower_bound(facts_, word, {}, &fact::word);
  return found != facts_.end() && found->word == word ? *found : fact{word, 0, 0};
}

bool launch_facts::hold_for(const launch_view& launch) const {
  return std::ranges::all_of(
      facts_, [&](const fact& each) { return (launch.word(each.word, each.mask) & each.mask) == each.value; });
}

bool launch_facts::follow_from(const launch_facts& others) const {
  return std::ranges::all_of(facts_, [&](const fact& each) {
    const fact other = others.find(each.word);
    return (each.mask & ~other.mask) == 0 && (other.value & each.mask) == each.value;
  });
}

void launch_facts::include(const launch_view& launch) {
  const launch_words words(launch.closure.size());
  for (fact& each : facts_) {
    std::uint64_t changed = (launch.word(each.word, each.mask) ^ each.value) & each.mask;
    // A captured number that has changed will go on to change its other bits. Its sign may yet stay.
    if (each.word >= launch_words::closure && each.word < words.exclusive)
      for (const std::uint64_t number : {std::uint64_t{INT32_MAX}, std::uint64_t{INT32_MAX} << 32})
        if ((changed & number) != 0) changed |= number;
    each.forget(changed);
  }
}

void launch_facts::include(const launch_facts& others) {
  for (fact& each : facts_) {
    const fact other = others.find(each.word);
    each.forget((other.value ^ each.value) & other.mask);
  }
}

}  // namespace sycl::detail
