#include "runtime/kernels/wide_groups.hpp"

#include <sycl/detail/launch_words.hpp>

#include "runtime/diagnostics/text.hpp"
#include "runtime/kernels/external_functions.hpp"
#include "runtime/kernels/kernel_loader.hpp"
#include "runtime/kernels/lowering.hpp"
#include "runtime/kernels/module_builder.hpp"
#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {

const loaded_kernel* wide_groups::fit(const loaded_kernel& generic, const kernel_record& record,
                                      const launch_request& request) {
  const group_size size = std::to_array(request.local);
  if (record.image == nullptr || generic.limits.required_local_size[0] != 0 ||
      !std::ranges::equal(size, generic.limits.max_local_size, std::less_equal{}) ||
      size[0] * size[1] * size[2] > device_.info().max_group_size)
    return nullptr;

  const std::scoped_lock lock{mutex_};
  const std::pair key{&generic, size};
  auto found = built_.find(key);
  if (found == built_.end()) found = built_.emplace(key, build(generic, record, size)).first;
  return found->second;
}

/// A variant that knows only its local size, which bounds its registers.
const loaded_kernel* wide_groups::build(const loaded_kernel& generic, const kernel_record& record,
                                        const group_size& size) {
  const sickle_code_target* const target = lowering_target(device_.device());
  if (target == nullptr || target->format == SICKLE_CODE_PORTABLE_IR) return nullptr;

  std::vector<std::string> facts(size.size());
  for (unsigned axis = 0; axis < size.size(); ++axis)
    facts[axis] = text("{:x}:{:x}:{:x}", launch_words::local_size + axis, UINT64_MAX, size[axis]);
  const std::string symbol = description_of(record).symbol, list = joined(facts, ",");
  const std::string key = cache_key(device_, identity_of(*record.image), target->format,
                                    text("{} in groups of {} {}", symbol, list, lowering_recipe(*target)));

  sickle_module module = load_from_cache(device_, key);
  if (module == nullptr) {
    const std::string output =
        lower(*device_.kernels().keep_portable_ir(*record.image), *target, {"--kernel=" + symbol, "--facts=" + list});
    // The first line starts with the number of groups that each stands for, which is 0 for a refusal.
    if (!output.starts_with("1 ")) return nullptr;
    module = load_into_cache(device_, key, target->format, output.substr(output.find('\n') + 1));
  }
  return device_.kernels().stand_in_for(generic, module, symbol);
}

}  // namespace sycl::detail
