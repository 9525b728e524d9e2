// The values of specialization constants, and the table in which kernels find them.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <sycl/specialization_id.hpp>

namespace sycl::detail {

class buffer_state;

/// `id` points to a specialization_id.
inline const void* key_of(const void* id) { return *static_cast<const void* const*>(id); }

class specialization_values {
 public:
  bool empty() const { return values_.empty(); }
  void set(const void* id, const void* value, std::size_t size);
  /// Null if the constant was not set.
  const void* find(const void* id) const;
  /// Takes those that it has no value for.
  void add(const specialization_values& other) { values_.insert(other.values_.begin(), other.values_.end()); }

  /// They start with a list of specialization_entry.
  std::string table_bytes() const;
  /// A buffer of those. Launches with the same values share it, so a device gets it once.
  std::shared_ptr<buffer_state> table() const;

  bool operator==(const specialization_values&) const = default;

 private:
  struct alignas(max_specialization_alignment) block {
    unsigned char bytes[max_specialization_alignment];
    bool operator==(const block&) const = default;
  };

  std::map<const void*, std::vector<block>> values_;  ///< By key.
};

}  // namespace sycl::detail
