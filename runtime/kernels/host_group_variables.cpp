// Group variables of kernels that the host compiler built. A thread runs one work-group at a time, so they are its own.
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <sycl/detail/group_variable.hpp>

namespace sycl::detail {
namespace {

struct alignas(max_group_variable_alignment) storage_unit {
  std::byte bytes[max_group_variable_alignment];
};

/// Variables that only their return addresses tell apart. The optimizer may give each work-item its own copy of a call,
/// so what the work-items agree on is the order in which they meet new ones.
struct variable_family {
  const void* key;
  int line;
  std::size_t size;

  auto operator<=>(const variable_family&) const = default;
};

struct group_variables {
  std::map<std::pair<variable_family, std::size_t>, std::vector<storage_unit>> storage;
  std::map<std::uint32_t, std::vector<std::pair<variable_family, const void*>>> calls_by_work_item;
};

}  // namespace

bool is_static(const void* object) {
  thread_local std::map<const void*, bool> known;
  const auto [answer, is_new] = known.try_emplace(object);
  if (Dl_info place; is_new) answer->second = dladdr(object, &place) != 0;
  return answer->second;
}

void* host_group_variable(const void* key, int line, std::size_t size) {
  if (current_work_item == nullptr) return nullptr;
  thread_local group_variables variables;
  auto& calls = variables.calls_by_work_item[current_work_item->linear_id];
  if (!std::exchange(current_work_item->has_group_variables, true)) calls.clear();

  const variable_family family{key, line, size};
  const std::pair call{family, key != nullptr ? key : __builtin_return_address(0)};
  const auto found = std::ranges::find(calls, call);
  const std::size_t rank = std::count_if(calls.begin(), found, [&](const auto& each) { return each.first == family; });
  if (found == calls.end()) calls.push_back(call);
  return variables.storage.try_emplace({family, rank}, size / sizeof(storage_unit) + 1).first->second.data();
}

}  // namespace sycl::detail
