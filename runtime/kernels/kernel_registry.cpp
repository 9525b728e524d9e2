#include "runtime/kernels/kernel_registry.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <unordered_map>

#include <boost/container/small_vector.hpp>

#include <sycl/device.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/kernel_loader.hpp"
#include "runtime/kernels/specialization.hpp"

// Kernels register one by one, under any compiler. An image's arrival tells that they can run on more than the host.
void sickle_register_image(const sickle_image* /*image*/) { sycl::detail::note_device_compiler(); }
void sickle_unregister_image(const sickle_image* /*image*/) {}

namespace sycl {
namespace detail {
namespace {

struct listed_kernel {
  kernel_identity identity;
  const void* file;
  bool takes_handler;
  boost::container::small_vector<kernel_record*, 1> records;
};

struct kernel_table {
  std::mutex mutex;
  std::deque<listed_kernel> kernels;
  std::unordered_map<const void*, listed_kernel*> by_name;
  std::unordered_map<const kernel_record*, const kernel_identity*> by_record;
  std::unordered_multimap<const void*, const void*> keys_by_file;

  static kernel_table& get() {
    static auto* const instance = new kernel_table;
    return *instance;
  }
};

/// Both compilers end a signature in "Name = the type]".
std::string name_in(std::string_view signature) {
  constexpr std::string_view marker = "Name = ";
  const std::size_t found = signature.find(marker);
  if (found != std::string_view::npos) signature.remove_prefix(found + marker.size());
  if (signature.ends_with(']')) signature.remove_suffix(1);
  return std::string{signature};
}

}  // namespace

kernel_registration::kernel_registration(kernel_record& record, const void* name, const char* signature,
                                         const void* file, bool takes_handler)
    : record_(&record) {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  listed_kernel*& listed = table.by_name[name];
  // With no record left, the address belonged to a library that is gone.
  if (listed == nullptr || listed->records.empty()) {
    const char* const described = record.image != nullptr ? description_of(record).name : signature;
    listed = &table.kernels.emplace_back(listed_kernel{{table.kernels.size(), name_in(described)}, file, false, {}});
  }
  listed->takes_handler |= takes_handler;
  listed->records.push_back(&record);
  table.by_record[&record] = identity_ = &listed->identity;
}

kernel_registration::~kernel_registration() {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  auto& records = table.kernels[identity_->number].records;
  records.erase(std::ranges::find(records, record_));
  table.by_record.erase(record_);
}

specialization_use::specialization_use(const void* id, const void* file) {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  table.keys_by_file.emplace(file, key_of(id));
}

const kernel_identity* find_kernel(const void* name) noexcept {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  const auto found = table.by_name.find(name);
  return found == table.by_name.end() || found->second->records.empty() ? nullptr : &found->second->identity;
}

kernel_id kernel_named(const void* name, const char* signature) {
  const kernel_identity* const found = find_kernel(name);
  if (found == nullptr) fail(errc::invalid, "no kernel of this program has the name {}", name_in(signature));
  return state_access::make<kernel_id>(found);
}

const kernel_identity& add_foreign_kernel(const std::string& name, backend owner) {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  return table.kernels.emplace_back(listed_kernel{{table.kernels.size(), name, owner}, nullptr, false, {}}).identity;
}

std::vector<const kernel_identity*> all_kernels() {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  std::vector<const kernel_identity*> loaded;
  for (const listed_kernel& listed : table.kernels)
    if (!listed.records.empty()) loaded.push_back(&listed.identity);
  return loaded;
}

std::vector<kernel_record*> records_of(const kernel_identity& kernel) {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  const auto& records = table.kernels[kernel.number].records;
  return {records.begin(), records.end()};
}

const kernel_identity* identity_of(const kernel_record& record) {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  const auto found = table.by_record.find(&record);
  return found == table.by_record.end() ? nullptr : found->second;
}

bool may_read(const kernel_identity& kernel, const void* id) {
  kernel_table& table = kernel_table::get();
  const std::scoped_lock lock{table.mutex};
  const listed_kernel& listed = table.kernels[kernel.number];
  const auto [first, last] = table.keys_by_file.equal_range(listed.file);
  return listed.takes_handler &&
         std::any_of(first, last, [&](const auto& use) { return id == nullptr || use.second == key_of(id); });
}

bool runs_on(const kernel_identity* kernel, const device& target) noexcept {
  if (kernel->foreign_to) return kernel->foreign_to == target.get_backend();
  const std::vector<kernel_record*> records = records_of(*kernel);
  return !records.empty() && std::ranges::all_of(records, [&](const kernel_record* record) {
    return is_compatible(*record, *state_access::of(target));
  });
}

}  // namespace detail

const char* kernel_id::get_name() const noexcept { return state_->name.c_str(); }

std::vector<kernel_id> get_kernel_ids() { return detail::handles_of<kernel_id>(detail::all_kernels()); }

bool is_compatible(const std::vector<kernel_id>& kernels, const device& target) {
  return std::ranges::all_of(kernels,
                             [&](const kernel_id& id) { return runs_on(detail::state_access::of(id), target); });
}

}  // namespace sycl
