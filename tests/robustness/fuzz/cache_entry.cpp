// An entry gives back just what was stored, and only while it is undamaged and under its own key.
#include "input.hpp"
#include "runtime/kernels/disk_cache.hpp"

void try_input(std::string_view input) {
  using namespace sycl::detail;
  // The fuzzer can learn a digest from the comparison, so its bytes may be a true entry.
  if (const auto found = unpack_entry("key", input)) require(pack_entry("key", found->format, found->bytes) == input);

  const std::string_view key = take_field(input, '\0'), damage = take_field(input, '\0');
  const sickle_code_format format = key.size() % 8;
  const std::string stored = pack_entry(key, format, input);
  const std::optional<cached_code> read = unpack_entry(key, stored);
  require(read && read->format == format && read->bytes == input);
  require(damage == key || !unpack_entry(damage, stored));
  if (damage.empty()) return;

  const std::size_t place = static_cast<unsigned char>(damage.front()) * damage.size() % stored.size();
  std::string altered = stored;
  altered[place] ^= damage.back();
  require(!unpack_entry(key, altered) && !unpack_entry(key, stored.substr(0, place)) &&
          !unpack_entry(key, stored + damage.back()));
}
