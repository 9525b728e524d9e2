#include "runtime/kernels/specialization.hpp"

#include <mutex>
#include <string>
#include <unordered_map>

#include "runtime/memory/buffer_state.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t kept_table_limit = 256;

std::shared_ptr<buffer_state> buffer_holding(const std::string& bytes) {
  static auto* const mutex = new std::mutex;
  static auto* const kept = new std::unordered_map<std::string, std::shared_ptr<buffer_state>>;
  const std::scoped_lock lock{*mutex};
  if (const auto found = kept->find(bytes); found != kept->end()) return found->second;
  if (kept->size() == kept_table_limit) kept->clear();

  const buffer_shape shape{{bytes.size(), 1, 1}, 1, max_specialization_alignment};
  auto made = std::make_shared<buffer_state>(shape, host_data{}, nullptr, property_list{});
  bytes.copy(static_cast<char*>(made->initial_contents()), bytes.size());
  return (*kept)[bytes] = std::move(made);
}

}  // namespace

void specialization_values::set(const void* id, const void* value, std::size_t size) {
  std::vector<block>& stored = values_[key_of(id)];
  stored.resize((size + sizeof(block) - 1) / sizeof(block));
  std::memcpy(stored.data(), value, size);
}

const void* specialization_values::find(const void* id) const {
  const auto found = values_.find(key_of(id));
  return found == values_.end() ? nullptr : found->second.data();
}

std::string specialization_values::table_bytes() const {
  const std::size_t list_size = (values_.size() + 1) * sizeof(specialization_entry);
  std::string bytes((list_size + sizeof(block) - 1) / sizeof(block) * sizeof(block), '\0');
  std::size_t position = 0;
  for (const auto& [key, value] : values_) {
    const specialization_entry entry{key, bytes.size()};
    std::memcpy(&bytes[position], &entry, sizeof entry);
    position += sizeof entry;
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(block));
  }
  return bytes;
}

std::shared_ptr<buffer_state> specialization_values::table() const { return buffer_holding(table_bytes()); }

}  // namespace sycl::detail
